#pragma once

#include "app/batch/cohort.hpp"
#include "app/batch/out_folder.hpp"
#include "app/common/request.hpp"

namespace vxs::app::batch {

/// Returns a canonical path for an input. A final symbolic link is not resolved, as data sets often
/// consist of meaningfully named links into a store of opaque file names.
Path identityOf(const Path& input);

/// Returns the folder for an anonymous batch's re-identification key; empty for other batches.
Path keyFolderOf(const Request& request);

/// Returns the inputs on the command line, followed by those in the list file.
std::vector<Case> givenInputs(const Request& request);

/// Drops duplicates, and the batch's own files that a wildcard matched, each with a line on stderr.
/// Throws a `UsageError` if no input is left, or if results would mix with inputs.
std::vector<Case> filterInputs(const std::vector<Case>& given, const Request& request,
                               const OutFolder& out);

/// The labels and other images that the request and the cases name.
std::vector<Path> companionPaths(const Request& request, const std::vector<Case>& cases);

/// Returns the entry of `folder` that is or contains `path`, with links resolved; or "" if none.
std::string entryHolding(const Path& path, const Path& folder);

}  // namespace vxs::app::batch
