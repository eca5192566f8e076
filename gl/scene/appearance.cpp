#include "gl/scene/appearance.hpp"

namespace vxs::gl {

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
