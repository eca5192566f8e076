#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/common/engine_choice.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::app {

/// The options of `render`. Unset ones take their values from the scan and the preset.
struct RenderOptions {
  gl::RenderMode mode = gl::RenderMode::Composite;
  std::string preset;
  std::optional<double> iso;
  std::optional<ValueRange> window;
  std::optional<gl::ColourMap> colourMap;
  bool invert = false;
  bool nearest = false;
  bool shadows = true;
  std::optional<int> passes;

  gl::LabelPlacement labelPlacement = gl::LabelPlacement::Through;
  bool hideLabels = false;
  std::map<Level, gl::LabelAppearance> labelAppearances;

  std::optional<Box> crop;
  std::optional<glm::dvec3> clip;  ///< The clip plane's normal, towards the removed side.
  bool solidCut = false;
  std::optional<glm::dvec3> at;  ///< The voxel index on the slice and the clip plane.

  gl::Side view = gl::Side::Anterior;
  gl::Projection projection = gl::Projection::Perspective;
  glm::dvec2 turnDegrees{0};
  double zoom = 1;
  std::optional<double> angleDegrees;
  std::optional<int> turntable;

  std::optional<gl::Plane> slice;
  double slabMm = 0;
  gl::SlabMode slabMode = gl::SlabMode::Mip;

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
