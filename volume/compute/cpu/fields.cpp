#include <vector>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/weighted_row_sum.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

/// Rounds `formula` for `width` voxels without libm calls, which do not vectorise.
template <bool TakeRoot>
VXS_HOST_DEVICE void storeWord(const kernels::FieldFormula& formula, const float* field,
                               const Level* levels, Level* out, int width) {
  const float ceiling = std::min<float>(formula.ceiling, kMaxLevel);
#pragma omp simd
  for (int i = 0; i < width; ++i) {
    const float own = TakeRoot ? std::sqrt(field[i]) : field[i];
    const float level = formula.factor * own +
                        (formula.valueFactor * static_cast<float>(levels[i]) + formula.offset);
    const float capped = level < ceiling ? level : ceiling;
    out[i] = roundToLevel(capped > 0 ? capped : 0);
  }
}

VXS_VECTORISED void store(kernels::StoreField<Level> kernel, Volumes v, Box tile) {
  forEachWord(tile, tile.size.x, [&](Int3 word, auto width) {
    const float* field = &kernel.in[kernels::voxelOf(word, 0)];
    const Level* levels = levelsOf(v.values, word);
    Level* out = rowOf(v.out, word.y, word.z) + word.x * kWordBits;
    if (kernel.formula.takeRoot) return storeWord<true>(kernel.formula, field, levels, out, width);
    storeWord<false>(kernel.formula, field, levels, out, width);
  });
}

/// `rows` is scratch for a pointer per tap, `padded` for a row with its halo, and `sums` for a row.
VXS_VECTORISED void correlate(kernels::CorrelateAxis kernel, std::span<const float*> rows,
                              float* padded, float* sums, Box tile) {
  const int width = tile.size.x;
  const int radius = kernel.radius;
  const auto inside = [&](int index) {
    const int length = kernel.in.size[kernel.axis];
    return kernel.mirrored ? kernels::mirrorIndex(index, length) : clampIndex(index, length);
  };
  for (Int3 at = tile.origin; at.y < tile.end().y; ++at.y) {
    if (kernel.axis == 0) {
      const float* row = &kernel.in[at];
      std::copy_n(row, width, padded + radius);
      for (int i = 0; i < radius; ++i) {
        padded[i] = row[inside(i - radius)];
        padded[radius + width + i] = row[inside(width + i)];
      }
    }
    const int here = at[kernel.axis];
    for (int tap = 0; tap <= 2 * radius; ++tap) {
      rows[tap] = kernel.axis == 0
                      ? padded + tap
                      : &kernel.in[at + alongAxis(kernel.axis, inside(here + tap - radius) - here)];
    }
    float* out = &kernel.out[at];
    const bool isPlain = kernel.writes == kernels::CorrelateAxis::Writes::Sum;
    weightedRowSum({kernel.weights, rows.size()}, rows.data(), isPlain ? out : sums, width);
    for (int x = 0; !isPlain && x < width; ++x) out[x] = kernel.resultOf(sums[x], out[x]);
  }
}

void runByRows(const kernels::StoreField<Level>& kernel, const Volumes& v, const Box& tile) {
  store(kernel, v, tile);
}

void runByRows(const kernels::CorrelateAxis& kernel, const Volumes& /*v*/, const Box& tile) {
  std::vector<const float*> rows(2 * kernel.radius + 1);
  std::vector<float> padded(tile.size.x + 2 * kernel.radius);
  std::vector<float> sums(tile.size.x);
  correlate(kernel, rows, padded.data(), sums.data(), tile);
}

}  // namespace

void addFieldKernels(KernelTable& table) {
  using namespace kernels;
  table.add<ReduceMax>();
  table.specialise<LoadField<Level>>(runItemsVectorised<LoadField<Level>>);
  table.specialise<StoreField<Level>>(runByRows);
  table.specialise<LoadField<float>>(runItemsVectorised<LoadField<float>>);
  table.specialise<StoreField<float>>(runItemsVectorised<StoreField<float>>);
  table.specialise<CorrelateAxis>(runByRows);
}

}  // namespace vxs::cpu
