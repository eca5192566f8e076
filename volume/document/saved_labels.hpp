#pragma once

#include "volume/document/document.hpp"

// Compares the labels saved in a workspace with those that its steps give now, and restores them.
namespace vxs {

/// Returns the position and spacing of the state's grid within its source, with no voxels.
SavedLabels labelGeometryOf(const State& state);

/// Counts the voxels whose labels in `state` differ from `saved`, including saved labels that lie
/// outside the state's grid.
std::int64_t countDifferences(Engine& engine, const State& state, const SavedLabels& saved,
                              Progress& progress);

/// Words a nonzero result of `countDifferences` as a notice for the user.
std::string describeDifferences(std::int64_t voxels);

/// Restores `saved` as the document's labels, by appending an undoable `saved-labels` step.
void restoreSavedLabels(Document& document, const SavedLabels& saved, Progress& progress);

}  // namespace vxs
