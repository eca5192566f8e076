#pragma once

#include "app/request.hpp"

// In a batch, the output options name entries of each input's folder.
namespace vxs::app::batch {

/// Throws a `UsageError` if the outputs make sense for none of the inputs. Reads no scan.
void checkOutputNames(const Request& request, const std::vector<Path>& inputs);

/// The outputs of the request's input as paths in `folder`: those named, or else the usual ones.
OutputOptions outputsIn(const Path& folder, const Request& request);

/// The entries that those make in the folder, but for the data files of detached headers.
std::vector<std::string> outputNames(const Request& request);

}  // namespace vxs::app::batch
