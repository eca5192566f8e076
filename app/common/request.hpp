#pragma once

#include <optional>
#include <string>

#include "app/common/engine_choice.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/figure.hpp"
#include "gl/scene/slice_camera.hpp"
#include "volume/document/markup.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::app {

struct OverlayOptions {
  std::optional<ValueRange> window;
  std::optional<gl::ColourMap> colourMap;
  std::optional<double> opacity;
  std::optional<gl::OverlayMode> mode;
};

/// The options of `render`. Unset ones take their values from a workspace's views, or else from the
/// scan and the preset.
struct RenderOptions {
  enum class Framing { Visible, Volume };

  bool resetsViews = false;

  std::optional<gl::RenderMode> mode;
  std::string preset;
  std::optional<double> iso;
  std::optional<double> gloss;
  std::optional<ValueRange> window;
  std::optional<gl::ColourMap> colourMap;
  bool invert = false;
  std::optional<bool> nearest;
  std::optional<bool> shadows;
  std::optional<double> slabMm;
  std::optional<gl::SlabMode> slabMode;
  std::optional<gl::Background> background;

  std::optional<gl::LabelPlacement> labelPlacement;
  bool hideLabels = false;
  /// Each label, name or range as it was typed, with its opacity or its preset.
  std::vector<std::pair<std::string, double>> labelOpacities;
  std::vector<std::pair<std::string, std::string>> labelPresets;
  std::vector<std::string> overlays;
  /// The options for each overlay, by its name. Those under an empty name are for all.
  std::map<std::string, OverlayOptions> overlayOptions;

  std::optional<Path> environment;
  std::optional<double> environmentDegrees;
  std::optional<double> exposure;
  std::optional<double> surfaces;
  std::optional<int> bounces;
  std::optional<double> aperture;
  std::optional<glm::dvec3> focus;  ///< A voxel index.

  std::optional<Box> crop;
  std::optional<glm::dvec3> clip;  ///< The clip plane's normal, towards the removed side.
  bool solidCut = false;
  std::optional<glm::dvec3> at;  ///< The voxel index on the slice and the clip plane.

  std::optional<gl::Side> view;
  std::optional<gl::Projection> projection;
  std::optional<glm::dvec2> turnDegrees;
  std::optional<Framing> framing;
  double zoom = 1;
  std::optional<double> angleDegrees;

  bool followsSkeleton = false;
  std::vector<Markup> markups;
  std::optional<double> curveDegrees;
  std::optional<double> curvePlace;
  std::optional<double> curveWidth;

  std::optional<gl::Plane> slice;
  std::optional<std::string> layout;
  std::optional<glm::ivec2> size;
  std::optional<int> dpi;
  std::optional<gl::AnnotationList> annotations;
  bool plain = false;
  std::optional<int> passes;
  bool denoised = true;

  std::optional<int> turntable;
  std::optional<gl::ViewKind> sweep;
  std::optional<int> frames;
  std::optional<Path> keyFrames;  ///< A file, or `kStoredKeyFrames`.
  bool timeSeries = false;
  std::optional<double> framesPerSecond;

  static constexpr const char* kStoredKeyFrames = "stored";
  /// The preset of a label that shows nothing.
  static constexpr const char* kNoPreset = "none";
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
