#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "gl/scene/colour_map.hpp"
#include "gl/scene/transfer_function.hpp"

namespace vxs::gl {

enum class RenderMode { Composite, Mip, MinIp, Average, Iso, Cinematic };
inline constexpr Names<6> kRenderModeNames{"composite", "mip", "minip",
                                           "average",   "iso", "cinematic"};

/// Whether `mode` is an intensity projection, which shows one value per ray without lighting.
constexpr bool isProjection(RenderMode mode) {
  return mode == RenderMode::Mip || mode == RenderMode::MinIp || mode == RenderMode::Average;
}
/// Whether `mode` classifies the scan with transfer functions.
constexpr bool usesTransferFunction(RenderMode mode) {
  return mode == RenderMode::Composite || mode == RenderMode::Cinematic;
}

enum class SlabMode { Mip, MinIp, Average };
inline constexpr Names<3> kSlabModeNames{"mip", "minip", "average"};

/// How labels and the scan share the 3D view.
enum class LabelPlacement {
  Through,  ///< The scan in front of a label is made mostly transparent.
  Inside,   ///< The scan hides labels as it hides anything else.
  Alone,
};
inline constexpr Names<3> kLabelPlacementNames{"through", "inside", "alone"};

enum class Background { Studio, Black, White, Transparent };
inline constexpr Names<4> kBackgroundNames{"studio", "black", "white", "transparent"};

/// How a label is drawn. Its name and colour belong to the document.
struct LabelAppearance {
  bool visible = true;
  double opacity = 1;  ///< The label's opacity in 3D, and a factor on its fill opacity in slices.
  /// If set, the 3D view draws the scan inside the label with this, in place of a surface.
  std::optional<TransferFunction> transfer = {};

  friend bool operator==(const LabelAppearance&, const LabelAppearance&) = default;
};
using LabelAppearances = std::map<Level, LabelAppearance>;

/// The most different transfer functions that labels can have at once.
inline constexpr std::size_t kMaxLabelFunctions = 15;

/// The different transfer functions of the visible labels, in the order of the labels.
std::vector<TransferFunction> labelFunctions(const LabelAppearances& labels);
/// Throws a `UsageError` if the labels have too many different transfer functions.
void checkLabelFunctions(const LabelAppearances& labels);

/// The settings of the path tracer.
struct Cinematic {
  /// The name of a built-in studio, or the absolute path of a panorama.
  std::filesystem::path environment = "studio";
  double environmentDegrees = 0;  ///< Turns the light about the picture's vertical.
  double exposure = 0;            ///< In stops.
  /// The share of the collisions at a strong gradient that scatter like a surface.
  double surfaces = 0.9;
  int bounces = 24;     ///< The most scattering events on a path.
  double aperture = 0;  ///< The lens's radius as a fraction of the camera's `radius`.
  /// The point in focus, in LPS. By default the lens focuses on the middle of the picture.
  std::optional<glm::dvec3> focus = {};

  static constexpr double kMostStops = 10;
  static constexpr int kMostBounces = 1000;

  friend bool operator==(const Cinematic&, const Cinematic&) = default;
};

/// How slices combine an image with the scan. All but `Blend` serve to judge an alignment.
enum class OverlayMode { Blend, Checkerboard, Difference, Flicker };
inline constexpr Names<4> kOverlayModeNames{"blend", "checkerboard", "difference", "flicker"};

/// How an image other than the scan is drawn over it. Missing voxels, and values up to the low end
/// of the window, are transparent.
struct ImageAppearance {
  bool visible = true;
  ValueRange window{0, 1};
  ColourMap colourMap = ColourMap::Heat;
  double opacity = 0.5;
  OverlayMode mode = OverlayMode::Blend;

  friend bool operator==(const ImageAppearance&, const ImageAppearance&) = default;
};

/// A plane in LPS millimetres that clips away the side to which its unit normal points.
struct ClipPlane {
  glm::dvec3 point{0};
  glm::dvec3 normal{0, -1, 0};

  friend bool operator==(const ClipPlane&, const ClipPlane&) = default;
};

/// The clipping of the 3D view: a crop box and an optional clip plane.
struct Clipping {
  // The corners of the box that is kept, from 0 to 1 along each of the volume's axes.
  glm::dvec3 cropLow{0};
  glm::dvec3 cropHigh{1};
  std::optional<ClipPlane> plane = {};
  bool solid = false;  ///< Whether a cut face also shows values that the 3D view makes transparent.

  bool isActive() const { return plane || cropLow != glm::dvec3(0) || cropHigh != glm::dvec3(1); }

  friend bool operator==(const Clipping&, const Clipping&) = default;
};

/// The display settings of the 3D view and the slices.
struct Appearance {
  RenderMode mode = RenderMode::Composite;
  TransferFunction transfer;
  double isoValue = 0;
  double gloss = 0.5;  ///< The specular strength, from 0 (matt) to 1 (wet).
  bool shadows = true;
  Cinematic cinematic = {};
  Clipping clipping = {};

  ValueRange window{0, 1};            ///< The window/level of slices and cut faces.
  ValueRange projectionWindow{0, 1};  ///< The window/level of intensity projections.
  ColourMap colourMap = ColourMap::Grey;
  bool inverted = false;  ///< Whether the colour map runs backwards.
  bool nearest = false;   ///< Nearest-neighbour sampling in slices and projections.
  double slabMm = 0;      ///< The thickness of the slab that a slice view projects.
  SlabMode slabMode = SlabMode::Mip;

  bool showLabels = true;
  LabelPlacement labelPlacement = LabelPlacement::Through;
  /// Holds only the labels whose appearance differs from the default.
  LabelAppearances labelAppearances = {};

  Background background = Background::Studio;

  bool showsScan = true;
  double scanOpacity = 1;
  /// The other images, by name. One that is not listed is not drawn.
  std::map<std::string, ImageAppearance> images = {};
  bool sideBySide = false;  ///< Whether slice views show each image in a pane of its own.

  friend bool operator==(const Appearance&, const Appearance&) = default;
};

/// Copies the settings that depend on a scan's values: transfer function, windows and colour map.
void copyValueSettings(Appearance& appearance, const Appearance& from);

/// Whether `a` and `b` give the same 3D picture, ignoring settings that only affect slices.
bool rendersSameIn3d(Appearance a, const Appearance& b);

}  // namespace vxs::gl
