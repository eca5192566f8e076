// Finds intersecting triangles bucket by bucket, so that both the search for pairs and their test
// run in vector instructions. The reference branches at every step, and unpredictably.

#include "volume/compute/cpu/meshes.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/mesh/intersections.hpp"

namespace vxs::cpu {
namespace {

using kernels::Bounds;
using kernels::FlagIntersections;
using kernels::Index;
using kernels::Triangle;
using kernels::TriangleGridView;
using kernels::Vec3;

constexpr int kLanes = kWordBits;

/// Three numbers for each lane, as a structure of arrays.
template <typename Number>
struct Triples {
  template <typename Three>
  VXS_HOST_DEVICE void set(int lane, const Three& three) {
    VXS_UNROLL
    for (int n = 0; n < 3; ++n) columns[n][lane] = three[n];
  }
  VXS_HOST_DEVICE kernels::Triple<Number> operator[](int lane) const {
    return {columns[0][lane], columns[1][lane], columns[2][lane]};
  }

  std::array<std::array<Number, kLanes>, 3> columns = {};
};

// Truth values are the integers 0 and 1, because `&&` and `||` would branch.
VXS_HOST_DEVICE int has(kernels::Triple<Index> corners, Index vertex) {
  return int{vertex == corners.x} | int{vertex == corners.y} | int{vertex == corners.z};
}

/// The bounding boxes of some triangles of a bucket.
struct BoundedTriangles {
  /// Has a bit for each lane whose box meets `box`, and which shares no edge with `own`.
  VXS_HOST_DEVICE Word nearTo(Bounds box, Triangle own) const {
    Word bits = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto other = corners[lane];
      int isNear = int{has(other, own[0]) + has(other, own[1]) + has(other, own[2]) < 2};
      VXS_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        isNear &= int{box.high[axis] >= low[lane][axis]} & int{high[lane][axis] >= box.low[axis]};
      bits |= kBits[lane] & -isNear;
    }
    return bits;
  }

  Triples<Index> corners;
  Triples<float> low;
  Triples<float> high;
};

/// The positions of one triangle of each pair.
struct PlacedTriangles {
  /// Has a bit for each lane in which `FlagIntersections::isPierced` holds, by the same arithmetic.
  VXS_HOST_DEVICE Word piercedBy(const PlacedTriangles& needles) const {
    Word bits = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) {
      const Vec3 origin = points[0][lane];
      const Vec3 u = points[1][lane] - origin;
      const Vec3 v = points[2][lane] - origin;
      const Vec3 normal = cross(u, v);
      int isPierced = 0;
      VXS_UNROLL
      for (int i = 0; i < 3; ++i) {
        const int next = (i + 1) % 3;
        const Vec3 from = needles.points[i][lane] - origin;
        const Vec3 to = needles.points[next][lane] - origin;
        const float above = dot(normal, from);
        const float below = dot(normal, to);
        // If the two are equal, this is NaN or the edge lies to one side, and nothing is pierced.
        const Vec3 point = from + above / (above - below) * (to - from);
        const float alongV = dot(cross(u, point), normal);
        const float alongU = dot(cross(point, v), normal);
        const int isAttached = has(corners[lane], needles.corners[lane][i]) |
                               has(corners[lane], needles.corners[lane][next]);
        isPierced |= ~isAttached & int{std::min(above, below) <= 0} &
                     int{std::max(above, below) >= 0} & int{alongU >= 0} & int{alongV >= 0} &
                     int{alongU + alongV <= dot(normal, normal)};
      }
      bits |= kBits[lane] & -isPierced;
    }
    return bits;
  }

  Triples<Index> corners;
  std::array<Triples<float>, 3> points;
};

/// One thread's buffers.
struct Work {
  BoundedTriangles group;
  std::array<std::array<Triangle, 2>, 2 * kLanes> pairs = {};  ///< Those that wait for the test.
  int waiting = 0;
  std::array<PlacedTriangles, 2> sides;
};

/// Tests the last 32 waiting pairs or all, and lets the reference flag those that intersect.
VXS_VECTORISED void testPairs(const FlagIntersections& kernel, Work& work) {
  const int count = std::min(work.waiting, kLanes);
  work.waiting -= count;
  const auto* pairs = &work.pairs[work.waiting];
  const Vec3* positions = kernel.positions;
  for (int lane = 0; lane < count; ++lane) {
    VXS_UNROLL
    for (int side = 0; side < 2; ++side) {
      work.sides[side].corners.set(lane, pairs[lane][side]);
      VXS_UNROLL
      for (int n = 0; n < 3; ++n)
        work.sides[side].points[n].set(lane, positions[pairs[lane][side][n]]);
    }
  }
  const auto& [one, another] = work.sides;
  const Word hits = one.piercedBy(another) | another.piercedBy(one);
  for (Word rest = hits & kernels::bitsUpTo(count - 1); rest != 0; rest &= rest - 1) {
    const auto& [own, other] = pairs[kernels::lowestBit(rest)];
    kernel.test(own, other);
  }
}

/// Pairs each triangle of a bucket with the earlier ones that it may intersect. A pair that shares
/// several buckets is tested in each.
VXS_VECTORISED void searchBucket(const FlagIntersections& kernel, Index bucket, Work& work) {
  const TriangleGridView grid = kernel.grid;
  const Index end = grid.starts[bucket + 1];
  for (Index head = grid.starts[bucket]; head < end; head += kLanes) {
    for (int lane = 0; lane < kLanes && head + lane < end; ++lane) {
      const Index triangle = grid.entries[head + lane];
      work.group.corners.set(lane, grid.triangles[triangle]);
      work.group.low.set(lane, grid.bounds[triangle].low);
      work.group.high.set(lane, grid.bounds[triangle].high);
    }
    for (Index entry = head + 1; entry < end; ++entry) {
      const Triangle own = grid.triangles[grid.entries[entry]];
      const auto earlier = static_cast<int>(std::min<Index>(entry - head, kLanes));
      Word rest = work.group.nearTo(grid.bounds[grid.entries[entry]], own);
      int waiting = work.waiting;
      for (rest &= kernels::bitsUpTo(earlier - 1); rest != 0; rest &= rest - 1)
        work.pairs[waiting++] = {own,
                                 grid.triangles[grid.entries[head + kernels::lowestBit(rest)]]};
      work.waiting = waiting;
      if (waiting >= kLanes) testPairs(kernel, work);
    }
  }
}

/// Searches the buckets whose first entry lies in the tile, which keeps its memory accesses local.
void runByBuckets(const kernels::ForEach<FlagIntersections>& each, const Volumes& volumes,
                  const Box& tile) {
  // Few vertices move between two searches, and the reference visits only their triangles.
  if (each.kernel.moved != nullptr) return runItems(each, volumes, tile);
  const TriangleGridView& grid = each.kernel.grid;
  const auto [first, end] = elementsOf(each.list, tile);
  Work work;
  for (Index triangle = first; triangle < end; ++triangle) {
    grid.forEachCell(grid.bounds[triangle], [&](Int3 /*cell*/, Index bucket) {
      if (grid.entries[grid.starts[bucket]] == triangle) searchBucket(each.kernel, bucket, work);
    });
  }
  if (work.waiting > 0) testPairs(each.kernel, work);
}

}  // namespace

void addIntersectionKernels(KernelTable& table) { table.specialise(runByBuckets); }

}  // namespace vxs::cpu
