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

/// The camera of a slice view, in the radiological convention.
struct SliceCamera {
  Plane plane = Plane::Axial;
  glm::dvec2 shift{0};  ///< Of the picture's middle from the volume's, in millimetres.
  double zoom = 1;      ///< At 1, the volume just fits.
  std::optional<ViewAxes> turnedAxes = {};  ///< Of an oblique slice.

  ViewAxes axes() const;
  /// Makes the slice one of the volume's own, however that lies in the patient.
  void alignTo(const Grid& grid);
  /// The picture of the slice that passes through `cursor`.
  SliceGeometry geometry(const Grid& grid, const glm::dvec3& cursor, glm::ivec2 size) const;

  // Slices lie one voxel apart, and are counted from 0 towards superior, anterior or right.
  int sliceCount(const Grid& grid) const;
  int sliceAt(const Grid& grid, const glm::dvec3& cursor) const;
  /// `cursor` moved by some slices, onto the middle of one, without leaving the volume.
  glm::dvec3 stepped(const Grid& grid, const glm::dvec3& cursor, int slices) const;
};

/// The centre of the middle voxel, where slices start.
glm::dvec3 middleVoxel(const Grid& grid);

/// The nearest point to `position` that lies among the centres of the voxels.
glm::dvec3 clampToVolume(const Grid& grid, const glm::dvec3& position);

}  // namespace vxs::gl
