#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/engine_choice.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"
#include "volume/core/phantom.hpp"
#include "volume/io/open.hpp"
#include "volume/ops/step.hpp"

namespace vxs::app {

struct OutputOptions {
  Path volume;  ///< Or the picture, for `render`. Empty paths are not written.
  Path labels;
  Path mesh;
  Path table;
  Path components;
  Path measures;
  Path summary;  ///< `-` stands for standard output.
  std::optional<SampleType> type;
  bool anonymize = false;
  bool touchByCorners = false;  ///< For `components`.
  int meshSmoothing = 0;
  double meshShare = 1;
};

/// What is left out stays as the scan and the preset suggest.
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
  std::map<Level, gl::LabelLook> labelLooks;

  std::optional<Box> crop;
  std::optional<glm::dvec3> clip;  ///< Towards the side that is taken away.
  bool solidCut = false;
  std::optional<glm::dvec3> at;  ///< An index: where the slice and the clip plane pass.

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
  Path list;  ///< A file with more of them, `-` for standard input, or empty.
  Path folder;
  Path keyFolder;  ///< Of an anonymous batch; empty for the default.
};

/// A command line, parsed and checked. Each command reads the parts that it has options for.
struct Request {
  void (*command)(const Request& request, Progress& progress) = nullptr;
  Path input;
  InputOptions inputOptions;
  Path recipe;
  Steps steps;  ///< Those of the recipe, then those of `--step`.
  EngineOptions engine;
  OutputOptions outputs;
  RenderOptions render;
  BatchOptions batch;
  Int3 phantomSize = kDefaultPhantomSize;
  bool plan = false;
  bool json = false;
  bool markdown = false;
};

// These give nothing once they have printed the help or the version, and throw a `UsageError`.
std::optional<Request> parseCliArguments(int count, const char* const* arguments);
std::optional<Request> parseWindowArguments(int count, const char* const* arguments);

}  // namespace vxs::app
