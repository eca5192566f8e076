#pragma once

#include <glm/vec2.hpp>
#include <optional>
#include <span>

#include "gl/scene/colour_map.hpp"
#include "volume/core/grid.hpp"

namespace vxs::gl {

/// The side of the patient on which the camera stands.
enum class Side { Anterior, Posterior, Left, Right, Superior, Inferior };
inline constexpr Names<6> kSideNames{"anterior", "posterior", "left",
                                     "right",    "superior",  "inferior"};

enum class Projection { Perspective, Parallel };
inline constexpr Names<2> kProjectionNames{"perspective", "parallel"};

/// The directions of a picture's x and y in the patient: orthogonal unit vectors in LPS.
struct ViewAxes {
  glm::dvec3 right;
  glm::dvec3 up;

  glm::dvec3 towardsViewer() const;
  /// The components of `vector` to the right and up.
  glm::dvec2 project(const glm::dvec3& vector) const;
  /// Returns the axes rotated anticlockwise about the unit vector `axis`.
  ViewAxes rotated(const glm::dvec3& axis, double radians) const;
};

/// The axes of a view from `side`. Superior is up, or anterior for a view from above or below.
ViewAxes axesFrom(Side side);

/// The camera of the 3D view. Movements are in units of half the picture's shorter edge, x to the
/// right and y up.
struct Camera {
  ViewAxes axes = axesFrom(Side::Anterior);
  glm::dvec3 target{0};  ///< The focal point, which the camera looks at and orbits.
  double radius = 1;     ///< Millimetres from the target to the picture's nearer edge.
  Projection projection = Projection::Perspective;
  /// The tangent of half the field of view across the picture's shorter edge. The default is a
  /// field of about 25 degrees; a wider one suits views from inside a volume.
  double tanHalfFov = 0.22;

  struct Ray {
    glm::dvec3 through;  ///< The ray's intersection with the image plane through the target.
    glm::dvec3 direction;
  };

  /// A camera that shows all of `grid`.
  static Camera framing(const Grid& grid, Side side, Projection projection);

  /// The distance from the eye to the target under perspective projection.
  double distance() const;
  glm::dvec3 eye() const;
  /// The scale of a picture of `size`, in the image plane through the target.
  double mmPerPixel(glm::ivec2 size) const { return 2 * radius / std::min(size.x, size.y); }
  // Pixels count from the lower left corner of a picture of `size`.
  Ray rayThrough(glm::dvec2 pixel, glm::ivec2 size) const;
  /// Projects `point` into the picture. Returns nothing for a point behind the eye.
  std::optional<glm::dvec2> pixelOf(const glm::dvec3& point, glm::ivec2 size) const;

  /// Fits all of `grid` into the picture, keeping the viewing direction.
  void frame(const Grid& grid);
  /// Centres `points` in a picture of `size`, and makes them fill most of it.
  void frame(std::span<const glm::dvec3> points, glm::ivec2 size);
  /// The `radius` at which `points` fill most of a picture of `size`, about the present target.
  double radiusToShow(std::span<const glm::dvec3> points, glm::ivec2 size) const;
  /// Moves the camera around its target, to its own right and then up.
  void turn(double rightRadians, double upRadians);
  /// Moves the camera and its target along the line of sight, also into the volume.
  void fly(double forwards);
  /// Turns the volume as if it were dragged by `movement`.
  void orbit(glm::dvec2 movement);
  void pan(glm::dvec2 movement);
  /// Magnifies by `factor`, within limits that suit `grid`.
  void zoom(double factor, const Grid& grid);
};

/// The camera for one frame of a turntable animation. It orbits the patient's superior axis, or the
/// up vector of `first` if `first` looks almost along that axis.
Camera onTurntable(const Camera& first, int frame, int frames);

/// The oblique camera with which a newly opened scan is shown.
Camera initialCamera(const Grid& grid, Projection projection);

}  // namespace vxs::gl
