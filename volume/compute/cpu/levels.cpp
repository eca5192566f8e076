#include "volume/compute/kernels/levels.hpp"
#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

VXS_VECTORISED void takeExtremes(kernels::MinMaxOfThree kernel, Volumes v, Box tile) {
  const Int3 size = v.values.size;
  const int shift = kernel.offset.x;
  // For x from `first` to `end`, both neighbours lie inside the row and need no clamping.
  const int first = std::min(std::abs(shift), size.x);
  const int end = std::max(size.x - first, first);
  for (Int3 at = tile.origin; at.y < tile.end().y; ++at.y) {
    const auto rowNearest = [&](Int3 to) {
      return rowOf(v.values, clampIndex(to.y, size.y), clampIndex(to.z, size.z));
    };
    const Level* own = rowNearest(at);
    const Level* before = rowNearest(at - kernel.offset);
    const Level* after = rowNearest(at + kernel.offset);
    Level* out = rowOf(v.out, at.y, at.z);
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
      writeRow([](Level a, Level b) { return std::max(a, b); });
    } else {
      writeRow([](Level a, Level b) { return std::min(a, b); });
    }
  }
}

void runByRows(const kernels::MinMaxOfThree& kernel, const Volumes& v, const Box& tile) {
  takeExtremes(kernel, v, tile);
}

}  // namespace

void addLevelKernels(KernelTable& table) {
  using namespace kernels;
  table.add<BuildLookupTable, MapLevels, RescaleSlices, KeepLocked, Bilateral, Laplacian>();
  table.specialise<MinMaxOfThree>(runByRows);
  table.specialise<Subtract>(runItemsVectorised<Subtract>);
}

}  // namespace vxs::cpu
