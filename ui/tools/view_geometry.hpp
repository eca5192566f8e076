#pragma once

#include <QPointF>
#include <glm/vec3.hpp>
#include <optional>

namespace vxs {
struct Grid;
}

namespace vxs::ui {

class View;

/// How a view shows the patient at one moment, in its widget's own coordinates. A slice shows one
/// plane; for the 3D view, the plane is the one through the point that it turns around.
struct ViewGeometry {
  /// Only while a scan is open.
  static ViewGeometry of(const View& view);

  const View* view = nullptr;
  bool isSlice = false;
  glm::dvec3 right{0};
  glm::dvec3 up{0};
  glm::dvec3 centre{0};  ///< The point of the plane that lies at `middle`.
  QPointF middle;
  double mmPerPixel = 1;          ///< In the plane.
  std::optional<glm::dvec3> eye;  ///< Nothing for a parallel view.

  glm::dvec3 towardsViewer() const;
  /// How far a point lies in front of the plane.
  double heightOf(const glm::dvec3& point) const;
  /// The unit vector along which the view looks at a point.
  glm::dvec3 sightTo(const glm::dvec3& point) const;
  /// The point under a pixel, at this height above the plane.
  glm::dvec3 position(const QPointF& pixel, double height = 0) const;
  QPointF pixel(const glm::dvec3& point) const;
  /// Whether a point lies in the slice, which is a voxel thick. The 3D view shows all.
  bool shows(const glm::dvec3& point, const Grid& grid) const;
  /// `point` moved to the middle of its layer of voxels, if the slice runs along such layers.
  glm::dvec3 inLayer(const glm::dvec3& point, const Grid& grid) const;

  friend bool operator==(const ViewGeometry&, const ViewGeometry&) = default;
};

/// A position as steps take it: in the source's grid, to a hundredth of a voxel.
glm::dvec3 stepPoint(const glm::dvec3& position, const Grid& source);

}  // namespace vxs::ui
