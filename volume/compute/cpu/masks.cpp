#include <span>
#include <vector>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

using kernels::Chord;
using kernels::Select;
using kernels::voxelOf;

VXS_VECTORISED void select(Select<kernels::HasLabel> kernel, Volumes v, Box tile) {
  forEachWord(tile, kernel.out.size.x, [&](Int3 word, auto width) {
    kernel.out.words[word] = bitsPassing(kernel.test.labels, levelsOf(v.labels, word), width);
  });
}

VXS_VECTORISED void select(Select<kernels::HasLevel> kernel, Volumes v, Box tile) {
  const LevelRange range = kernel.test.range;
  forEachWord(tile, kernel.out.size.x, [&](Int3 word, auto width) {
    const Level* values = levelsOf(v.values, word);
    kernel.out.words[word] = packBits(width, [&](int bit) { return inRange(values[bit], range); }) &
                             bitsPassing(kernel.test.within, levelsOf(v.labels, word), width);
  });
}

VXS_VECTORISED void select(Select<kernels::IsAtMost> kernel, Box tile) {
  forEachWord(tile, kernel.out.size.x, [&](Int3 word, auto width) {
    const float* values = &kernel.test.field[voxelOf(word, 0)];
    kernel.out.words[word] =
        packBits(width, [&](int bit) { return values[bit] <= kernel.test.limit; });
  });
}

/// Dilates `count` words by one voxel along x. `in` must have a zero word on each side.
VXS_HOST_DEVICE void widen(const Word* __restrict in, Word* __restrict out, int count) {
  constexpr int kLast = kWordBits - 1;
  for (int i = 0; i < count; ++i)
    out[i] = in[i] | in[i] << 1 | in[i] >> 1 | in[i - 1] >> kLast | in[i + 1] << kLast;
}

/// Binary dilation by a ball: ORs in the ball's longest rows first, and widens the result by a
/// voxel per shorter length. `sum` and `spare` each hold a row, with a zero word at each end.
VXS_VECTORISED void dilate(kernels::DilateByChords kernel, Word* sum, Word* spare, Box tile) {
  const std::span<const Chord> longestFirst(kernel.chords, kernel.count);
  const int count = tile.size.x;
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    std::fill_n(sum, count, 0);
    auto chord = longestFirst.begin();
    for (int half = chord->half; half >= 0; --half) {
      for (; chord != longestFirst.end() && chord->half == half; ++chord) {
        const Int3 start{0, y + chord->y, tile.origin.z + chord->z};
        if (!isInside(start, kernel.in.size)) continue;
        const Word* row = &kernel.in.words[start];
#pragma omp simd
        for (int i = 0; i < count; ++i) sum[i] |= row[i];
      }
      if (half == 0) break;
      widen(sum, spare, count);
      std::swap(sum, spare);
    }
    std::copy_n(sum, count - 1, &kernel.out.words[{0, y, tile.origin.z}]);
    kernel.out.write({count - 1, y, tile.origin.z}, sum[count - 1]);
  }
}

VXS_VECTORISED void assignLabel(kernels::AssignLabel kernel, Volumes v, Box tile) {
  forEachWord(tile, kernel.mask.size.x, [&](Int3 word, auto width) {
    const Word bits = kernel.mask.words[word];
    const Level* labels = levelsOf(v.labels, word);
    Level* out = rowOf(v.out, word.y, word.z) + word.x * kWordBits;
    const int count = width;
#pragma omp simd
    for (int bit = 0; bit < count; ++bit)
      out[bit] = kernel.assignment.apply(labels[bit], (bits & kBits[bit]) != 0);
  });
}

VXS_VECTORISED void loadComplement(kernels::LoadComplement kernel, Box tile) {
  forEachWord(tile, kernel.mask.size.x, [&](Int3 word, auto width) {
    const Word bits = kernel.mask.words[word];
    float* out = &kernel.out[voxelOf(word, 0)];
    for (int bit = 0; bit < width; ++bit) out[bit] = (bits & kBits[bit]) != 0 ? 0 : 1;
  });
}

void runByRows(const Select<kernels::HasLabel>& kernel, const Volumes& v, const Box& tile) {
  select(kernel, v, tile);
}

void runByRows(const Select<kernels::HasLevel>& kernel, const Volumes& v, const Box& tile) {
  select(kernel, v, tile);
}

void runByRows(const Select<kernels::IsAtMost>& kernel, const Volumes& /*v*/, const Box& tile) {
  select(kernel, tile);
}

void runByRows(const kernels::DilateByChords& kernel, const Volumes& /*v*/, const Box& tile) {
  std::vector<Word> rows(2 * tile.size.x + 3);
  dilate(kernel, &rows[1], &rows[tile.size.x + 2], tile);
}

void runByRows(const kernels::AssignLabel& kernel, const Volumes& v, const Box& tile) {
  assignLabel(kernel, v, tile);
}

void runByRows(const kernels::LoadComplement& kernel, const Volumes& /*v*/, const Box& tile) {
  loadComplement(kernel, tile);
}

}  // namespace

void addMaskKernels(KernelTable& table) {
  using namespace kernels;
  table.add<SmoothMask>();
  table.add<ShiftMask, Select<HasFloat>>();
  table.specialise<CombineMasks>(runItemsVectorised<CombineMasks>);
  table.specialise<Select<HasLabel>>(runByRows);
  table.specialise<Select<HasLevel>>(runByRows);
  table.specialise<Select<IsAtMost>>(runByRows);
  table.specialise<DilateByChords>(runByRows);
  table.specialise<AssignLabel>(runByRows);
  table.specialise<LoadComplement>(runByRows);
}

}  // namespace vxs::cpu
