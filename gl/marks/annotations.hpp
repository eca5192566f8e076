#pragma once

#include <string>

#include "gl/marks/strokes.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/overlays.hpp"
#include "gl/scene/slice_camera.hpp"

namespace vxs::gl {

/// Axial is red, coronal green and sagittal yellow.
glm::vec3 colourOf(Plane plane);

/// The anatomical letter (L, R, A, P, S or I) nearest to a direction in LPS coordinates.
char sideLetter(const glm::dvec3& direction);

/// The largest length of 1, 2 or 5 times a power of ten that does not exceed `mm`.
double roundLength(double mm);

/// Builds the lines and glyphs of the annotations: orientation markers, scale bar and colour bar.
class Annotations {
 public:
  /// `scale` is the number of picture pixels per logical pixel.
  Annotations(glm::ivec2 size, float scale) : size_(size), scale_(scale) {}

  const Strokes& strokes() const { return strokes_; }

  // The `addFor...` functions add a view's standard annotations. `unit` labels the colour bar.
  void addForSlice(const ShownState& state, const Appearance& appearance,
                   const SliceGeometry& geometry, const std::string& unit);
  void addForVolume(const ShownState& state, const Appearance& appearance, const Camera& camera,
                    const std::string& unit);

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
  /// Adds text at the upper left.
  void addCaption(std::string_view text);
  /// Adds a vertical line at `x`, with a caption on each side.
  void addDivider(float x, std::string_view left, std::string_view right);

 private:
  void addText(std::string_view text, glm::vec2 anchor, float height, float alignment);
  void addLegend(const ShownState& state, const Appearance& appearance,
                 const std::optional<ValueRange>& window, const std::string& unit);
  /// Whether the picture is large enough to have room for the bars and the orientation cube.
  bool hasRoom() const;

  glm::vec2 size_;
  float scale_;
  Strokes strokes_;
};

}  // namespace vxs::gl
