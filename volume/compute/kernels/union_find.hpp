#pragma once

#include "volume/compute/kernels/bit_mask.hpp"

// Connected components as kernels see them: a union-find forest over the runs of a mask.
namespace vxs::kernels {

using Node = std::uint32_t;

/// A lock-free union-find (disjoint-set) forest. The root of a set is its smallest node.
struct UnionFind {
  Node* parents = nullptr;

  /// Finds the root, with path halving. During concurrent joins the result may be out of date.
  VXS_HOST_DEVICE Node root(Node node) const {
    for (Node parent = atomicLoadCached(parents[node]); parent != node;
         parent = atomicLoadCached(parents[node])) {
      // Any ancestor is a valid parent, so a stale write is harmless.
      const Node above = atomicLoadCached(parents[parent]);
      if (above != parent) atomicStore(parents[node], above);
      node = above;
    }
    return node;
  }

  VXS_HOST_DEVICE void join(Node a, Node b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Node later = std::max(a, b);
      b = std::min(a, b);
      if (atomicCas(parents[later], later, b)) return;
      a = atomicLoad(parents[later]);
    }
  }
};

struct RunsView {
  MaskView mask;
  MaskView starts;
  FieldView<Node> earlier;  ///< For each mask word, the number of voxel runs in earlier words.

  /// Returns the index of the run that contains `at`, which must be in the mask.
  VXS_HOST_DEVICE Node runAt(Int3 at) const {
    return earlier[wordOf(at)] + countBits(starts.words[wordOf(at)] & bitsUpTo(at.x % kWordBits)) -
           1;
  }

  /// A subset of the bits of one mask word, with the data needed to find their runs.
  struct WordRuns {
    Word bits = 0;
    Word starts = 0;
    Node earlier = 0;

    /// Calls `visit(run, share)` for each run that overlaps `bits`; `share` is the overlap.
    template <typename Visit>
    VXS_HOST_DEVICE void forEach(const Visit& visit) const {
      for (Word rest = bits; rest != 0;) {
        const Word passed = rest ^ (rest - 1);  // all bits up to the lowest set bit
        const Word later = starts & ~passed;
        const Word share = rest & ~later & (later - 1);
        visit(earlier + countBits(starts & passed) - 1, share);
        rest ^= share;
      }
    }
  };

  VXS_HOST_DEVICE WordRuns ofWord(std::int64_t word, Word among) const {
    return {mask.words.elements[word] & among, starts.words.elements[word], earlier.elements[word]};
  }

  template <typename Visit>
  VXS_HOST_DEVICE void forEachRun(Int3 word, Word among, const Visit& visit) const {
    if (among != 0) ofWord(linearIndex(word, earlier.size), among).forEach(visit);
  }
};

/// A kernel's view of connected components, numbered from 0 in the order of their first voxels.
struct ComponentsView {
  RunsView runs;
  const Node* componentOfRun = nullptr;

  VXS_HOST_DEVICE bool holds(Int3 at) const { return runs.mask[at]; }
  VXS_HOST_DEVICE Node componentAt(Int3 at) const { return componentOfRun[runs.runAt(at)]; }

  /// Calls `visit(component, bits)` for each run that overlaps the bits `among` of `word`.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachRun(Int3 word, Word among, const Visit& visit) const {
    runs.forEachRun(word, among, [&](Node run, Word share) { visit(componentOfRun[run], share); });
  }
};

}  // namespace vxs::kernels
