// Out-of-core connected components. The first pass sums the parts of each component that crosses a
// slab boundary, and logs the merges in a scratch file. Read backwards, the log gives each part the
// totals of its whole component. The second pass labels the same parts again.

#include "volume/stream/pieces.hpp"

#include <ranges>

#include "volume/primitives/needs.hpp"
#include "volume/stream/seams.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Node;

void add(WholePiece& piece, const WholePiece& part) {
  piece.voxels += part.voxels;
  piece.isMarked = piece.isMarked || part.isMarked;
  piece.order = std::min(piece.order, part.order);
}

/// The connected components of one slab, with their sizes and marks within that slab alone.
class Parts {
 public:
  Parts(const PieceWork& job, const State& slab, const Work& work, std::uint64_t firstOrder)
      : pieces(Seams::piecesOf(work, job.select(slab, work), job.connectivity)),
        firstOrder_(firstOrder) {
    if (const std::optional<Mask> marks = job.mark ? job.mark(slab, work) : std::nullopt) {
      const std::vector<Count> counts = pieces.voxelsIn(*marks).read();
      marked_.assign(counts.begin(), counts.end());
    }
    sizes = pieces.ownSizes().read();
  }

  WholePiece operator[](std::size_t piece) const {
    WholePiece part{.isMarked = !marked_.empty() && marked_[piece], .order = firstOrder_ + piece};
    part.voxels = sizes[piece] & INT64_MAX;
    return part;
  }

  Pieces pieces;
  std::vector<Count> sizes;

 private:
  std::uint64_t firstOrder_;
  std::vector<bool> marked_;
};

class PieceLedger {
 public:
  PieceLedger(const PieceWork& job, ScratchFolder& scratch) : job_(job), file_(scratch) {}

  void enter(const State& slab, const Work& work) {
    const Parts parts(job_, slab, work, nextOrder_);
    const Seams::Joints joints = seams_.join(parts.pieces, work);
    std::vector<WholePiece> sets(joints.sets);
    for (std::size_t i = 0; i < open_.size(); ++i) add(sets[joints.setOfOpen[i]], open_[i]);
    for (std::size_t piece = 0, onSeam = 0; piece < parts.sizes.size(); ++piece) {
      if (onSeam < joints.pieces.size() && joints.pieces[onSeam] == piece) {
        add(sets[joints.setOfPiece[onSeam++]], parts[piece]);
      } else if (job_.count) {
        job_.count(parts[piece]);
      }
    }
    if (job_.count) std::ranges::for_each(std::span(sets).subspan(joints.open), job_.count);
    pages_.push_back({nextOrder_, file_.put(joints.pieces), file_.put(joints.setOfPiece),
                      file_.put(joints.setOfOpen), file_.put(sets)});
    nextOrder_ += parts.sizes.size();
    sets.resize(joints.open);
    open_ = std::move(sets);
  }

  /// Walks the slabs backwards, and gives each set that a slab left open its final totals.
  void close() {
    seams_ = {};
    std::vector<WholePiece> whole = std::move(open_);
    for (const Page& page : std::views::reverse(pages_)) {
      file_.write(page.sets.offset, std::as_bytes(std::span(whole)));
      const auto sets = file_.get<WholePiece>(page.sets);
      whole.clear();
      for (const Node set : file_.get<Node>(page.setOfOpen)) whole.push_back(sets[set]);
    }
  }

  State apply(const State& slab, const Work& work) {
    const Page& page = pages_.at(applied_++);
    Parts parts(job_, slab, work, page.firstOrder);
    const auto onSeams = file_.get<Node>(page.pieces);
    const auto setOfPiece = file_.get<Node>(page.setOfPiece);
    const auto sets = file_.get<WholePiece>(page.sets);
    std::vector<Count>& fates = parts.sizes;
    for (std::size_t piece = 0, onSeam = 0; piece < fates.size(); ++piece) {
      const bool crosses = onSeam < onSeams.size() && onSeams[onSeam] == piece;
      fates[piece] = job_.fate(crosses ? sets[setOfPiece[onSeam++]] : parts[piece]);
    }
    return job_.apply(slab, work, parts.pieces, fates);
  }

 private:
  struct Page {
    std::uint64_t firstOrder = 0;
    SpillFile::Extent pieces;
    SpillFile::Extent setOfPiece;
    SpillFile::Extent setOfOpen;
    SpillFile::Extent sets;
  };

  const PieceWork& job_;
  SpillFile file_;
  Seams seams_;
  std::vector<WholePiece> open_;
  std::vector<Page> pages_;
  std::uint64_t nextOrder_ = 0;
  std::size_t applied_ = 0;
};

}  // namespace

void streamPieces(Streamer& streamer, const Step& step, const PieceWork& job) {
  streamer.settle();
  const Engine& engine = streamer.shared().engine;
  const auto need = [&, depth = streamer.state().grid.size.z](Int3 size) {
    const std::int64_t runsInSlice = voxelCount({ceilDiv(size.x, 2), size.y, 1});
    const std::size_t seams = Seams::bytesFor(runsInSlice) + 3 * sizeof(WholePiece) * runsInSlice;
    const std::size_t forLocks = engine.bytesFor(size);
    return Memory{(sizeof(Count) + 1) * runsInSlice * size.z + (size.z < depth ? seams : 0),
                  needs::pieces(size) + 4 * needs::mask(size) + forLocks};
  };
  PieceLedger ledger(job, streamer.shared().scratch);
  Streamer::Pass second{.purpose = step.quoted(),
                        .overlap = 1,
                        .readsValues = job.readsValues,
                        .writesLabels = true,
                        .need = need};
  second.slices = streamer.slicesFor(second);
  second.visit = [&](const State& slab, const Work& work) {
    State next = ledger.apply(slab, work);
    step.keepLocked(slab, next, work);
    return next;
  };
  Streamer::Pass first = second;
  first.purpose = "the connected components for " + second.purpose;
  first.writesLabels = false;
  first.visit = [&](const State& slab, const Work& work) {
    ledger.enter(slab, work);
    return slab;
  };

  streamer.run(first);
  ledger.close();
  if (job.counted && !streamer.shared().isRehearsal) job.counted();
  streamer.run(second);
}

}  // namespace vxs
