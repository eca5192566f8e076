#pragma once

#include "volume/kernels/access.hpp"

// Multi-source shortest paths from the labelled voxels, by delta-stepping. Each voxel holds one
// word: its path cost in the high bits and the source label in the low 16, so ties go to the lower
// label. Costs only fall, so any order of relaxation gives the same result. Costs above a rising
// ceiling are deferred, because propagating a cost that is later beaten wastes work.
namespace vxs::kernels {

inline constexpr int kLabelBits = 16;
inline constexpr Count kNoBid = Count{1} << 63;

/// The worklist of voxels that may lower a neighbour's path cost along one axis. Each line has a
/// dirty bit for each of its 32 segments. Adjacent lines are queued in bundles.
struct Backlog {
  static constexpr int kStretches = 32;
  static constexpr int kBundle = 32;

  Lines lines;
  int stretchShift = 0;  ///< The base-2 logarithm of a segment's length.
  FieldView<std::uint32_t> stretches;
  FieldView<std::uint32_t> waiting;  ///< The segments whose cost was deferred by the ceiling.
  FieldView<std::uint32_t> isQueued;
  Int3* queue = nullptr;
  Count* queued = nullptr;

  VXS_HOST_DEVICE void add(Int3 line, std::uint32_t bits) const {
    if (!setShared(stretches[line], bits)) return;
    const Int3 bundle{line.x / kBundle, line.y, 0};
    if (setShared(isQueued[bundle], 1U)) queue[addShared(*queued, 1)] = bundle;
  }
  VXS_HOST_DEVICE void add(Int3 voxel) const {
    add(lines.itemOf(voxel), 1U << (voxel[lines.axis] >> stretchShift));
  }
};

/// Initialises each voxel's path cost, and queues the labelled voxels that border unlabelled ones.
struct OpenBids {
  FieldView<Count> bids;
  Backlog alongX;
  Backlog alongY;
  Backlog alongZ;

  VXS_HOST_DEVICE static void addIfOnRim(const Backlog& backlog, Int3 at, const Volumes& v) {
    const Int3 step = alongAxis(backlog.lines.axis, 1);
    if (v.labels.nearest(at - step) == 0 || v.labels.nearest(at + step) == 0) backlog.add(at);
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level label = v.labels[at];
    bids[at] = label != 0 ? Count{label} : kNoBid;
    if (label == 0) return;
    addIfOnRim(alongX, at, v);
    addIfOnRim(alongY, at, v);
    addIfOnRim(alongZ, at, v);
  }
};

/// Relaxes the lines of one axis's worklist, and adds to the other two worklists. A cost moves
/// along its line for as long as it improves, so a path needs one round for each turn. Runs once
/// per line of a queued bundle.
struct CarryBids {
  FieldView<Count> bids;
  Backlog own;
  Backlog second;
  Backlog third;
  Count ceiling = kNoBid;
  Count* leastWaitingFlipped = nullptr;

  /// Extends the path cost `bid` from a voxel of `level` to `to`. `kNoBid` if it is no cheaper.
  VXS_HOST_DEVICE Count winning(Count bid, int level, Int3 to, const Volumes& v) const {
    const Count held = loadShared(bids[to]);
    if (bid >= held) return kNoBid;
    const int rise = v.values[to] - level;
    const Count offer = bid + (static_cast<Count>(rise < 0 ? -rise : rise) << kLabelBits);
    return offer < held && v.labels[to] == 0 ? offer : kNoBid;
  }

  /// Queues `at` if it can improve a neighbour. A race with other threads only adds needless work.
  VXS_HOST_DEVICE void addIfWinning(const Backlog& backlog, Int3 at, Count bid, int level,
                                    const Volumes& v) const {
    const int axis = backlog.lines.axis;
    const Int3 step = alongAxis(axis, 1);
    if ((at[axis] > 0 && winning(bid, level, at - step, v) != kNoBid) ||
        (at[axis] + 1 < bids.size[axis] && winning(bid, level, at + step, v) != kNoBid))
      backlog.add(at);
  }

  VXS_HOST_DEVICE void carry(Int3 line, std::uint32_t stretches, int direction,
                             const Volumes& v) const {
    const int last = own.lines.length() - 1;
    const int withinStretch = (1 << own.stretchShift) - 1;
    bool carrying = false;
    Count leastWaiting = kNoBid;
    for (int from = direction > 0 ? 0 : last; direction > 0 ? from < last : from > 0;
         from += direction) {
      if (!carrying && (stretches >> (from >> own.stretchShift) & 1U) == 0) {
        from = direction > 0 ? from | withinStretch : from & ~withinStretch;
        continue;
      }
      const Int3 at = own.lines.voxel(line, from);
      const Int3 to = own.lines.voxel(line, from + direction);
      const Count bid = winning(loadShared(bids[at]), v.values[at], to, v);
      carrying = bid < ceiling;
      if (!carrying && bid != kNoBid) {
        own.waiting[line] |= 1U << (from >> own.stretchShift);
        leastWaiting = std::min(leastWaiting, bid);
      }
      if (!carrying) continue;
      storeShared(bids[to], bid);
      const int level = v.values[to];
      addIfWinning(second, to, bid, level, v);
      addIfWinning(third, to, bid, level, v);
    }
    if (leastWaiting != kNoBid) raiseShared(*leastWaitingFlipped, ~leastWaiting);
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    const Int3 bundle = own.queue[item.y];
    if (item.x == 0) own.isQueued[bundle] = 0;
    if (item.x == 0 && item.y == 0) *own.queued = 0;
    const Int3 line{bundle.x * Backlog::kBundle + item.x, bundle.y, 0};
    if (line.x >= own.stretches.size.x || own.stretches[line] == 0) return;
    for (int direction = 1; direction >= -1; direction -= 2)
      carry(line, own.stretches[line], direction, v);
    own.stretches[line] = 0;
  }
};

/// Moves deferred segments back into the worklist after the ceiling has risen. Runs once per line.
struct ResumeBids {
  Backlog backlog;

  VXS_HOST_DEVICE void operator()(Int3 line, const Volumes& /*volumes*/) const {
    if (backlog.waiting[line] == 0) return;
    backlog.add(line, backlog.waiting[line]);
    backlog.waiting[line] = 0;
  }
};

/// Writes the label of each voxel's cheapest path, which is the low 16 bits of its path cost.
struct AwardBids {
  FieldView<Count> bids;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, static_cast<Level>(bids[at]));
  }
};

}  // namespace vxs::kernels
