#include "gl/scene/appearance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/core/error.hpp"

namespace vxs::gl {

std::vector<TransferFunction> labelFunctions(const LabelAppearances& labels) {
  std::vector<TransferFunction> functions;
  for (const auto& [label, look] : labels) {
    if (look.visible && look.transfer && std::ranges::count(functions, *look.transfer) == 0)
      functions.push_back(*look.transfer);
  }
  return functions;
}

void checkLabelFunctions(const LabelAppearances& labels) {
  LabelAppearances shown = labels;
  for (auto& [label, look] : shown) look.visible = true;
  if (labelFunctions(shown).size() > kMaxLabelFunctions)
    throw UsageError(fmt::format("the labels can have at most {} different transfer functions",
                                 kMaxLabelFunctions));
}

void copyValueSettings(Appearance& appearance, const Appearance& from) {
  appearance.transfer = from.transfer;
  appearance.isoValue = from.isoValue;
  appearance.window = from.window;
  appearance.projectionWindow = from.projectionWindow;
  appearance.colourMap = from.colourMap;
  appearance.inverted = from.inverted;
}

bool rendersSameIn3d(Appearance a, const Appearance& b) {
  a.sideBySide = b.sideBySide;
  for (auto& [name, look] : a.images) {
    if (b.images.contains(name)) look.mode = b.images.at(name).mode;
  }
  if (a.mode != RenderMode::Cinematic) a.cinematic = b.cinematic;
  a.slabMm = b.slabMm;
  a.slabMode = b.slabMode;
  if (isProjection(a.mode)) {
    a.window = b.window;
  } else {
    a.nearest = b.nearest;
    if (!a.clipping.isActive()) {
      a.window = b.window;
      a.colourMap = b.colourMap;
      a.inverted = b.inverted;
    }
  }
  return a == b;
}

}  // namespace vxs::gl
