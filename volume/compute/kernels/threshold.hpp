#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that compare grey levels. Each runs once per voxel, on any box of items.
namespace vxs::kernels {

/// Writes new labels: applies `assignment` to the voxels `within` whose grey levels lie in `range`.
struct Threshold {
  LevelRange range;
  LabelFilter within;
  LabelAssignment assignment;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level label = v.labels[at];
    v.out.write(at, assignment.apply(label, inRange(v.values[at], range) && within.passes(label)));
  }
};

/// Widens `range` to hold the grey levels of the voxels `within` some labels.
struct WidenLevelRange {
  LabelFilter within;
  LevelRange* range = nullptr;

  VXS_HOST_DEVICE void include(const LevelRange& more) const {
    atomicFetchMax(range->high, more.high);
    for (int low = atomicLoad(range->low); low > more.low && !atomicCas(range->low, low, more.low);)
      low = atomicLoad(range->low);
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (within.passes(v.labels[at])) include({v.values[at], v.values[at]});
  }
};

}  // namespace vxs::kernels
