#pragma once

#include "app/common/request.hpp"

// A cohort table names the files of each case of a batch: a scan, its labels and other images.
namespace vxs::app::batch {

inline constexpr const char* kLabelsColumn = "labels";

/// The files that go with one scan, by the name of their image or by `kLabelsColumn`.
using Companions = std::map<std::string, Path>;

struct Case {
  Path scan;
  Companions companions = {};
};

/// Parses CSV whose header has the column `scan`; nothing for any other text. Of the other columns
/// it takes `labels`, and the images that the request uses. Throws a `UsageError` for a bad row.
std::optional<std::vector<Case>> parseCohort(std::string_view text, const Request& request);

/// Returns the request for one case. Throws a `UsageError` if it lacks one of the request's images.
Request requestFor(Request request, const Path& scan, const Companions& companions);

}  // namespace vxs::app::batch
