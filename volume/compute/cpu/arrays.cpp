#include "volume/compute/kernels/arrays.hpp"
#include "volume/compute/cpu/kernel_table.hpp"

namespace vxs::cpu {
namespace {

using kernels::ArrayView;

/// Calls `convert(element, voxel)` along each row of a tile, in a loop that can be vectorised.
template <typename Element, typename Voxel, typename Convert>
void forEachPair(const ArrayView& array, const kernels::VoxelView& volume, const Box& tile,
                 const Convert& convert) {
  for (Int3 at = tile.origin; at.y < tile.end().y; ++at.y) {
    auto* __restrict elements = array.addressOf<Element>(at);
    auto* __restrict voxels = static_cast<Voxel*>(volume.memory) + linearIndex(at, volume.size);
    if (array.strides.x == 1) {
      for (int x = 0; x < tile.size.x; ++x) convert(elements[x], voxels[x]);
    } else {
      for (int x = 0; x < tile.size.x; ++x) convert(elements[x * array.strides.x], voxels[x]);
    }
  }
}

VXS_VECTORISED void loadRows(kernels::LoadArray kernel, kernels::VoxelView out, Box tile) {
  kernels::withElementType(kernel.array.type, [&]<typename Element>(Element) {
    withVoxelType(out.isFloat ? VoxelType::Float32 : VoxelType::Uint16, [&]<typename Voxel>(Voxel) {
      forEachPair<Element, Voxel>(kernel.array, out, tile,
                                  [kernel](const Element& element, Voxel& voxel) {
                                    voxel = kernel.voxelOf<Voxel>(element);
                                  });
    });
  });
}

VXS_VECTORISED void storeRows(kernels::StoreArray kernel, kernels::VoxelView values, Box tile) {
  kernels::withElementType(kernel.array.type, [&]<typename Element>(Element) {
    if constexpr (std::is_arithmetic_v<Element>) {
      withVoxelType(values.isFloat ? VoxelType::Float32 : VoxelType::Uint16,
                    [&]<typename Voxel>(Voxel) {
                      forEachPair<Element, Voxel>(
                          kernel.array, values, tile,
                          [kernel, shift = kernel.shift()](Element& element, const Voxel& voxel) {
                            element = kernel.elementOf<Element>(voxel, shift);
                          });
                    });
    }
  });
}

void runByRows(const kernels::LoadArray& kernel, const Volumes& v, const Box& tile) {
  loadRows(kernel, v.out, tile);
}

void runByRows(const kernels::StoreArray& kernel, const Volumes& v, const Box& tile) {
  storeRows(kernel, v.values, tile);
}

}  // namespace

void addArrayKernels(KernelTable& table) {
  using namespace kernels;
  table.specialise<FindArrayExtremes>(runItemsVectorised<FindArrayExtremes>);
  table.specialise<LoadArray>(runByRows);
  table.specialise<StoreArray>(runByRows);
}

}  // namespace vxs::cpu
