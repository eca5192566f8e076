#include <cstring>
#include <utility>

#include "volume/cpu/rows/by_rows.hpp"
#include "volume/cpu/rows/words.hpp"
#include "volume/cpu/vectorised.hpp"

namespace vxs::cpu {
namespace {

using kernels::Count;
using kernels::Node;

/// Counts voxels per component. A small cache of counts avoids contention on large components.
VXS_VECTORISED void count(kernels::CountInPieces kernel, Box tile) {
  struct Tally {
    Node piece = 0;
    Count voxels = 0;
  };
  std::array<Tally, 64> recent{};
  const auto handOver = [&](const Tally& tally) {
    if (tally.voxels > 0) kernels::addShared(kernel.counts[tally.piece], tally.voxels);
  };
  forEachWord(tile, kernel.counted.size.x, [&](Int3 word, int /*width*/) {
    kernel.pieces.forEachRun(word, kernel.counted.words[word], [&](Node piece, Word run) {
      Tally& tally = recent[piece % recent.size()];
      if (tally.piece != piece) handOver(std::exchange(tally, {piece, 0}));
      tally.voxels += kernels::countBits(run);
    });
  });
  for (const Tally& tally : recent) handOver(tally);
}

VXS_VECTORISED void label(kernels::LabelPieces kernel, Volumes v, Box tile) {
  forEachWord(tile, v.out.size.x, [&](Int3 word, auto width) {
    Level* out = rowOf(v.out, word.y, word.z) + word.x * kWordBits;
    std::memcpy(out, levelsOf(v.labels, word), width * sizeof(Level));
    kernel.pieces.forEachRun(word, ~Word{0}, [&](Node piece, Word run) {
      const Level own = kernel.labels[piece];
      const int count = width;
#pragma omp simd
      for (int bit = 0; bit < count; ++bit) {
        const Level old = out[bit];
        out[bit] = (run & kBits[bit]) != 0 ? own : old;
      }
    });
  });
}

}  // namespace

void runByRows(const kernels::CountInPieces& kernel, const Volumes& /*v*/, const Box& tile) {
  count(kernel, tile);
}

void runByRows(const kernels::LabelPieces& kernel, const Volumes& v, const Box& tile) {
  label(kernel, v, tile);
}

}  // namespace vxs::cpu
