#pragma once

#include "app/batch/out_folder.hpp"
#include "app/request.hpp"

namespace vxs::app::batch {

/// The same for every way to write an input's path. A link keeps its own name, as data sets are
/// often links with telling names into a store of files without.
Path identityOf(const Path& input);

/// Where an anonymous batch keeps what names its inputs; empty for any other batch.
Path keyFolderOf(const Request& request);

/// Those of the command line, then those of the list file.
std::vector<Path> givenInputs(const BatchOptions& options);

/// Leaves out, each with a line on standard error, repeats and what a wildcard has caught of the
/// batch's own files. Throws a `UsageError` if none is left, or if results would mix with inputs.
std::vector<Path> siftInputs(const std::vector<Path>& given, const Request& request,
                             const OutFolder& out);

/// The entry of `folder` that is or holds `path`, whatever links lead there; or empty.
std::string entryHolding(const Path& path, const Path& folder);

}  // namespace vxs::app::batch
