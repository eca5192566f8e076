#include <cstring>
#include <utility>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/connected_components.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

using kernels::Count;
using kernels::Node;

/// Counts voxels per component. A small cache of counts avoids contention on large components.
VXS_VECTORISED void count(kernels::CountComponentVoxels kernel, Box tile) {
  struct CacheEntry {
    Node component = 0;
    Count voxels = 0;
  };
  std::array<CacheEntry, 64> recent{};
  const auto flush = [&](const CacheEntry& entry) {
    if (entry.voxels > 0) kernels::atomicFetchAdd(kernel.counts[entry.component], entry.voxels);
  };
  forEachWord(tile, kernel.counted.size.x, [&](Int3 word, int /*width*/) {
    kernel.components.forEachRun(word, kernel.counted.words[word], [&](Node component, Word run) {
      CacheEntry& entry = recent[component % recent.size()];
      if (entry.component != component) flush(std::exchange(entry, {component, 0}));
      entry.voxels += kernels::countBits(run);
    });
  });
  for (const CacheEntry& entry : recent) flush(entry);
}

VXS_VECTORISED void label(kernels::LabelComponents kernel, Volumes v, Box tile) {
  forEachWord(tile, v.out.size.x, [&](Int3 word, auto width) {
    Level* out = rowOf(v.out, word.y, word.z) + word.x * kWordBits;
    std::memcpy(out, levelsOf(v.labels, word), width * sizeof(Level));
    kernel.components.forEachRun(word, ~Word{0}, [&](Node component, Word run) {
      const Level own = kernel.labels[component];
      const int count = width;
#pragma omp simd
      for (int bit = 0; bit < count; ++bit) {
        const Level old = out[bit];
        out[bit] = (run & kBits[bit]) != 0 ? own : old;
      }
    });
  });
}

/// Joins runs that share a face, with no labels to compare. Rows of words are addressed directly.
VXS_VECTORISED void joinAcrossFaces(kernels::RunsView runs, kernels::UnionFind forest, Box tile) {
  const Int3 size = runs.earlier.size;
  const Word* mask = runs.mask.words.elements;
  const Word* starts = runs.starts.words.elements;
  const auto runAt = [&](std::int64_t word, Word upTo) {
    return runs.earlier.elements[word] + kernels::countBits(starts[word] & upTo) - 1;
  };
  const auto join = [&](std::int64_t own, std::int64_t other, Word bridged) {
    const Word overlap = mask[own] & mask[other];
    for (Word rest = overlap & (starts[own] | starts[other]); rest != 0; rest &= rest - 1) {
      const Word upTo = rest ^ (rest - 1);
      if ((overlap & ~(overlap + (rest & upTo)) & bridged) == 0)
        forest.join(runAt(own, upTo), runAt(other, upTo));
    }
  };
  const std::int64_t slice = std::int64_t{size.x} * size.y;
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    const std::int64_t first = linearIndex({0, y, tile.origin.z}, size);
    for (std::int64_t word = first; word < first + size.x; ++word) {
      if (y > 0) join(word, word - size.x, 0);
      if (tile.origin.z > 0)
        join(word, word - slice, y > 0 ? mask[word - size.x] & mask[word - size.x - slice] : 0);
    }
  }
}

void runByRows(const kernels::JoinRuns& kernel, const Volumes& v, const Box& tile) {
  if (kernel.diagonals || v.labels.size.x > 0) return runItemsVectorised(kernel, v, tile);
  joinAcrossFaces(kernel.runs, kernel.forest, tile);
}

void runByRows(const kernels::CountComponentVoxels& kernel, const Volumes& /*v*/, const Box& tile) {
  count(kernel, tile);
}

void runByRows(const kernels::LabelComponents& kernel, const Volumes& v, const Box& tile) {
  label(kernel, v, tile);
}

}  // namespace

void addComponentKernels(KernelTable& table) {
  using namespace kernels;
  table.add<PrefixSumChunks<CountTerms>>();
  table.add<InitUnionFind, NumberRuns, CountSizes>();
  table.specialise<MarkRoots>(runItemsVectorised<MarkRoots>);
  table.specialise<SelectBorder>(runItemsVectorised<SelectBorder>);
  table.add<PrefixSumChunks<RootTerms>, PrefixSumChunks<TieBreakTerms>>();
  table.specialise<FindRuns>(runItemsVectorised<FindRuns>);
  table.specialise<JoinRuns>(runByRows);
  table.specialise<PrefixSumChunks<RunStartTerms>>(
      runItemsVectorised<PrefixSumChunks<RunStartTerms>>);
  table.specialise<ChooseRuns<HasMarkedRoot>>(runItemsVectorised<ChooseRuns<HasMarkedRoot>>);
  table.specialise<ChooseRuns<CountsAtLeast>>(runItemsVectorised<ChooseRuns<CountsAtLeast>>);
  table.specialise<CountComponentVoxels>(runByRows);
  table.specialise<LabelComponents>(runByRows);
}

}  // namespace vxs::cpu
