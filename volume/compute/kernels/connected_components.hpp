#pragma once

#include "volume/compute/kernels/union_find.hpp"

// Connected-component labelling by union-find on runs, which are consecutive voxels along x.
namespace vxs::kernels {

struct InitUnionFind {
  List nodes;
  UnionFind forest;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (const auto node = List::indexOf(item); node < nodes.length)
      forest.parents[node] = static_cast<Node>(node);
  }
};

/// An exclusive prefix sum of `terms`, in two passes that each run once per chunk (along y). The
/// first finds each chunk's total. The second calls `terms.take` with the sum before each term.
template <typename Terms>
struct PrefixSumChunks {
  Terms terms;
  std::int64_t length = 0;
  std::int64_t chunkLength = 0;
  Node* totals = nullptr;
  bool second = false;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    Node sum = 0;
    for (int earlier = 0; second && earlier < item.y; ++earlier) sum += totals[earlier];
    const std::int64_t end = std::min(length, (item.y + 1) * chunkLength);
    for (std::int64_t index = item.y * chunkLength; index < end; ++index) {
      const Node own = terms[index];
      if (second) terms.take(index, own, sum);
      sum += own;
    }
    if (!second) totals[item.y] = sum;
  }
};

/// The number of chunks is small enough that each chunk can add up the totals before it.
inline constexpr int kMaxChunks = 1024;

/// Prefix-sum terms that are stored in a list, which receives the sums.
struct CountTerms {
  Node* counts = nullptr;

  VXS_HOST_DEVICE Node operator[](std::int64_t index) const { return counts[index]; }
  VXS_HOST_DEVICE void take(std::int64_t index, Node /*own*/, Node before) const {
    counts[index] = before;
  }
};

/// Marks the first voxel of each run. If a labels volume is given, a run also ends where the label
/// changes. Runs once per mask word.
struct FindRuns {
  RunsView runs;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Word own = runs.mask.words[at];
    Word starts = own & ~runs.mask.shifted(at, -1);
    for (Word rest = v.labels.size.x > 0 ? own & ~starts : 0; rest != 0; rest &= rest - 1) {
      const Int3 voxel = voxelOf(at, lowestBit(rest));
      if (v.labels[voxel] != v.labels[voxel - Int3{1, 0, 0}]) starts |= 1U << lowestBit(rest);
    }
    runs.starts.words[at] = starts;
  }
};

/// Prefix-sum terms that count the runs before each word, and make each run a union-find set.
struct RunStartTerms {
  RunsView runs;
  UnionFind forest;

  VXS_HOST_DEVICE Node operator[](std::int64_t word) const {
    return countBits(runs.starts.words.elements[word]);
  }
  VXS_HOST_DEVICE void take(std::int64_t word, Node own, Node before) const {
    runs.earlier.elements[word] = before;
    for (Node run = before; run < before + own; ++run) forest.parents[run] = run;
  }
};

/// Unites each run with the runs of equal label that it touches in earlier rows. A union is costly,
/// so without labels it skips runs that other unions connect anyway. Runs once per mask word.
struct JoinRuns {
  RunsView runs;
  UnionFind forest;
  bool diagonals = false;

  /// Unites the voxels `among` in word `at` with their neighbours at `offset`. Skips an overlap
  /// that contains a `bridged` bit, because other unions connect those runs.
  VXS_HOST_DEVICE void join(Int3 at, Word among, Int3 offset, Word bridged,
                            const Volumes& v) const {
    if (among == 0) return;
    const Int3 row = at + Int3{0, offset.y, offset.z};
    const Word overlap = among & runs.mask.shifted(row, offset.x);
    if (overlap == 0) return;
    // The overlap of two runs always begins at the start of one of them.
    for (Word meetings = overlap & (runs.starts.words[at] | runs.starts.shifted(row, offset.x));
         meetings != 0; meetings &= meetings - 1) {
      const int bit = lowestBit(meetings);
      const Word stretch = overlap & ~(overlap + (1U << bit));
      const Int3 voxel = voxelOf(at, bit);
      if ((stretch & bridged) == 0 && v.labels[voxel] == v.labels[voxel + offset])
        forest.join(runs.runAt(voxel), runs.runAt(voxel + offset));
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Word own = runs.mask.words[at];
    if (own == 0) return;
    const auto bridge = [&](Int3 offset) {
      return v.labels.size.x > 0 ? 0
                                 : runs.mask.shifted(at + Int3{0, offset.y, offset.z}, offset.x);
    };
    const Word above = bridge({0, -1, 0});
    join(at, own, {0, -1, 0}, 0, v);
    join(at, own, {0, 0, -1}, above & bridge({0, -1, -1}), v);
    if (!diagonals) return;
    // Skip a diagonal neighbour if a face neighbour in its direction already connects the two.
    const Triple<Word> alongX{bridge({-1, 0, 0}), 0, bridge({1, 0, 0})};
    const Triple<Word> alongY{above, 0, bridge({0, 1, 0})};
    const Word behind = bridge({0, 0, -1});
    constexpr int kInEarlierRows = 12;
    VXS_UNROLL
    for (int number = 0; number < kInEarlierRows; ++number) {
      const Int3 offset = neighbourOffset(number);
      if (offset.x * offset.x + offset.y * offset.y + offset.z * offset.z == 1) continue;
      join(at, own & ~(alongX[offset.x + 1] | alongY[offset.y + 1] | (offset.z != 0 ? behind : 0)),
           offset, 0, v);
    }
  }
};

/// Prefix-sum terms that number the union-find roots consecutively.
struct RootTerms {
  UnionFind forest;
  Node* numbers = nullptr;

