#include "volume/primitives/pieces.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

namespace vxs {
namespace {

using kernels::Count;
using kernels::List;
using kernels::Node;

/// Replaces each number by the sum of those before it, and returns the sum of all.
std::int64_t sumUp(const Work& work, const Scratch<Node>& numbers) {
  constexpr int kChunk = kernels::SumChunks::kChunk;
  const List chunks{(numbers.count() + kChunk - 1) / kChunk};
  const auto pass = [&](const Scratch<Node>& totals, bool second) {
    work.run(
        {kernels::SumChunks{chunks, numbers.address(), numbers.count(), totals.address(), second}},
        chunks.items(), 10 * kChunk);
  };
  const Scratch<Node> totals(work.engine, chunks.length);
  pass(totals, false);
  std::vector<Node> before = totals.read();
  std::int64_t sum = 0;
  for (Node& total : before) sum += std::exchange(total, static_cast<Node>(sum));
  pass(Scratch<Node>(work.engine, before), true);
  return sum;
}

}  // namespace

Scratch<Node> plantForest(const Work& work, std::int64_t count) {
  constexpr std::int64_t kMost = std::numeric_limits<Node>::max();
  if (count > kMost)
    throw Error(fmt::format("the step would track {} parts, and the limit is {}; crop first", count,
                            kMost));
  Scratch<Node> parents(work.engine, count);
  work.run({kernels::PlantForest{{count}, {parents.address()}}}, List{count}.items(),
           Work::kVoxelCost);
  return parents;
}

Pieces::Pieces(const Work& work, Mask mask, Connectivity connectivity, const Voxels* labels)
    : work_(work),
      mask_(std::move(mask)),
      starts_(work.engine, mask_.size),
      earlier_(work.engine, mask_.words.size),
      pieceOfRun_(work.engine, 0) {
  work.run({kernels::FindRuns{runs()}}, earlier_.size, Work::kWordCost, {nullptr, labels});
  const List nodes{sumUp(work, earlier_.memory)};
  const Scratch<Node> parents = plantForest(work, nodes.length);
  const kernels::Forest forest{parents.address()};
  work.run({kernels::JoinRuns{runs(), forest, connectivity == Connectivity::Corners}},
           earlier_.size, Work::kWordCost, {nullptr, labels});

  pieceOfRun_ = Scratch<Node>(work.engine, nodes.length);
  const Scratch<Node> numbers(work.engine, nodes.length);
  work.run({kernels::FindRoots{nodes, forest, pieceOfRun_.address(), numbers.address()}},
           nodes.items(), 4 * Work::kVoxelCost);
  count_ = sumUp(work, numbers);
  work.run({kernels::NumberRoots{nodes, pieceOfRun_.address(), numbers.address()}}, nodes.items(),
           Work::kVoxelCost);
}

PieceCounts Pieces::voxelsIn(const Mask& counted) const {
  auto counts = PieceCounts::zeroed(work_.engine, count_);
  work_.run({kernels::CountInPieces{view(), counted.view(), counts.address()}}, earlier_.size,
            Work::kWordCost);
  return counts;
}

Mask Pieces::withAtLeast(const PieceCounts& counts, Count least) const {
  Mask out(work_.engine, mask_.size);
  work_.run({kernels::ChoosePieces{view(), counts.address(), least, out.view()}}, earlier_.size,
            Work::kWordCost);
  return out;
}

Mask Pieces::onFaces(int sparedAxis) const {
  const Mask faces(work_.engine, mask_.size);
  work_.run({kernels::SelectFaces{faces.view(), sparedAxis}}, earlier_.size, Work::kVoxelCost);
  return touching(faces);
}

Count sizeOfLargest(const Work& work, PieceCounts& sizes, std::int64_t count) {
  if (count >= sizes.count()) return 0;
  constexpr int kBits = kernels::CountDigits::kBits;
  constexpr int kDigits = 4;  // a size is under 2^40
  const List pieces{sizes.count()};
  Scratch<Count> bins(work.engine, 1 << kBits);
  Count size = 0;
  auto wanted = static_cast<Count>(count);  // of those whose digits so far are equal
  for (int shift = (kDigits - 1) * kBits; shift >= 0; shift -= kBits) {
    bins.clear();
    work.run({kernels::CountDigits{pieces, sizes.address(), size, shift, bins.address()}},
             pieces.items(), Work::kVoxelCost);
    const std::vector<Count> histogram = bins.read();
    std::size_t digit = histogram.size() - 1;
    while (histogram[digit] < wanted) wanted -= histogram[digit--];
    size = size << kBits | digit;
    if (histogram[digit] == wanted) return size << shift;
  }
  const Scratch<Node> places(work.engine, pieces.length);
  const auto pass = [&](bool second) {
    work.run({kernels::BreakTie{pieces, sizes.address(), size, places.address(), wanted, second}},
             pieces.items(), Work::kVoxelCost);
  };
  pass(false);
  sumUp(work, places);
  pass(true);
  return size;
}

}  // namespace vxs
