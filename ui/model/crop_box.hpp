#pragma once

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// Whether a step crops to corners. While such a step is edited it is not run, but drawn as a box
/// over the volume that it meets, so that the box can be dragged outwards too.
inline bool isCropBox(const Step& step) {
  return step.operation().name == "crop" && !step.find<Level>("label");
}

}  // namespace vxs::ui
