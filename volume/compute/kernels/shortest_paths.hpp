#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/fixed_point.hpp"

// Multi-source shortest paths from the labelled voxels, by delta-stepping. Each voxel holds one
// word: its path cost in the high bits and the source label in the low 16, so ties go to the lower
// label. Costs only fall, so any order of relaxation gives the same result. Costs above a rising
// ceiling are deferred, because propagating a cost that is later beaten wastes work.
namespace vxs::kernels {

inline constexpr int kLabelBits = 16;
inline constexpr Count kUnreached = Count{1} << 63;
/// What leaving a seed costs. It sets the seeds apart from the voxels that they reach for free.
inline constexpr Count kFirstStep = Count{1} << kLabelBits;
/// The cost of a voxel that no path may enter. No path leaves it either, and its label is 0.
inline constexpr Count kWall = kUnreached + kFirstStep;

VXS_HOST_DEVICE Count leaving(Count pathCost) {
  return pathCost < kFirstStep ? pathCost + kFirstStep : pathCost;
}

/// The worklist of voxels that may lower a neighbour's path cost along one axis. Each line has a
/// dirty bit for each of its 32 segments. Adjacent lines are queued in bundles.
struct Worklist {
  static constexpr int kSegments = 32;
  static constexpr int kBundle = 32;

  Lines lines;
  int segmentShift = 0;  ///< The base-2 logarithm of a segment's length.
  FieldView<std::uint32_t> segments;
  FieldView<std::uint32_t> deferred;  ///< The segments whose cost was deferred by the ceiling.
  FieldView<std::uint32_t> isQueued;
  Int3* queue = nullptr;
  Count* queued = nullptr;

  VXS_HOST_DEVICE void add(Int3 line, std::uint32_t bits) const {
    if (!atomicSetBits(segments[line], bits)) return;
    const Int3 bundle{line.x / kBundle, line.y, 0};
    if (atomicSetBits(isQueued[bundle], 1U)) queue[atomicFetchAdd(*queued, 1)] = bundle;
  }
  VXS_HOST_DEVICE void add(Int3 voxel) const {
    add(lines.itemOf(voxel), 1U << (voxel[lines.axis] >> segmentShift));
  }
};

/// Relaxes the lines of one axis's worklist, and adds to the other two worklists. A cost moves
/// along its line for as long as it improves, so a path needs one round for each turn. Runs once
/// per line of a queued bundle.
struct RelaxPathCosts {
  FieldView<Count> pathCosts;
  Worklist own;
  Worklist second;
  Worklist third;
  Count ceiling = kUnreached;
  Count* minDeferredFlipped = nullptr;
  FixedPoint levelAt = {};

  /// Extends the path cost `pathCost` from a voxel of `level` to `to`. `kUnreached` if it is no
  /// cheaper.
  VXS_HOST_DEVICE Count improvedCost(Count pathCost, int level, Int3 to, const Volumes& v) const {
    const Count held = atomicLoad(pathCosts[to]);
    if (pathCost >= held) return kUnreached;
    const int rise = levelAt(v.values, to) - level;
    const Count candidate =
        leaving(pathCost) + (static_cast<Count>(rise < 0 ? -rise : rise) << kLabelBits);
    return candidate < held && v.labels[to] == 0 ? candidate : kUnreached;
  }

  /// Queues `at` if it can improve a neighbour. A race with other threads only adds needless work.
  VXS_HOST_DEVICE void addIfImproving(const Worklist& worklist, Int3 at, Count pathCost, int level,
                                      const Volumes& v) const {
    const int axis = worklist.lines.axis;
    const Int3 step = alongAxis(axis, 1);
    if ((at[axis] > 0 && improvedCost(pathCost, level, at - step, v) != kUnreached) ||
        (at[axis] + 1 < pathCosts.size[axis] &&
         improvedCost(pathCost, level, at + step, v) != kUnreached))
      worklist.add(at);
  }

  VXS_HOST_DEVICE void relax(Int3 line, std::uint32_t segments, int direction,
                             const Volumes& v) const {
    const int last = own.lines.length() - 1;
    const int withinSegment = (1 << own.segmentShift) - 1;
    bool propagating = false;
    Count minDeferred = kUnreached;
    for (int from = direction > 0 ? 0 : last; direction > 0 ? from < last : from > 0;
         from += direction) {
      if (!propagating && (segments >> (from >> own.segmentShift) & 1U) == 0) {
        from = direction > 0 ? from | withinSegment : from & ~withinSegment;
        continue;
      }
      const Int3 at = own.lines.voxel(line, from);
      const Int3 to = own.lines.voxel(line, from + direction);
      const Count pathCost = improvedCost(atomicLoad(pathCosts[at]), levelAt(v.values, at), to, v);
      propagating = pathCost < ceiling;
      if (!propagating && pathCost != kUnreached) {
        own.deferred[line] |= 1U << (from >> own.segmentShift);
        minDeferred = std::min(minDeferred, pathCost);
      }
      if (!propagating) continue;
      atomicStore(pathCosts[to], pathCost);
      const int level = levelAt(v.values, to);
      addIfImproving(second, to, pathCost, level, v);
      addIfImproving(third, to, pathCost, level, v);
    }
    if (minDeferred != kUnreached) atomicFetchMax(*minDeferredFlipped, ~minDeferred);
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    const Int3 bundle = own.queue[item.y];
    if (item.x == 0) own.isQueued[bundle] = 0;
    if (item.x == 0 && item.y == 0) *own.queued = 0;
    const Int3 line{bundle.x * Worklist::kBundle + item.x, bundle.y, 0};
    if (line.x >= own.segments.size.x || own.segments[line] == 0) return;
    for (int direction = 1; direction >= -1; direction -= 2)
      relax(line, own.segments[line], direction, v);
    own.segments[line] = 0;
  }
};

/// Queues each voxel whose path cost can lower a neighbour's. Runs once per voxel.
struct QueueImprovingVoxels {
  RelaxPathCosts lines;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Count pathCost = lines.pathCosts[at];
    if (pathCost >= kUnreached) return;
    const int level = lines.levelAt(v.values, at);
    lines.addIfImproving(lines.own, at, pathCost, level, v);
    lines.addIfImproving(lines.second, at, pathCost, level, v);
    lines.addIfImproving(lines.third, at, pathCost, level, v);
  }
};

/// Moves deferred segments back into the worklist after the ceiling has risen. Runs once per line.
struct RequeueDeferredCosts {
  Worklist worklist;

  VXS_HOST_DEVICE void operator()(Int3 line, const Volumes& /*volumes*/) const {
    if (worklist.deferred[line] == 0) return;
    worklist.add(line, worklist.deferred[line]);
    worklist.deferred[line] = 0;
  }
};

/// Writes the label of each voxel's cheapest path, which is the low 16 bits of its path cost.
struct WriteNearestLabels {
  FieldView<Count> pathCosts;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, static_cast<Level>(pathCosts[at]));
  }
};

}  // namespace vxs::kernels
