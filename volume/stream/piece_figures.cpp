#include "volume/stream/piece_figures.hpp"

#include <queue>

#include "volume/primitives/needs.hpp"

namespace vxs {
namespace {

/// Returns how many components are measured at once. Each batch reads the labels again.
std::size_t batchFor(Int3 size) { return voxelCount(size) / 64 + 1; }

}  // namespace

void PieceFigures::Piece::add(const Piece& part) {
  vxs::add(sums, part.sums);
  order = std::min(order, part.order);
}

bool PieceFigures::Piece::operator<(const Piece& other) const {
  return std::tie(sums.label, other.sums.voxels, order) <
         std::tie(other.sums.label, sums.voxels, other.order);
}

Memory PieceFigures::needFor(Int3 size, bool hasSeams) {
  const std::size_t batch = batchFor(size) * sizeof(Piece);
  const std::int64_t area = voxelCount({size.x, size.y, 1});
  // Noise has at most one component per 7 voxels of a slice; only a checkerboard has more.
  const std::size_t seams = Seams::bytesFor(area / 2) + 3 * sizeof(Piece) * (area / 7);
  return {2 * batch + (hasSeams ? seams : 0), needs::mask(size) + needs::pieces(size) + batch};
}

void PieceFigures::add(const Work& work, const State& part) {
  batch_ = batchFor(part.grid.size);
  const Pieces pieces =
      Seams::piecesOf(work, labelledVoxels(work, part), connectivity_, part.labels.get());
  const Seams::Joints joints = seams_.join(pieces, work);
  std::vector<Piece> sets(joints.sets);
  for (std::size_t i = 0; i < open_.size(); ++i) sets[joints.setOfOpen[i]].add(open_[i]);
  std::size_t onSeam = 0;
  for (std::int64_t piece = 0; piece < pieces.count();) {
    const std::int64_t count = std::min(static_cast<std::int64_t>(batch_), pieces.count() - piece);
    for (const kernels::Sums& sums : gatherSums(work, part, piece, count, pieces.view())) {
      const Piece own{sums, nextOrder_++};
      const bool crosses = onSeam < joints.pieces.size() && joints.pieces[onSeam] == piece;
      crosses ? sets[joints.setOfPiece[onSeam++]].add(own) : finish(own);
      ++piece;
    }
  }
  for (const Piece& whole : std::span(sets).subspan(joints.open)) finish(whole);
  sets.resize(joints.open);
  open_ = std::move(sets);
}

void PieceFigures::finish(const Piece& piece) {
  finished_.reserve(batch_);
  if (finished_.size() == batch_) spill();
  finished_.push_back(piece);
}

void PieceFigures::spill() {
  std::sort(finished_.begin(), finished_.end());  // NOLINT(modernize-use-ranges): it has only <
  sorted_.push_back(file_.put(finished_));
  finished_.clear();
}

void PieceFigures::report(const State& whole, const FiguresConsumer& consume) {
  // K-way merge: each sorted run in the file keeps a few components in memory, in reverse order.
  std::vector<std::vector<Piece>> runs(sorted_.size() + 1);
  const std::size_t share = (batch_ / runs.size() + 1) * sizeof(Piece);
  std::ranges::sort(finished_, [](const Piece& a, const Piece& b) { return b < a; });
  runs.back() = std::move(finished_);
  const auto later = [&](std::size_t a, std::size_t b) { return runs[b].back() < runs[a].back(); };
  std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> heads(later);
  const auto offer = [&](std::size_t run) {
    if (runs[run].empty() && run < sorted_.size()) {
      SpillFile::Extent& rest = sorted_[run];
      const std::size_t bytes = std::min(share, rest.bytes);
      runs[run] = file_.get<Piece>({rest.offset, bytes});
      std::ranges::reverse(runs[run]);
      rest = {rest.offset + bytes, rest.bytes - bytes};
    }
    if (!runs[run].empty()) heads.push(run);
  };
  for (std::size_t run = 0; run < runs.size(); ++run) offer(run);
  while (!heads.empty()) {
    const std::size_t run = heads.top();
    heads.pop();
    consume(figuresOf(runs[run].back().sums, whole));
    runs[run].pop_back();
    offer(run);
  }
}

}  // namespace vxs
