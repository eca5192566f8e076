#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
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

  VXS_HOST_DEVICE Node operator()(Int3 at, const VoxelView& labels) const {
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

/// Reads the stored numbers of a list of voxels. Runs once per element of `list`.
struct ReadVoxels {
  List list;
  const Int3* voxels = nullptr;
  float* numbers = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    if (const std::int64_t i = List::indexOf(item); i < list.length)
      numbers[i] = v.values.number(voxels[i]);
  }
};

}  // namespace vxs::kernels
