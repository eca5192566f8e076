#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/common/engine_choice.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"
#include "volume/io/open.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/step.hpp"

namespace vxs::app {

struct OutputOptions {
  Path volume;  ///< For `render`, the picture. An output with an empty path is not written.
  Path labels;
  Path mesh;
  Path table;
  Path components;
  Path measures;
  Path summary;  ///< `-` stands for standard output.
  std::optional<SampleType> type;
  bool anonymize = false;
  bool touchByCorners = false;  ///< Use 26-connectivity for `components`, instead of 6.
  int meshSmoothing = 0;
  double meshShare = 1;
};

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

struct BatchOptions {
  std::vector<Path> inputs;
  Path list;  ///< A file that lists more inputs, `-` for standard input, or empty.
  Path folder;
  Path keyFolder;  ///< Where an anonymous batch keeps its key; empty for the default.
};

/// A command line, parsed and checked. Each command reads the parts that it has options for.
struct Request {
  void (*command)(const Request& request, Progress& progress) = nullptr;
  Path input;
  InputOptions inputOptions;
  Path recipe;
  Steps steps;  ///< The recipe's steps, followed by those of `--step`.
  EngineOptions engine;
  OutputOptions outputs;
  RenderOptions render;
  BatchOptions batch;
  Int3 phantomSize = kDefaultPhantomSize;
  bool plan = false;
  bool json = false;
  bool markdown = false;
};

// Both parsers return nullopt after printing help or the version, and may throw a `UsageError`.
std::optional<Request> parseCliArguments(int count, const char* const* arguments);
std::optional<Request> parseWindowArguments(int count, const char* const* arguments);

}  // namespace vxs::app
