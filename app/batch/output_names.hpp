#pragma once

#include "app/request.hpp"

// In a batch, the output options name entries of each input's folder.
namespace vxs::app::batch {

/// Throws a `UsageError` if the outputs make sense for none of the inputs. Reads no scan.
void checkOutputNames(const Request& request, const std::vector<Path>& inputs);

/// The outputs of the request's input as paths in `folder`: those named, or else the usual ones.
OutputOptions outputsIn(const Path& folder, const Request& request);

}  // namespace vxs::app::batch
