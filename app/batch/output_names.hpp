#pragma once

#include "app/batch/cohort.hpp"
#include "app/common/request.hpp"

// In a batch, the output options name entries of each input's folder.
namespace vxs::app::batch {

/// Throws a `UsageError` if the outputs make sense for none of the inputs. Reads no scan.
void checkOutputNames(const Request& request, const std::vector<Case>& cases);

/// Returns the output paths inside `folder`: those that the request names, or else the defaults.
OutputOptions outputsIn(const Path& folder, const Request& request);

}  // namespace vxs::app::batch
