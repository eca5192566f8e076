#pragma once

#include <algorithm>
#include <string>

#include "gl/marks/markup_shapes.hpp"
#include "gl/marks/strokes.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/curved_reformation.hpp"
#include "gl/scene/figure.hpp"
#include "gl/scene/overlays.hpp"

namespace vxs::gl {

/// Axial is red, coronal green and sagittal yellow.
glm::vec3 colourOf(Plane plane);

/// The anatomical letter (L, R, A, P, S or I) nearest to a direction in LPS coordinates.
char sideLetter(const glm::dvec3& direction);

/// The largest length of 1, 2 or 5 times a power of ten that does not exceed `mm`.
double roundLength(double mm);

/// Builds the lines and glyphs of the annotations: orientation markers, bars, markups and captions.
class Annotations {
 public:
  /// `scale` is the number of picture pixels per logical pixel. Of the kinds of `Annotation`, only
  /// those that are `shown` are added.
  Annotations(glm::ivec2 size, float scale, AnnotationList shown = usualAnnotations())
      : size_(size), scale_(scale), shown_(std::move(shown)) {}

  const Strokes& strokes() const { return strokes_; }

  /// Makes later text and bars dark, if the 3D view has a white background.
  void suitBackground(const Appearance& appearance);

  // The `addFor...` functions add a view's standard annotations.
  void addForSlice(const ShownState& state, const Appearance& appearance,
                   const SliceGeometry& geometry);
  void addForVolume(const ShownState& state, const Appearance& appearance, const Camera& camera);
  // A curve's `length`, and a `distance` along it, are in the source's `lengthUnit`.
  void addForStraightened(const ShownState& state, const Appearance& appearance,
                          const StraightenedGeometry& geometry, double place, double length);
  void addForCrossSection(const ShownState& state, const Appearance& appearance,
                          const SliceGeometry& geometry, double distance);

  void addMarkup(Markup::Kind kind, const MarkupShape& shape, std::string_view caption);
  /// Adds the letter of the panel with this index, from `a`, at the upper left.
  void addPanelLetter(int index);
  /// Adds the colour and name of each visible one of `labels`, at the upper left.
  void addLabelLegend(const LabelList& labels, const ShownState& state,
                      const Appearance& appearance);

  /// Adds an anatomical direction letter at each edge of the picture.
  void addOrientationLetters(const ViewAxes& axes);
  /// Adds a cube with the anatomical directions on its faces, at the lower left.
  void addOrientationCube(const ViewAxes& axes);
  /// Adds a scale bar at the lower right. For an unknown spacing, `mmPerPixel` is in voxels.
  void addScaleBar(const Grid& grid, double mmPerPixel);
  /// Adds a colour bar for `window` at the upper right.
  void addColourBar(const ColourStops& stops, const ValueRange& window, const std::string& unit);
  /// Adds the line where the plane of `other` through `cursor` intersects this slice.
  void addCrosshair(const SliceGeometry& geometry, const SliceCamera& other,
                    const glm::dvec3& cursor);
  /// Adds a line of text at the upper left, under any that is there.
  void addCaption(std::string_view text);
  /// Adds a vertical line at `x`, with a caption on each side.
  void addDivider(float x, std::string_view left, std::string_view right);

 private:
  static constexpr glm::vec4 kInk{0.92, 0.93, 0.95, 1};

  /// Text that would cross the left or right edge is moved inside.
  void addText(std::string_view text, glm::vec2 anchor, float height, float alignment,
               const std::optional<glm::vec4>& colour = {});
  /// The left end of the next line at the upper left, for text of this height.
  glm::vec2 nextLine(float height);
  /// Adds the scale bar and the colour bar of a slice.
  void addBars(const ShownState& state, const Appearance& appearance,
               const SliceGeometry& geometry);
  /// Adds the colour bar of the top overlay, or else that of the scan's `window`. In a slice, an
  /// overlay that is compared with the scan has no bar of its own.
  void addTopColourBar(const ShownState& state, const Appearance& appearance,
                       const std::optional<ValueRange>& window, bool isSlice);
  bool shows(Annotation kind) const { return std::ranges::count(shown_, kind) > 0; }
  /// Whether the picture is large enough to have room for the bars and the orientation cube.
  bool hasRoom() const;

  glm::vec2 size_;
  float scale_;
  AnnotationList shown_;
  glm::vec4 ink_ = kInk;
  float captionsHeight_ = 0;  ///< The logical pixels that lines at the upper left have taken.
  Strokes strokes_;
};

}  // namespace vxs::gl
