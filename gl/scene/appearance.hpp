#pragma once

#include <map>

#include "gl/scene/transfer_function.hpp"

namespace vxs::gl {

enum class RenderMode { Composite, Mip };

/// How a label is drawn. Its name and colour belong to the document.
struct LabelLook {
  bool visible = true;
  double opacity = 1;  ///< Of its surface in 3D, and as a share of its usual fill in slices.

  friend bool operator==(const LabelLook&, const LabelLook&) = default;
};

/// How values become pixels.
struct Appearance {
  RenderMode mode = RenderMode::Composite;
  TransferFunction transfer;
  ValueRange window{0, 1};            ///< The values of black and white in slices.
  ValueRange projectionWindow{0, 1};  ///< The same in projections, which are far brighter.
  bool inverted = false;              ///< Slices show high values dark.
  bool showLabels = true;
  std::map<Level, LabelLook> labelLooks = {};  ///< Of those that differ from the default.
  bool blackBackground = false;

  friend bool operator==(const Appearance&, const Appearance&) = default;
};

}  // namespace vxs::gl
