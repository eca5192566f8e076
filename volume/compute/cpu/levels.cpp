#include "volume/compute/kernels/levels.hpp"
#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/edits.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

template <typename Voxel>
VXS_VECTORISED void takeExtremes(kernels::MinMaxOfThree<Voxel> kernel, Volumes v, Box tile) {
  const Int3 size = v.values.size;
  const int shift = kernel.offset.x;
  // For x from `first` to `end`, both neighbours lie inside the row and need no clamping.
  const int first = std::min(std::abs(shift), size.x);
  const int end = std::max(size.x - first, first);
  for (Int3 at = tile.origin; at.y < tile.end().y; ++at.y) {
    const auto rowNearest = [&](Int3 to) {
      return rowOf<Voxel>(v.values, clampIndex(to.y, size.y), clampIndex(to.z, size.z));
    };
    const Voxel* own = rowNearest(at);
    const Voxel* before = rowNearest(at - kernel.offset);
    const Voxel* after = rowNearest(at + kernel.offset);
    auto* out = rowOf<Voxel>(v.out, at.y, at.z);
    const auto writeRow = [&](const auto& extreme) {
      const auto writeNearEnd = [&](int x) {
        out[x] = extreme(own[x], extreme(before[clampIndex(x - shift, size.x)],
                                         after[clampIndex(x + shift, size.x)]));
      };
      for (int x = 0; x < first; ++x) writeNearEnd(x);
#pragma omp simd
      for (int x = first; x < end; ++x)
        out[x] = extreme(own[x], extreme(before[x - shift], after[x + shift]));
      for (int x = end; x < size.x; ++x) writeNearEnd(x);
    };
    if (kernel.isMax) {
      writeRow([](Voxel a, Voxel b) { return std::max(a, b); });
    } else {
      writeRow([](Voxel a, Voxel b) { return std::min(a, b); });
    }
  }
}

void copyRows(const kernels::CopyBox& kernel, const Volumes& v, const Box& tile) {
  for (Int3 at = kernel.origin + tile.origin; at.y < kernel.origin.y + tile.end().y; ++at.y) {
    Level* out = rowOf(v.out, at.y, at.z) + at.x;
    v.labels.size.x == 0 ? std::fill_n(out, tile.size.x, 0)
                         : std::copy_n(rowOf(v.labels, at.y, at.z) + at.x, tile.size.x, out);
  }
}

template <typename Voxel>
void runByRows(const kernels::MinMaxOfThree<Voxel>& kernel, const Volumes& v, const Box& tile) {
  takeExtremes(kernel, v, tile);
}

}  // namespace

void addLevelKernels(KernelTable& table) {
  using namespace kernels;
  table.add<BuildLookupTable, MapLevels, ChangeValues, RescaleSlices>();
  table.add<Laplacian>();
  table.specialise<CopyBox>(copyRows);
  table.specialise<PaintStroke>(runItemsVectorised<PaintStroke>);
  table.specialise<MinMaxOfThree<Level>>(runByRows<Level>);
  table.specialise<MinMaxOfThree<float>>(runByRows<float>);
  table.specialise<Subtract<Level>>(runItemsVectorised<Subtract<Level>>);
  table.specialise<Subtract<float>>(runItemsVectorised<Subtract<float>>);
}

}  // namespace vxs::cpu
