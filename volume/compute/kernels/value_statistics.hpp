#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/sampling.hpp"
#include "volume/compute/kernels/union_find.hpp"
#include "volume/compute/kernels/value_sums.hpp"

// Statistics kernels for either type of volume.
namespace vxs::kernels {

/// Says to which of `count` sums a voxel belongs. `count` or more means to none.
struct SumOwners {
  /// If set, the one owner is the set of voxels whose labels pass `within`. Otherwise each label
  /// from `first` is an owner or, if `components` is given, each component from `first`.
  bool isOneRegion = false;
  LabelFilter within = {};
  ComponentsView components = {};
  Node first = 0;
  Node count = 1;
  bool isMapped = false;  ///< Whether the labels lie on another grid, which `toLabels` leads to.
  VoxelMap toLabels = {};

  VXS_HOST_DEVICE Node operator()(Int3 voxel, const VoxelView& labels) const {
    const Int3 at = isMapped ? toLabels.nearest(voxel) : voxel;
    if (isMapped && !isInside(at, labels.size)) return count;
    const Level label = labels[at];
    if (isOneRegion) return within.passes(label) ? 0 : count;
    if (label == 0) return count;
    return (components.componentOfRun != nullptr ? components.componentAt(at) : label) - first;
  }
};

/// Adds each voxel's stored number to its owner's sums. Runs once per line.
struct AccumulateValueSums {
  ValueSums* sums = nullptr;
  SumOwners owners;
  Lines lines;
  StoredRange valid;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    Node last = owners.count;
    ValueSums run{};
    for (int i = 0; i < lines.length(); ++i) {
      const Int3 at = lines.voxel(item, i);
      const Node owner = owners(at, v.labels);
      if (owner >= owners.count) continue;
      if (owner != last && last < owners.count) {
        sums[last].addAtomically(run);
        run = {};
      }
      last = owner;
      const float number = v.values.number(at);
      valid.contains(number) ? run.add(ValueSums::of(number)) : void(++run.missing);
    }
    if (last < owners.count) sums[last].addAtomically(run);
  }
};

/// The mean of the valid voxels at some offsets from a voxel. With no offsets, the voxel itself.
struct BallMean {
  const Int3* offsets = nullptr;
  int count = 0;
  StoredRange valid = {};

  VXS_HOST_DEVICE float operator()(Int3 centre, const VoxelView& values) const {
    if (count == 0) return values.number(centre);
    double sum = 0;
    int voxels = 0;
    for (int i = 0; i < count; ++i) {
      const Int3 at = centre + offsets[i];
      if (const float number = isInside(at, values.size) ? values.number(at) : NAN;
          valid.contains(number)) {
        sum += number;
        ++voxels;
      }
    }
    return voxels > 0 ? static_cast<float>(sum / voxels) : NAN;
  }
};

/// Raises each owner's key to that of the greatest `mean` about its valid voxels. Runs once per
/// voxel.
struct FindPeaks {
  std::uint32_t* keys = nullptr;
  SumOwners owners;
  BallMean mean;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (const Node owner = owners(at, v.labels);
        owner < owners.count && mean.valid.contains(v.values.number(at)))
      atomicFetchMax(keys[owner], keyOf(mean(at, v.values)));
  }
};

/// Reads `mean` at a list of voxels. Runs once per element of `list`.
struct ReadVoxels {
  List list;
  const Int3* voxels = nullptr;
  float* numbers = nullptr;
  BallMean mean = {};

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    if (const std::int64_t i = List::indexOf(item); i < list.length)
      numbers[i] = mean(voxels[i], v.values);
  }
};

/// Steepest ascent over 26 neighbours: moves `voxel` to a local maximum. Runs once in all.
struct ClimbToPeak {
  Int3* voxel = nullptr;
  StoredRange valid;
  LabelFilter within;

  VXS_HOST_DEVICE void operator()(Int3 /*item*/, const Volumes& v) const {
    float highest = -HUGE_VALF;
    for (Int3 from{-1, -1, -1}; from != *voxel;) {
      from = *voxel;
      for (int i = 0; i < kNeighbours; ++i) {
        const Int3 at =
            clampIndex(from + neighbourOffset((i + kNeighbours / 2) % kNeighbours), v.values.size);
        const float number = v.values.number(at);
        if (!valid.contains(number) || number <= highest || !within.passes(v.labels[at])) continue;
        highest = number;
        *voxel = at;
      }
    }
  }
};

}  // namespace vxs::kernels
