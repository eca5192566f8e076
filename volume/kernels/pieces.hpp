#pragma once

#include "volume/kernels/masks.hpp"

// Connected pieces, by union-find on runs: voxels that follow each other along x.
namespace vxs::kernels {

using Node = std::uint32_t;

/// Disjoint sets that many items may join at once. A set's root is its least node.
struct Forest {
  Node* parents = nullptr;

  /// While others join, it may be a root that has since been joined to another.
  VXS_HOST_DEVICE Node root(Node node) const {
    for (Node parent = loadRecent(parents[node]); parent != node;
         parent = loadRecent(parents[node])) {
      // Any ancestor will do as a parent, so a stale write harms nothing.
      const Node above = loadRecent(parents[parent]);
      if (above != parent) storeShared(parents[node], above);
      node = above;
    }
    return node;
  }

  VXS_HOST_DEVICE void join(Node a, Node b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Node later = std::max(a, b);
      b = std::min(a, b);
      if (replaceShared(parents[later], later, b)) return;
      a = loadShared(parents[later]);
    }
  }
};

struct PlantForest {
  List nodes;
  Forest forest;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (const auto node = List::indexOf(item); node < nodes.length)
      forest.parents[node] = static_cast<Node>(node);
  }
};

/// Running sums, in two passes over chunks. The first finds each chunk's total. The second, given
/// what comes before each chunk, replaces each number by the sum of those before it.
struct SumChunks {
  static constexpr int kChunk = 1024;

  List chunks;
  Node* numbers = nullptr;
  std::int64_t length = 0;
  Node* totals = nullptr;
  bool second = false;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t chunk = List::indexOf(item);
    if (chunk >= chunks.length) return;
    Node sum = second ? totals[chunk] : 0;
    for (std::int64_t i = chunk * kChunk; i < length && i < (chunk + 1) * kChunk; ++i) {
      const Node own = numbers[i];
      if (second) numbers[i] = sum;
      sum += own;
    }
    totals[chunk] = sum;
  }
};

struct RunsView {
  MaskView mask;
  MaskView starts;
  FieldView<Node> earlier;  ///< For each word, the runs that start before it.

  /// Of a voxel in the mask.
  VXS_HOST_DEVICE Node runAt(Int3 at) const {
    return earlier[wordOf(at)] + countBits(starts.words[wordOf(at)] & bitsUpTo(at.x % kWordBits)) -
           1;
  }
};

/// Finds the starts, and counts them into `earlier`. If labels are bound, a run also ends where the
/// label changes. An item is a word.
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
    runs.earlier[at] = countBits(starts);
  }
};

/// Joins runs to those that they touch in earlier rows, if their labels are equal. Joining is dear,
/// so without labels it passes over runs that other joins will connect anyway. An item is a word.
struct JoinRuns {
  RunsView runs;
  Forest forest;
  bool diagonals = false;

  /// Joins the voxels `among` a word's to those at `offset`, but for stretches with a `bridged`
  /// one.
  VXS_HOST_DEVICE void join(Int3 at, Word among, Int3 offset, Word bridged,
                            const Volumes& v) const {
    if (among == 0) return;
    const Int3 row = at + Int3{0, offset.y, offset.z};
    const Word overlap = among & runs.mask.shifted(row, offset.x);
    if (overlap == 0) return;
    // Two runs first meet where one of them starts.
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
    // A neighbour by a face that lies towards a diagonal one connects the two.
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

/// Notes each node's root, and flags the roots with 1.
struct FindRoots {
  List nodes;
  Forest forest;
  Node* roots = nullptr;
  Node* flags = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t node = List::indexOf(item);
    if (node >= nodes.length) return;
    roots[node] = forest.root(static_cast<Node>(node));
    flags[node] = roots[node] == node ? 1 : 0;
  }
};

/// Replaces each root by its number.
struct NumberRoots {
  List nodes;
  Node* roots = nullptr;
  const Node* numbers = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (const auto node = List::indexOf(item); node < nodes.length)
      roots[node] = numbers[roots[node]];
  }
};

