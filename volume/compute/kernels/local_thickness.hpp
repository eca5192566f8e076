#pragma once

#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/distance_field.hpp"

// Local thickness (Hildebrand and Rüegsegger). Each voxel is the centre of a sphere that reaches
// the nearest voxel outside the label. A branch-and-bound search of an octree of those centres
// finds the largest sphere that contains each voxel.
namespace vxs::kernels {

struct Sphere {
  float squaredRadius = 0;
  Triple<std::int16_t> centre;

  VXS_HOST_DEVICE static Sphere around(Int3 at, const Floats& squared) {
    return {squared[at],
            {static_cast<std::int16_t>(at.x), static_cast<std::int16_t>(at.y),
             static_cast<std::int16_t>(at.z)}};
  }
};

/// An octree of the largest sphere centred in each cell. Tier (level) n has cells of side 2^n.
struct SphereOctree {
  static constexpr int kChildren = 8;
  static constexpr int kMaxTiers = 16;

  Floats squared;
  const FieldView<Sphere>* tiers = nullptr;  ///< Octree levels from 1; level 0 is `squared`.

  VXS_HOST_DEVICE static Int3 childOffset(int child) {
    return {child & 1, child >> 1 & 1, child >> 2};
  }
  /// Returns the largest sphere centred in an octree cell; its radius is 0 outside the volume.
  VXS_HOST_DEVICE Sphere largest(int tier, Int3 cell) const {
    if (tier == 0) return isInside(cell, squared.size) ? Sphere::around(cell, squared) : Sphere{};
    return isInside(cell, tiers[tier - 1].size) ? tiers[tier - 1][cell] : Sphere{};
  }
};

/// Builds one level (tier) of the octree from the level below. Runs once per cell.
struct BuildSphereOctreeTier {
  SphereOctree tree;
  int tier = 1;

  VXS_HOST_DEVICE void operator()(Int3 cell, const Volumes& /*volumes*/) const {
    Sphere best;
    for (int child = 0; child < SphereOctree::kChildren; ++child) {
      const Sphere sphere = tree.largest(tier - 1, cell + cell + SphereOctree::childOffset(child));
      if (sphere.squaredRadius > best.squaredRadius) best = sphere;
    }
    tree.tiers[tier - 1][cell] = best;
  }
};

/// Finds the largest sphere around each of `kRows` voxels along y, seeding each search with the
/// last result. Adjacent items lie along x, so a GPU's threads read together and search alike.
struct FindLargestSpheres {
  static constexpr int kRows = 32;

  SphereOctree tree;
  NearestSitesView outside;
  Floats squaredRadii;  ///< Output: the squared radius of each voxel's largest sphere.
  Metric metric;
  int top = 0;  ///< The first octree level searched: 2x2x2 cells cover all centres in `reach`.
  Int3 reach;

  /// Whether `offset` lies strictly inside the radius. The margin absorbs rounding on the surface.
  VXS_HOST_DEVICE bool spans(float squaredRadius, Int3 offset) const {
    return squaredLength(offset, metric) <= squaredRadius * (1 - 2e-6F);
  }

  VXS_HOST_DEVICE bool holds(const Sphere& sphere, Int3 at) const {
    return spans(sphere.squaredRadius,
                 at - Int3{sphere.centre.x, sphere.centre.y, sphere.centre.z});
  }

  /// Returns false if no sphere centred in `cell` can contain `at`: either the largest is too
  /// small, or some voxel outside the label is at least as near as `at` to the whole cell.
  VXS_HOST_DEVICE bool mayHold(int tier, Int3 cell, float squaredRadius, Int3 at) const {
    const int side = 1 << tier;
    const Int3 low{cell.x * side, cell.y * side, cell.z * side};
    const Int3 high = clampIndex(low + Int3{side - 1, side - 1, side - 1}, squaredRadii.size);
    const Int3 nearest = low + clampIndex(at - low, high - low + Int3{1, 1, 1});
    if (!spans(squaredRadius, at - nearest)) return false;
    if (nearest == at) return true;
    const Int3 rival = outside[nearest];
    float lead = 0;  // the maximum over the cell of |centre - rival|^2 - |centre - at|^2
    VXS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int gap = at[axis] - rival[axis];
      const int centre = gap > 0 ? high[axis] : low[axis];
      lead += metric[axis] * static_cast<float>(gap * (2 * centre - at[axis] - rival[axis]));
    }
    return lead > 0;
  }

  /// Updates `best` from the largest sphere of each of the eight cells from `corner`. Returns a bit
  /// for each cell that may still contain a better sphere.
  VXS_HOST_DEVICE Word visitChildren(int tier, Int3 corner, Int3 at, Sphere& best) const {
    Word open = 0;
    for (int child = 0; child < SphereOctree::kChildren; ++child) {
      const Int3 cell = corner + SphereOctree::childOffset(child);
      const Sphere sphere = tree.largest(tier, cell);
      if (sphere.squaredRadius <= best.squaredRadius) continue;
      if (holds(sphere, at)) {
        best = sphere;
      } else if (tier > 0 && mayHold(tier, cell, sphere.squaredRadius, at)) {
        open |= 1U << child;
      }
    }
    return open;
  }

  /// Returns the `open` cell with the largest sphere, or -1 if none is larger than `best`.
  VXS_HOST_DEVICE int mostPromising(int tier, Int3 corner, Word open, const Sphere& best) const {
    int chosen = -1;
    for (float toBeat = best.squaredRadius; open != 0; open &= open - 1) {
      const int child = lowestBit(open);
      const float own = tree.largest(tier, corner + SphereOctree::childOffset(child)).squaredRadius;
      if (own <= toBeat) continue;
      toBeat = own;
      chosen = child;
    }
    return chosen;
  }

  VXS_HOST_DEVICE void improve(Int3 at, Sphere& best) const {
    const Int3 first = clampIndex(at - reach, squaredRadii.size);
    const Int3 start{first.x >> top, first.y >> top, first.z >> top};
    std::uint8_t open[SphereOctree::kMaxTiers];  // NOLINT(*-c-arrays): for the GPU too
    Int3 corner = start;
    open[top] = static_cast<std::uint8_t>(visitChildren(top, corner, at, best));
    for (int tier = top; tier <= top;) {
      const int child = mostPromising(tier, corner, open[tier], best);
      if (child < 0) {
        ++tier;
        corner = tier == top ? start : Int3{corner.x / 4 * 2, corner.y / 4 * 2, corner.z / 4 * 2};
        continue;
      }
      open[tier] = static_cast<std::uint8_t>(open[tier] & ~(1U << child));
      const Int3 cell = corner + SphereOctree::childOffset(child);
      corner = cell + cell;
      --tier;
      open[tier] = static_cast<std::uint8_t>(visitChildren(tier, corner, at, best));
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    Sphere best;
    const int end = std::min((item.y + 1) * kRows, squaredRadii.size.y);
    for (Int3 at{item.x, item.y * kRows, item.z}; at.y < end; ++at.y) {
      const Sphere own = Sphere::around(at, tree.squared);
      if (own.squaredRadius >= best.squaredRadius || !holds(best, at)) best = own;
      if (own.squaredRadius > 0) improve(at, best);
      squaredRadii[at] = best.squaredRadius;
    }
  }
};

}  // namespace vxs::kernels
