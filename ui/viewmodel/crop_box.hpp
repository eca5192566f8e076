#pragma once

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// Whether a step is a `crop` given by corners. While being edited, such a step is not run but
/// drawn as a box over its input volume, so that the box can be dragged outwards too.
inline bool isCropBox(const Step& step) {
  return step.operation().editor == Editor::CropBox && !step.find<Level>("label");
}

}  // namespace vxs::ui
