#pragma once

#include "volume/kernels/distance.hpp"

// Each voxel is the centre of a ball that reaches to the nearest voxel outside the label, and looks
// for the largest ball that holds it. It searches an octree of the centres, the largest balls
// first, and passes over each cell that cannot hold a better one.
namespace vxs::kernels {

struct Ball {
  float squaredRadius = 0;
  Triple<std::int16_t> centre;

  VXS_HOST_DEVICE static Ball around(Int3 at, const Floats& squared) {
    return {squared[at],
            {static_cast<std::int16_t>(at.x), static_cast<std::int16_t>(at.y),
             static_cast<std::int16_t>(at.z)}};
  }
};

/// The largest ball whose centre lies in each cell. A cell of tier n is 2^n voxels a side.
struct BallTree {
  static constexpr int kChildren = 8;
  static constexpr int kMostTiers = 16;

  Floats squared;
  const FieldView<Ball>* tiers = nullptr;  ///< From tier 1.

  VXS_HOST_DEVICE static Int3 childOffset(int child) {
    return {child & 1, child >> 1 & 1, child >> 2};
  }
  /// Of radius 0 outside the volume.
  VXS_HOST_DEVICE Ball largest(int tier, Int3 cell) const {
    if (tier == 0) return isInside(cell, squared.size) ? Ball::around(cell, squared) : Ball{};
    return isInside(cell, tiers[tier - 1].size) ? tiers[tier - 1][cell] : Ball{};
  }
};

/// Fills a tier from the one below. An item is a cell.
struct GatherBalls {
  BallTree tree;
  int tier = 1;

  VXS_HOST_DEVICE void operator()(Int3 cell, const Volumes& /*volumes*/) const {
    Ball best;
    for (int child = 0; child < BallTree::kChildren; ++child) {
      const Ball ball = tree.largest(tier - 1, cell + cell + BallTree::childOffset(child));
      if (ball.squaredRadius > best.squaredRadius) best = ball;
    }
    tree.tiers[tier - 1][cell] = best;
  }
};

/// An item is a word of voxels, each of which starts from the ball of the one before.
struct FindLargestBalls {
  BallTree tree;
  NearestSitesView outside;
  Floats greatest;  ///< Gets the squared radii.
  Metric metric;
  int top = 0;  ///< A tier of which two cells a side hold all centres within `reach` of a voxel.
  Int3 reach;

  /// The surface is not part of a ball, even where rounding has moved it.
  VXS_HOST_DEVICE bool spans(float squaredRadius, Int3 offset) const {
    return double{metric.x} * (offset.x * offset.x) + double{metric.y} * (offset.y * offset.y) +
               double{metric.z} * (offset.z * offset.z) <=
           squaredRadius * (1 - 2e-6);
  }

  VXS_HOST_DEVICE bool holds(const Ball& ball, Int3 at) const {
    return spans(ball.squaredRadius, at - Int3{ball.centre.x, ball.centre.y, ball.centre.z});
  }

  /// False if no ball of a cell holds `at`: it is too far for the largest, or a voxel outside the
  /// label, which no ball holds, is at least as near to all of the cell.
  VXS_HOST_DEVICE bool mayHold(int tier, Int3 cell, float squaredRadius, Int3 at) const {
    const int side = 1 << tier;
    const Int3 low{cell.x * side, cell.y * side, cell.z * side};
    const Int3 high = clampIndex(low + Int3{side - 1, side - 1, side - 1}, greatest.size);
    const Int3 nearest = low + clampIndex(at - low, high - low + Int3{1, 1, 1});
    if (!spans(squaredRadius, at - nearest)) return false;
    if (nearest == at) return true;
    const Int3 rival = outside[nearest];
    double lead = 0;  // the most by which a centre's squared distance to `at` is the smaller
    VXS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int gap = at[axis] - rival[axis];
      const int centre = gap > 0 ? high[axis] : low[axis];
      lead += double{metric[axis]} * gap * (2 * centre - at[axis] - rival[axis]);
    }
    return lead > 0;
  }

  /// Tries the largest ball of each of the eight cells from `corner`. Returns a bit for each of
  /// them that may still hide a better one.
  VXS_HOST_DEVICE Word survey(int tier, Int3 corner, Int3 at, Ball& best) const {
    Word open = 0;
    for (int child = 0; child < BallTree::kChildren; ++child) {
      const Int3 cell = corner + BallTree::childOffset(child);
      const Ball ball = tree.largest(tier, cell);
      if (ball.squaredRadius <= best.squaredRadius) continue;
      if (holds(ball, at)) {
        best = ball;
      } else if (tier > 0 && mayHold(tier, cell, ball.squaredRadius, at)) {
        open |= 1U << child;
      }
    }
    return open;
  }

  /// The one of the `open` cells with the largest ball, if that beats `best`; or else -1.
  VXS_HOST_DEVICE int mostPromising(int tier, Int3 corner, Word open, const Ball& best) const {
    int chosen = -1;
    for (float toBeat = best.squaredRadius; open != 0; open &= open - 1) {
      const int child = lowestBit(open);
      const float own = tree.largest(tier, corner + BallTree::childOffset(child)).squaredRadius;
      if (own <= toBeat) continue;
      toBeat = own;
      chosen = child;
    }
    return chosen;
  }

  VXS_HOST_DEVICE void improve(Int3 at, Ball& best) const {
    const Int3 first = clampIndex(at - reach, greatest.size);
    const Int3 start{first.x >> top, first.y >> top, first.z >> top};
    std::uint8_t open[BallTree::kMostTiers];  // NOLINT(*-c-arrays): for the GPU too
    Int3 corner = start;
    open[top] = static_cast<std::uint8_t>(survey(top, corner, at, best));
    for (int tier = top; tier <= top;) {
      const int child = mostPromising(tier, corner, open[tier], best);
      if (child < 0) {
        ++tier;
        corner = tier == top ? start : Int3{corner.x / 4 * 2, corner.y / 4 * 2, corner.z / 4 * 2};
        continue;
      }
      open[tier] = static_cast<std::uint8_t>(open[tier] & ~(1U << child));
      const Int3 cell = corner + BallTree::childOffset(child);
      corner = cell + cell;
      --tier;
      open[tier] = static_cast<std::uint8_t>(survey(tier, corner, at, best));
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*volumes*/) const {
    Ball best;
    for (int bit = 0; bit < widthOf(word, greatest.size); ++bit) {
      const Int3 at = voxelOf(word, bit);
      const Ball own = Ball::around(at, tree.squared);
      if (own.squaredRadius >= best.squaredRadius || !holds(best, at)) best = own;
      if (own.squaredRadius > 0) improve(at, best);
      greatest[at] = best.squaredRadius;
    }
  }
};

}  // namespace vxs::kernels
