#pragma once

#include <string>

#include "gl/marks/strokes.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"
#include "gl/scene/subject.hpp"

namespace vxs::gl {

/// Axial is red, coronal green and sagittal yellow.
glm::vec3 colourOf(Plane plane);

/// The initial of the patient's side that a vector in LPS points to most.
char sideLetter(const glm::dvec3& direction);

/// The longest of 1, 2 or 5 times a power of ten that is no longer than `mm`.
double roundLength(double mm);

/// The marks of one picture.
class Annotations {
 public:
  /// `scale` is the picture's pixels for each logical one.
  Annotations(glm::ivec2 size, float scale) : size_(size), scale_(scale) {}

  const Strokes& strokes() const { return strokes_; }

  // All that belongs on a view. `unit` is that of the values which it shows in colour.
  void addForSlice(const Subject& subject, const Appearance& appearance,
                   const SliceGeometry& geometry, const std::string& unit);
  void addForVolume(const Subject& subject, const Appearance& appearance, const Camera& camera,
                    const std::string& unit);

  /// A letter at each edge.
  void addOrientationLetters(const ViewAxes& axes);
  /// At the lower left.
  void addOrientationCube(const ViewAxes& axes);
  /// At the lower right. If the grid's spacing is unknown, `mmPerPixel` counts voxels.
  void addScaleBar(const Grid& grid, double mmPerPixel);
  /// At the upper right.
  void addColourBar(const ColourStops& stops, const ValueRange& window, const std::string& unit);
  /// Where the plane of `other` through `cursor` cuts this slice.
  void addCrosshair(const SliceGeometry& geometry, const SliceCamera& other,
                    const glm::dvec3& cursor);
  /// A line down the picture, with a word on each side.
  void addDivider(float x, std::string_view left, std::string_view right);

 private:
  void addText(std::string_view text, glm::vec2 anchor, float height, float alignment);
  void addLegend(const Subject& subject, const Appearance& appearance,
                 const std::optional<ValueRange>& window, const std::string& unit);
  /// Bars and the cube would hide too much of a small picture.
  bool hasRoom() const;

  glm::vec2 size_;
  float scale_;
  Strokes strokes_;
};

}  // namespace vxs::gl
