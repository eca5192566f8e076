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

void runByRows(const kernels::CountComponentVoxels& kernel, const Volumes& /*v*/, const Box& tile) {
  count(kernel, tile);
}

void runByRows(const kernels::LabelComponents& kernel, const Volumes& v, const Box& tile) {
  label(kernel, v, tile);
}

}  // namespace

void addComponentKernels(KernelTable& table) {
  using namespace kernels;
  table.add<InitUnionFind, NumberRuns, MarkRoots, CountSizes, SelectBorder>();
  table.add<PrefixSumChunks<RootTerms>, PrefixSumChunks<TieBreakTerms>>();
  table.specialise<FindRuns>(runItemsVectorised<FindRuns>);
  table.specialise<JoinRuns>(runItemsVectorised<JoinRuns>);
  table.specialise<PrefixSumChunks<RunStartTerms>>(
      runItemsVectorised<PrefixSumChunks<RunStartTerms>>);
  table.specialise<ChooseRuns<HasMarkedRoot>>(runItemsVectorised<ChooseRuns<HasMarkedRoot>>);
  table.specialise<ChooseRuns<CountsAtLeast>>(runItemsVectorised<ChooseRuns<CountsAtLeast>>);
  table.specialise<CountComponentVoxels>(runByRows);
  table.specialise<LabelComponents>(runByRows);
}

}  // namespace vxs::cpu
