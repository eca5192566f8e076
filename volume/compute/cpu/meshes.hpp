#pragma once

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/kernels/mesh/mesh.hpp"

namespace vxs::cpu {

/// The first element of `list` in `tile`, and the one after the last.
inline std::pair<kernels::Index, kernels::Index> elementsOf(kernels::List list, const Box& tile) {
  const std::int64_t end = std::min(list.length, kernels::List::indexOf({0, tile.end().y, 0}));
  return {static_cast<kernels::Index>(kernels::List::indexOf(tile.origin)),
          static_cast<kernels::Index>(end)};
}

// `addMeshKernels` calls these.
void addIntersectionKernels(KernelTable& table);
void addSmoothingKernels(KernelTable& table);

}  // namespace vxs::cpu
