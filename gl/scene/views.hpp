#pragma once

#include <string>

#include "gl/scene/appearance.hpp"
#include "gl/scene/curved_reformation.hpp"
#include "gl/scene/figure.hpp"

namespace vxs::gl {

/// What the views show at one moment, apart from the document's own contents.
struct Shot {
  Appearance appearance;
  Camera camera;
  std::array<SliceCamera, 3> slices{{{Plane::Axial}, {Plane::Coronal}, {Plane::Sagittal}}};
  glm::dvec3 cursor{0};  ///< The point where the three slices intersect.
  CurveCamera curve = {};
};

struct KeyFrame {
  static constexpr double kMostSeconds = 600;

  Shot shot;
  double seconds = 2;  ///< How long the movie takes to get here from the previous key frame.
};

/// The saved settings of the views, and of the pictures and movies that are made from them.
struct Views : Shot {
  bool annotated = true;
  std::optional<Figure> figure = {};  ///< Empty until the user has made one.
  std::vector<KeyFrame> keyFrames = {};
  std::string measuredImage = "scan";  ///< The image whose values the drawn regions report.
  /// The step that derived the quantity to which the appearance is fitted, if that is known.
  std::optional<std::string> derivation = {};
};

std::string formatViews(const Views& views);
/// Keys that `json` omits keep their values from `defaults`. Throws an `Error` for invalid input.
Views parseViews(std::string_view json, const Views& defaults);

/// Parses a file of key frames. Keys that one omits keep their values from the one before, and at
/// first from `start`. Throws an `Error` that starts with `name`.
std::vector<KeyFrame> parseKeyFrames(std::string_view json, const Shot& start,
                                     std::string_view name);

}  // namespace vxs::gl
