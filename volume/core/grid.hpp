#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "volume/core/box.hpp"

namespace vxs {

/// The most voxels along one axis. NIfTI-1 can store no more.
inline constexpr int kMaxSide = 32767;

/// The limits of the voxel spacing that a user may set.
inline constexpr double kFinestSpacingMm = 1e-6;
inline constexpr double kCoarsestSpacingMm = 1e4;

inline glm::dvec3 toVector(Int3 value) { return {value.x, value.y, value.z}; }
/// Truncates each component towards zero.
inline Int3 toInt3(const glm::dvec3& value) {
  return {static_cast<int>(value.x), static_cast<int>(value.y), static_cast<int>(value.z)};
}

/// What a grid's coordinates refer to. The values are NIfTI's transform codes.
enum class CoordinateSpace { Unknown, Scanner, Aligned, Talairach, Mni, Template };

/// Where the voxels lie in the patient, in LPS millimetres.
struct Grid {
  Int3 size;
  glm::dvec3 spacing{1.0};
  glm::dvec3 origin{0.0};     ///< The centre of voxel 0,0,0.
  glm::dmat3 direction{1.0};  ///< Orthogonal unit vectors; column n runs along axis n.
  /// False when the file gave no orientation. Views then show no anatomical letters.
  bool oriented = false;
  bool spacingKnown = true;  ///< False when the spacing is only assumed.
  CoordinateSpace space = CoordinateSpace::Scanner;

  glm::dmat4 indexToPatient() const;
  glm::dvec3 position(const glm::dvec3& index) const;
  glm::dvec3 index(const glm::dvec3& position) const;
  /// The index of the voxel at `position`, even outside the grid. Ties go to the higher index.
  glm::dvec3 voxelAt(const glm::dvec3& position) const;
  /// Like `voxelAt`, but gives nothing outside the grid.
  std::optional<Int3> voxelInside(const glm::dvec3& position) const;
  glm::dvec3 centre() const;
  /// The lengths of the volume's edges, to the outer faces of its voxels.
  glm::dvec3 extent() const { return toVector(size) * spacing; }
  /// The length of the volume's projection onto a unit vector.
  double extentAlong(const glm::dvec3& unit) const;
  /// The distance along a unit vector that crosses one voxel.
  double spacingAlong(const glm::dvec3& unit) const;
  double finestSpacing() const;
  /// The voxel size for measurements, in `lengthUnit`: 1 voxel if the spacing is only assumed.
  glm::dvec3 measuringSpacing() const { return spacingKnown ? spacing : glm::dvec3(1); }
  const char* lengthUnit() const { return spacingKnown ? "mm" : "vox"; }

  friend bool operator==(const Grid&, const Grid&) = default;
};

/// Whether two grids have the same voxels, to within a thousandth of one.
bool coincide(const Grid& a, const Grid& b);

}  // namespace vxs
