#pragma once

#include "gl/scene/colour_map.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::gl {

/// A derived map such as thickness, drawn in colour over the scan where its grey level is not 0.
struct Overlay {
  const ShownState* state = nullptr;  ///< Shares the scan's grid, and supplies the labels to draw.
  ValueRange window;
  ColourMap colourMap = ColourMap::Meadow;
};

/// The scan and optional overlay that a picture shows. It holds references, so make one per draw.
struct VolumeLayers {
  VolumeLayers(const ShownState& shown, const Overlay& over = {}) : scan(shown), overlay(over) {}

  const ShownState& labelled() const { return overlay.state != nullptr ? *overlay.state : scan; }

  const ShownState& scan;
  Overlay overlay;
};

}  // namespace vxs::gl
