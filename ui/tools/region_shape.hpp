#pragma once

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// The geometry of a `region` step or a crop box, with defaults for the omitted parameters.
struct RegionShape {
  /// `grid` is the step's input grid, and `source` the scan's grid, in which its points are given.
  RegionShape(const Step& region, const Grid& grid, const Grid& source);

  /// Whether the surface is curved along this axis, and has no flat face there.
  bool isRound(int axis) const { return shape == "ball" || (shape == "cylinder" && axis != along); }
  /// The point whose offset from the centre is these fractions of the half sides.
  glm::dvec3 at(const glm::dvec3& shares) const { return centre + axes * (shares * halfSides); }
  /// The shape's wireframe, as polylines in patient coordinates.
  std::vector<Points> wireframe() const;
  /// Moves the surface on `side` (1 or -1) of an axis to this distance from the centre.
  void stretch(int axis, int side, double distance);
  /// Returns the step `region` with this centre and extent, in the parameters that its shape takes.
  Step appliedTo(Step region, const Grid& source) const;

  std::string shape;
  int along;  ///< The axis along which a cylinder runs.
  glm::dmat3 axes;
  glm::dvec3 centre;
  glm::dvec3 halfSides;  ///< Half of each side's length, in the grid's coordinates.
  double finestMm;
  /// Set if the spacing is only assumed. The step's lengths are then in voxels of this size.
  std::optional<glm::dvec3> voxel;
};

}  // namespace vxs::ui
