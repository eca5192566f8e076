#pragma once

#include "volume/algorithms/sampling.hpp"
#include "volume/ops/step.hpp"

// What all the steps that move an image share.
namespace vxs {

/// Moves the image in focus further by `change`, which leads from the scan to the image as it lies
/// now, and samples its own voxels on the scan's grid. The labels that belong to it move too, as do
/// those of `also`.
State withMove(const State& input, const Transform& change, Interpolation method,
               const LabelList& also, const ExecutionContext& context);
/// The outline of that image, for an outline of its input.
Image outlineAfterMove(Image image, const Transform& change, const Grid& grid);

/// Samples each moved image anew if a step has given the scan another grid. Without a context, it
/// changes only outlines.
void keepMovedImagesOnScan(State& state, const ExecutionContext* context);

/// The labels that `step` names as those that it changes.
LabelList labelsChangedBy(const Step& resolved);

}  // namespace vxs