/// Pieces are numbered from 0, in the order of their first voxels.
struct PiecesView {
  RunsView runs;
  const Node* pieceOfRun = nullptr;

  VXS_HOST_DEVICE bool holds(Int3 at) const { return runs.mask[at]; }
  VXS_HOST_DEVICE Node pieceAt(Int3 at) const { return pieceOfRun[runs.runAt(at)]; }

  /// Calls `visit` with the piece and the bits of each run's share of some bits of a word.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachRun(Int3 word, Word among, const Visit& visit) const {
    for (Word rest = runs.mask.words[word] & among; rest != 0;) {
      const int first = lowestBit(rest);
      const Word laterStarts = runs.starts.words[word] & ~bitsUpTo(first);
      const Word run = laterStarts != 0 ? rest & bitsUpTo(lowestBit(laterStarts) - 1) : rest;
      visit(pieceAt(voxelOf(word, first)), run);
      rest &= ~run;
    }
  }
};

/// Counts each piece's voxels that lie in `counted`. An item is a word.
struct CountInPieces {
  PiecesView pieces;
  MaskView counted;
  Count* counts = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    pieces.forEachRun(at, counted.words[at],
                      [&](Node piece, Word run) { tallyShared(counts[piece], countBits(run)); });
  }
};

/// Makes a mask of the pieces whose counts are at least `least`. An item is a word.
struct ChoosePieces {
  PiecesView pieces;
  const Count* counts = nullptr;
  Count least = 1;
  MaskView out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    Word bits = 0;
    pieces.forEachRun(at, ~Word{0},
                      [&](Node piece, Word run) { bits |= counts[piece] >= least ? run : 0; });
    out.words[at] = bits;
  }
};

/// A histogram of one digit of the sizes whose higher digits are `higher`.
struct CountDigits {
  static constexpr int kBits = 10;

  List pieces;
  const Count* sizes = nullptr;
  Count higher = 0;
  int shift = 0;
  Count* bins = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t piece = List::indexOf(item);
    if (piece < pieces.length && sizes[piece] >> (shift + kBits) == higher)
      tallyShared(bins[(sizes[piece] >> shift) - (higher << kBits)], 1);
  }
};

/// Two passes over the pieces of one size. The first flags them in `places`. The second, given the
/// running sums of those flags, takes the size from all but the first `kept`.
struct BreakTie {
  List pieces;
  Count* sizes = nullptr;
  Count size = 0;
  Node* places = nullptr;
  Count kept = 0;
  bool second = false;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t piece = List::indexOf(item);
    if (piece >= pieces.length) return;
    if (!second) places[piece] = sizes[piece] == size ? 1 : 0;
    if (second && sizes[piece] == size && places[piece] >= kept) sizes[piece] = 0;
  }
};

/// Gives each piece its label, and leaves other voxels theirs. An item is a voxel.
struct LabelPieces {
  PiecesView pieces;
  const Level* labels = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, pieces.holds(at) ? labels[pieces.pieceAt(at)] : v.labels[at]);
  }
};

/// Makes a mask of the volume's faces. An item is a word.
struct SelectFaces {
  MaskView out;
  int sparedAxis = -1;  ///< The two faces across this axis do not count.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    Word bits = 0;
    if (sparedAxis != 0 && at.x == 0) bits |= 1U;
    if (sparedAxis != 0 && at.x == out.words.size.x - 1) bits |= 1U << (widthOf(at, out.size) - 1);
    for (int axis = 1; axis < 3; ++axis) {
      if (axis != sparedAxis && (at[axis] == 0 || at[axis] == out.size[axis] - 1)) bits = ~Word{0};
    }
    out.write(at, bits);
  }
};

}  // namespace vxs::kernels
