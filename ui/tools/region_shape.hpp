#pragma once

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// The shape of a `region` step or a crop box, with what the step leaves out made definite.
struct RegionShape {
  /// `grid` is the one that the step runs on.
  RegionShape(const Step& region, const Grid& grid, const Grid& source);

  /// Whether it is round along an axis, and not flat.
  bool isRound(int axis) const { return shape == "ball" || (shape == "cylinder" && axis != along); }
  /// The point at these shares of the half sides from the centre.
  glm::dvec3 at(const glm::dvec3& shares) const { return centre + axes * (shares * halfSides); }
  /// Lines along its edges, in the patient.
  std::vector<Points> wires() const;
  /// Moves the surface on `side` (1 or -1) of an axis to this distance from the centre.
  void stretch(int axis, int side, double distance);
  /// `region` with this centre and extent, in the parameters that its shape takes.
  Step appliedTo(Step region, const Grid& source) const;

  std::string shape;
  int along;  ///< A cylinder's axis.
  glm::dmat3 axes;
  glm::dvec3 centre;
  glm::dvec3 halfSides;  ///< In the grid's coordinates.
  double finestMm;
  /// Set if the spacing is only assumed. The step's lengths are then in voxels of this size.
  std::optional<glm::dvec3> voxel;
};

}  // namespace vxs::ui
