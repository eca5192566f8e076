#include "volume/primitives/pieces.hpp"

#include <fmt/core.h>

#include <limits>
#include <numeric>
#include <utility>

namespace vxs {
namespace {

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

std::vector<kernels::Count> Pieces::voxelsIn(const Mask& counted) const {
  const auto counts = Scratch<kernels::Count>::zeroed(work_.engine, count_);
  work_.run({kernels::CountInPieces{view(), counted.view(), counts.address()}}, earlier_.size,
            Work::kWordCost);
  return counts.read();
}

std::vector<kernels::Count> Pieces::voxelsOnFaces(int sparedAxis) const {
  const Mask faces(work_.engine, mask_.size);
  work_.run({kernels::SelectFaces{faces.view(), sparedAxis}}, earlier_.size, Work::kVoxelCost);
  return voxelsIn(faces);
}

Mask Pieces::choose(const std::function<bool(std::size_t)>& isChosen) const {
  std::vector<Level> flags(count_);
  for (std::size_t piece = 0; piece < flags.size(); ++piece) flags[piece] = isChosen(piece) ? 1 : 0;
  const Scratch<Level> chosen(work_.engine, flags);
  Mask out(work_.engine, mask_.size);
  work_.run({kernels::ChoosePieces{view(), chosen.address(), out.view()}}, earlier_.size,
            Work::kWordCost);
  return out;
}

std::vector<std::size_t> largestFirst(const std::vector<kernels::Count>& sizes) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t piece) { return sizes[piece]; });
  return order;
}

}  // namespace vxs
