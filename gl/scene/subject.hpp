#pragma once

#include "gl/scene/colour_map.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::gl {

/// A quantity such as thickness, drawn in colour wherever it is above its lowest level.
struct Overlay {
  const ShownState* state = nullptr;  ///< On the scan's grid. Its labels are the ones drawn.
  ValueRange window;
  ColourMap colourMap = ColourMap::Meadow;
};

/// The volumes in a picture. It refers to them, and is made anew for each draw.
struct Subject {
  Subject(const ShownState& shown, const Overlay& over = {}) : scan(shown), overlay(over) {}

  const ShownState& labelled() const { return overlay.state != nullptr ? *overlay.state : scan; }

  const ShownState& scan;
  Overlay overlay;
};

}  // namespace vxs::gl
