#pragma once

#include <tbb/parallel_sort.h>

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/region_shapes.hpp"

// Brings some voxels of a volume to the host as lists.
namespace vxs {

/// The engine holds the list of this many slices at once.
inline int slicesOfAList(Int3 size) { return ceilDiv(size.z, 16); }

/// Calls `visit(entries)` with what `pick` takes from each few slices, without a slab's halo.
template <typename Pick>
void forEachList(const ExecutionContext& context, Int3 size, const Pick& pick,
                 const Operands& operands,
                 const std::function<void(std::vector<typename Pick::Entry>)>& visit) {
  const int slices = slicesOfAList(size);
  const Scratch<typename Pick::Entry> entries(context.engine, voxelCount({size.x, size.y, slices}));
  const Box own = context.own(size);
  for (int first = own.origin.z; first < own.end().z; first += slices) {
    const auto length = Scratch<kernels::Count>::zeroed(context.engine, 1);
    context.run(kernels::ListVoxels<Pick>{pick, entries.address(), length.address(), size.x, first},
                {size.y, std::min(slices, own.end().z - first), 1},
                ExecutionContext::kVoxelCost * size.x, operands);
    visit(entries.read(0, static_cast<std::int64_t>(length.read().front())));
  }
}

struct ListOrder {
  bool operator()(kernels::Count a, kernels::Count b) const { return a < b; }
  bool operator()(const kernels::OwnedVoxel& a, const kernels::OwnedVoxel& b) const {
    return std::tie(a.owner, a.index) < std::tie(b.owner, b.index);
  }
};

/// All that `pick` takes, sorted by owner first.
template <typename Pick>
std::vector<typename Pick::Entry> sortedList(const ExecutionContext& context, Int3 size,
                                             const Pick& pick, const Operands& operands) {
  std::vector<typename Pick::Entry> all;
  forEachList(context, size, pick, operands,
              [&](const auto& more) { all.insert(all.end(), more.begin(), more.end()); });
  tbb::parallel_sort(all.begin(), all.end(), ListOrder());
  return all;
}

}  // namespace vxs
