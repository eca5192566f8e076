#pragma once

#include <optional>
#include <string>

#include "app/common/engine_choice.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::app {

struct OverlayOptions {
  std::optional<ValueRange> window;
  std::optional<gl::ColourMap> colourMap;
  std::optional<double> opacity;
};

/// The options of `render`. Unset ones take their values from the scan and the preset.
struct RenderOptions {
  /// The settings that do not depend on the scan or the preset, such as the mode.
  gl::Appearance look;
  std::string preset;
  std::optional<double> iso;
  std::optional<ValueRange> window;
  std::optional<gl::ColourMap> colourMap;
  bool invert = false;
  std::optional<int> passes;
  bool hideLabels = false;
  /// Each label, name or range as it was typed, with its opacity.
  std::vector<std::pair<std::string, double>> labelOpacities;
  std::vector<std::string> overlays;
  /// The options for each overlay, by its name. Those under an empty name are for all.
  std::map<std::string, OverlayOptions> overlayOptions;

  std::optional<Box> crop;
  std::optional<glm::dvec3> clip;  ///< The clip plane's normal, towards the removed side.
  std::optional<glm::dvec3> at;    ///< The voxel index on the slice and the clip plane.

  gl::Side view = gl::Side::Anterior;
  gl::Projection projection = gl::Projection::Perspective;
  glm::dvec2 turnDegrees{0};
  double zoom = 1;
  std::optional<double> angleDegrees;
  std::optional<int> turntable;
  std::optional<gl::Plane> slice;

  glm::ivec2 size{1024, 1024};
  std::optional<gl::Background> background;
  bool plain = false;
};

/// A command line, parsed and checked. Each command reads the parts that it has options for.
struct Request : JobSpec {
  void (*command)(const Request& request, Progress& progress) = nullptr;
  RenderOptions render;
  Int3 phantomSize = kDefaultPhantomSize;
  bool plan = false;
  bool json = false;
  bool markdown = false;
};

}  // namespace vxs::app