  VXS_HOST_DEVICE Node operator[](std::int64_t node) const {
    return forest.parents[node] == node ? 1 : 0;
  }
  VXS_HOST_DEVICE void take(std::int64_t node, Node own, Node before) const {
    if (own != 0) numbers[node] = before;
  }
};

/// Copies each root's component number to the other nodes of its set.
struct NumberRuns {
  List nodes;
  UnionFind forest;
  Node* numbers = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t node = List::indexOf(item);
    if (node >= nodes.length) return;
    if (const Node root = forest.root(static_cast<Node>(node)); root != node)
      numbers[node] = numbers[root];
  }
};

/// Marks the union-find root of each run that overlaps the mask `other`. Runs once per mask word.
struct MarkRoots {
  RunsView runs;
  UnionFind forest;
  MaskView other;
  std::uint8_t* marks = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    runs.forEachRun(at, other.words[at], [&](Node run, Word /*share*/) {
      std::uint8_t& mark = marks[forest.root(run)];
      if (atomicLoad(mark) == 0) atomicStore<std::uint8_t>(mark, 1);
    });
  }
};

/// Counts the voxels of each component that lie in `counted`. Runs once per mask word.
struct CountComponentVoxels {
  ComponentsView components;
  MaskView counted;
  Count* counts = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    components.forEachRun(at, counted.words[at], [&](Node component, Word run) {
      atomicFetchAdd(counts[component], countBits(run));
    });
  }
};

/// Makes a mask of the runs that pass `test`. Runs once per mask word.
template <typename Test>
struct ChooseRuns {
  RunsView runs;
  Test test;
  MaskView out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    Word bits = 0;
    runs.forEachRun(at, ~Word{0}, [&](Node run, Word share) { bits |= test(run) ? share : 0; });
    out.words[at] = bits;
  }
};

struct HasMarkedRoot {
  UnionFind forest;
  const std::uint8_t* marks = nullptr;

  VXS_HOST_DEVICE bool operator()(Node run) const { return marks[forest.root(run)] != 0; }
};

struct CountsAtLeast {
  const Node* componentOfRun = nullptr;
  const Count* counts = nullptr;
  Count least = 1;

  VXS_HOST_DEVICE bool operator()(Node run) const { return counts[componentOfRun[run]] >= least; }
};

/// A histogram of the component sizes in [`low`, `end`). Bins widen logarithmically with their
/// distance from `low`, so one pass tells most large sizes apart.
struct CountSizes {
  static constexpr int kBinsForADoubling = 64;
  static constexpr int kBins = 35 * kBinsForADoubling;  ///< Enough for sizes up to 2^40.

  List components;
  const Count* sizes = nullptr;
  Count low = 0;
  Count end = 0;
  Count* bins = nullptr;

  /// The lower edge of `bin`, as an offset from `low`.
  static constexpr Count startOf(int bin) {
    if (bin < kBinsForADoubling) return bin;
    return static_cast<Count>(kBinsForADoubling + bin % kBinsForADoubling)
           << (bin / kBinsForADoubling - 1);
  }
  VXS_HOST_DEVICE bool holds(Count size) const { return size >= low && size < end; }
  VXS_HOST_DEVICE int binOf(Count size) const {
    Count distance = size - low;
    int halvings = 0;
    for (; distance >= 2 * kBinsForADoubling; distance /= 2) ++halvings;
    return halvings * kBinsForADoubling + static_cast<int>(distance);
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t component = List::indexOf(item);
    if (component < components.length && holds(sizes[component]))
      atomicFetchAdd(bins[binOf(sizes[component])], 1);
  }
};

/// Prefix-sum terms that zero the size of all but the first `kept` components of a given `size`.
struct TieBreakTerms {
  Count* sizes = nullptr;
  Count size = 0;
  Count kept = 0;

  VXS_HOST_DEVICE Node operator[](std::int64_t component) const {
    return sizes[component] == size ? 1 : 0;
  }
  VXS_HOST_DEVICE void take(std::int64_t component, Node own, Node before) const {
    if (own != 0 && before >= kept) sizes[component] = 0;
  }
};

/// Writes each component's label. Other voxels keep their old label. Runs once per voxel.
struct LabelComponents {
  ComponentsView components;
  const Level* labels = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, components.holds(at) ? labels[components.componentAt(at)] : v.labels[at]);
  }
};

/// Makes a mask of the voxels on the volume's border. Runs once per mask word.
struct SelectBorder {
  MaskView out;
  int excludedAxis = -1;  ///< The two faces perpendicular to this axis are left out.
  Slices whole;           ///< The whole volume's slices, relative to the mask (perhaps a slab).

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    Word bits = 0;
    if (excludedAxis != 0 && at.x == 0) bits |= 1U;
    if (excludedAxis != 0 && at.x == out.words.size.x - 1)
      bits |= 1U << (widthOf(at, out.size) - 1);
    if (excludedAxis != 1 && (at.y == 0 || at.y == out.size.y - 1)) bits = ~Word{0};
    if (excludedAxis != 2 && (at.z == whole.first || at.z == whole.first + whole.count - 1))
      bits = ~Word{0};
    out.write(at, bits);
  }
};

}  // namespace vxs::kernels
