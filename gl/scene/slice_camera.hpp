#pragma once

#include "gl/scene/camera.hpp"

namespace vxs::gl {

enum class Plane { Axial, Coronal, Sagittal };
inline constexpr Names<3> kPlaneNames{"axial", "coronal", "sagittal"};

/// Where a slice's picture lies in the patient. Pixels count from the lower left corner.
struct SliceGeometry {
  ViewAxes axes;
  glm::dvec3 centre;  ///< The point in the middle of the picture.
  double mmPerPixel = 1;
  glm::ivec2 size;

  glm::dvec3 position(glm::dvec2 pixel) const;
  glm::dvec2 pixel(const glm::dvec3& position) const;
};

/// The camera of a multiplanar reformation (MPR) view, in the radiological convention.
struct SliceCamera {
  Plane plane = Plane::Axial;
  glm::dvec2 shift{0};  ///< The offset of the view's centre from the volume's centre, in mm.
  double zoom = 1;      ///< At 1, the volume just fits the view.
  std::optional<ViewAxes> obliqueAxes = {};  ///< If set, replaces the axes of `plane`.

  ViewAxes axes() const;
  /// Aligns the slice with the nearest plane of the voxel grid, even in an oblique scan.
  void alignTo(const Grid& grid);
  /// The geometry of a picture of `size` pixels of the slice through `cursor`.
  SliceGeometry geometry(const Grid& grid, const glm::dvec3& cursor, glm::ivec2 size) const;

  // Slices lie one voxel apart, and are counted from 0 towards superior, anterior or right.
  int sliceCount(const Grid& grid) const;
  int sliceAt(const Grid& grid, const glm::dvec3& cursor) const;
  /// Moves `cursor` along the normal onto the slice of this number.
  glm::dvec3 onSlice(const Grid& grid, const glm::dvec3& cursor, double slice) const;
  /// Moves `cursor` by `slices` slices and snaps it to a slice's centre, within the volume.
  glm::dvec3 stepped(const Grid& grid, const glm::dvec3& cursor, int slices) const;
};

/// The centre of the middle voxel, which is the initial position of the cursor.
glm::dvec3 middleVoxel(const Grid& grid);

/// Clamps `position` to the box spanned by the voxel centres.
glm::dvec3 clampToVolume(const Grid& grid, const glm::dvec3& position);

}  // namespace vxs::gl
