#include "gl/scene/appearance.hpp"

namespace vxs::gl {

void takeValueSettings(Appearance& look, const Appearance& from) {
  look.transfer = from.transfer;
  look.isoValue = from.isoValue;
  look.window = from.window;
  look.projectionWindow = from.projectionWindow;
  look.colourMap = from.colourMap;
  look.inverted = from.inverted;
}

bool lookAlikeIn3d(Appearance a, const Appearance& b) {
  a.slabMm = b.slabMm;
  a.slabMode = b.slabMode;
  if (isProjection(a.mode)) {
    a.window = b.window;
  } else {
    a.nearest = b.nearest;
    if (!a.cuts.takeAnything()) {
      a.window = b.window;
      a.colourMap = b.colourMap;
      a.inverted = b.inverted;
    }
  }
  return a == b;
}

}  // namespace vxs::gl
