#pragma once

#include <glm/vec2.hpp>
#include <optional>
#include <string>

#include "gl/scene/colour_map.hpp"

namespace vxs::gl {

/// The kinds of view. The three planes are in the order of `Plane`.
enum class ViewKind { Axial, Coronal, Sagittal, Volume, Curved, Section };
inline constexpr Names<6> kViewKindNames{"axial", "coronal", "sagittal", "3d", "curved", "section"};

/// A view in a figure, and the cells of the figure's grid that it covers, from the upper left.
struct Panel {
  ViewKind kind = ViewKind::Volume;
  std::string image;  ///< If not empty, the panel shows only this image.
  glm::ivec2 first{0};
  glm::ivec2 end{1};
};

struct FigureLayout {
  glm::ivec2 cells{1};
  std::vector<Panel> panels;  ///< In reading order.

  bool has(ViewKind kind) const;
  bool hasOnly(ViewKind kind) const;
  bool followsCurve() const { return has(ViewKind::Curved) || has(ViewKind::Section); }
};

/// The layouts that have names, with the grids that they stand for.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kNamedLayouts{
    {{"four", "axial,3d/coronal,sagittal"},
     {"conventional", "3d,3d,3d/axial,coronal,sagittal"},
     {"slices", "axial,coronal,sagittal"},
     {"cpr", "curved,curved,section"}}};

/// Parses a layout's name, or a grid such as `3d,axial/3d,axial:pet`, in which a slash ends a row.
/// Equal neighbours are one panel, and `-` is an empty cell. Throws a `UsageError`.
FigureLayout parseLayout(std::string_view text);

enum class Annotation { Orientation, Scale, ColourBar, Markups, Legend, Letters };
inline constexpr Names<6> kAnnotationNames{"orientation", "scale",  "colorbar",
                                           "marks",       "legend", "letters"};
using AnnotationList = std::vector<Annotation>;
inline AnnotationList usualAnnotations() {
  return {Annotation::Orientation, Annotation::Scale, Annotation::ColourBar, Annotation::Markups};
}

/// The settings of an exported picture.
struct Figure {
  static constexpr int kLeastDpi = 10;
  static constexpr int kMostDpi = 4800;
  /// At this many logical pixels an inch, small text has a size of about 9 points.
  static constexpr int kLogicalDpi = 96;

  std::string layout = "3d";
  glm::ivec2 size{1024, 1024};
  /// The resolution in print. It gives text and lines fixed sizes in points; without it they grow
  /// with the picture.
  std::optional<int> dpi = {};
  AnnotationList annotations = usualAnnotations();
  bool transparent = false;

  /// The pixels per logical pixel of the annotations.
  float annotationScale() const;

  friend bool operator==(const Figure&, const Figure&) = default;
};

}  // namespace vxs::gl
