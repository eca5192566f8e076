#pragma once

#include <QPointF>
#include <glm/vec3.hpp>
#include <optional>

namespace vxs {
struct Grid;
}

namespace vxs::ui {

class View;

/// The mapping between a view's widget pixels and patient coordinates at one moment. Its reference
/// plane is the slice, or in the 3D view the plane through the orbit centre.
struct ViewGeometry {
  /// Captures a view's current geometry. A scan must be open.
  static ViewGeometry of(const View& view);

  const View* view = nullptr;
  bool isSlice = false;
  glm::dvec3 right{0};
  glm::dvec3 up{0};
  glm::dvec3 centre{0};  ///< The point of the reference plane at the widget pixel `middle`.
  QPointF middle;
  double mmPerPixel = 1;          ///< The scale in the reference plane.
  std::optional<glm::dvec3> eye;  ///< The eye position; nothing for an orthographic view.

  glm::dvec3 towardsViewer() const;
  /// The signed distance of a point from the reference plane, positive towards the viewer.
  double heightOf(const glm::dvec3& point) const;
  /// The unit direction of the view ray through a point.
  glm::dvec3 viewRayTo(const glm::dvec3& point) const;
  /// Unprojects a pixel to the point at `height` in front of the reference plane.
  glm::dvec3 position(const QPointF& pixel, double height = 0) const;
  QPointF pixel(const glm::dvec3& point) const;
  /// Whether a point lies in the slice, which is one voxel thick. Always true in the 3D view.
  bool shows(const glm::dvec3& point, const Grid& grid) const;
  /// Snaps `point` to the centre of its voxel layer, if the slice is aligned with the grid.
  glm::dvec3 snapToLayer(const glm::dvec3& point, const Grid& grid) const;

  friend bool operator==(const ViewGeometry&, const ViewGeometry&) = default;
};

/// Converts a patient position to a step's point: scan voxel coordinates, rounded to 0.01.
glm::dvec3 stepPoint(const glm::dvec3& position, const Grid& source);

}  // namespace vxs::ui
