#pragma once

#include "volume/algorithms/masks.hpp"
#include "volume/core/grid.hpp"

// The figures of a two-phase structure as a whole: trabecular bone, or a porous medium. Lengths are
// in the grid's `lengthUnit`, and a figure that is undefined is NaN.
namespace vxs {

std::int64_t countVoxels(const ExecutionContext& context, const Mask& mask);

struct BoneMorphometry {
  double volumeFraction = NAN;
  double specificSurface = NAN;
  double thickness = NAN;
  double thicknessDeviation = NAN;
  double separation = NAN;
  double connectivityDensity = NAN;
  double anisotropy = NAN;
};

/// Measures `bone` within `region`, which must lie in the `scanned` voxels. The structure is
/// mirrored at the edge of those or, if no bone lies beyond the region, in the region's wall. So
/// neither is a surface, or limits a ball.
BoneMorphometry measureBone(const ExecutionContext& context, Mask bone, const Mask& region,
                            const Mask& scanned, const Grid& grid);

struct PoreMorphometry {
  std::int64_t voxels = 0;
  std::int64_t openVoxels = 0;  ///< Those of the 6-connected pores that reach the `border`.
  double tortuosity = NAN;      ///< Undefined unless a pore joins the two faces across the axis.
};

PoreMorphometry measurePores(const ExecutionContext& context, const Mask& pores, const Mask& border,
                             const Grid& grid, int axis);

}  // namespace vxs
