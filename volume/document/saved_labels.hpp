#pragma once

#include "volume/document/document.hpp"

// What to do when a workspace's steps may not give the labels that they once gave.
namespace vxs {

/// Where the labels of `state` lie in its source. It holds no voxels.
SavedLabels placeOfLabels(const State& state);

/// How many voxels have another label in `state` than in `saved`, those that its grid cuts off
/// included.
std::int64_t countDifferences(Engine& engine, const State& state, const SavedLabels& saved,
                              Progress& progress);

/// A sentence on a count that is not 0.
std::string describeDifferences(std::int64_t voxels);

/// Makes `saved` the document's labels, by a last step `saved-labels`. It can be undone.
void takeSavedLabels(Document& document, const SavedLabels& saved, Progress& progress);

}  // namespace vxs
