#include "volume/primitives/pieces.hpp"

#include <fmt/core.h>

#include <limits>
#include <numeric>
#include <utility>

namespace vxs {
namespace {

using kernels::Count;
using kernels::List;
using kernels::Node;

/// Runs the two passes of `SumChunks`. Between them, the caller can read the total and allocate.
template <typename Terms>
class RunningSums {
 public:
  RunningSums(const Work& work, const Terms& terms, std::int64_t length)
      : work_(work),
        length_(length),
        chunkLength_(kGrain * ((length - 1) / (kGrain * kernels::kMostChunks) + 1)),
        totals_(work.engine, (length + chunkLength_ - 1) / chunkLength_) {
    pass(terms, false);
  }

  std::int64_t total() const {
    const std::vector<Node> totals = totals_.read();
    return std::accumulate(totals.begin(), totals.end(), std::int64_t{0});
  }
  void handTo(const Terms& terms) const { pass(terms, true); }

 private:
  static constexpr std::int64_t kGrain = 1024;

  void pass(const Terms& terms, bool second) const {
    work_.run({kernels::SumChunks<Terms>{terms, length_, chunkLength_, totals_.address(), second}},
              {1, static_cast<int>(totals_.count()), 1}, 10 * static_cast<double>(chunkLength_));
  }

  Work work_;
  std::int64_t length_;
  std::int64_t chunkLength_;
  Scratch<Node> totals_;
};

Scratch<Node> roomForForest(const Work& work, std::int64_t count) {
  constexpr std::int64_t kMost = std::numeric_limits<Node>::max();
  if (count > kMost)
    throw Error(fmt::format("the step would track {} parts, and the limit is {}; crop first", count,
                            kMost));
  return {work.engine, count};
}

}  // namespace

Scratch<Node> plantForest(const Work& work, std::int64_t count) {
  Scratch<Node> parents = roomForForest(work, count);
  work.run({kernels::PlantForest{{count}, {parents.address()}}}, List{count}.items(),
           Work::kVoxelCost);
  return parents;
}

Pieces::Pieces(const Work& work, Mask mask, Connectivity connectivity, const Voxels* labels)
    : work_(work),
      mask_(std::move(mask)),
      starts_(work.engine, mask_.size),
      earlier_(work.engine, mask_.words.size),
      parents_(work.engine, 0) {
  work.run({kernels::FindRuns{runs()}}, earlier_.size, Work::kWordCost, {nullptr, labels});
  const RunningSums starts(work, kernels::StartsOfRuns{runs(), {}}, voxelCount(earlier_.size));
  parents_ = roomForForest(work, starts.total());
  const kernels::Forest forest{parents_.address()};
  starts.handTo({runs(), forest});
  work.run({kernels::JoinRuns{runs(), forest, connectivity == Connectivity::Corners}},
           earlier_.size, Work::kWordCost, {nullptr, labels});
}

const Pieces::Numbering& Pieces::numbering() const {
  if (numbering_) return *numbering_;
  const List nodes{parents_.count()};
  const kernels::Forest forest{parents_.address()};
  const RunningSums roots(work_, kernels::Roots{forest}, nodes.length);
  const Scratch<Node> numbers(work_.engine, nodes.length);
  const std::int64_t count = roots.total();
  roots.handTo({forest, numbers.address()});
  work_.run({kernels::NumberRuns{nodes, forest, numbers.address()}}, nodes.items(),
            4 * Work::kVoxelCost);
  const Numbering& made = numbering_.emplace(Numbering{numbers, count});
  parents_ = Scratch<Node>(work_.engine, 0);
  return made;
}

bool Pieces::holds(Int3 voxel) const {
  const std::int64_t word = linearIndex(kernels::wordOf(voxel), mask_.words.size);
  return (mask_.words.memory.read(word, word + 1).front() >> voxel.x % kernels::kWordBits & 1U) !=
         0;
}

PieceCounts Pieces::voxelsIn(const Mask& counted) const {
  auto counts = PieceCounts::zeroed(work_.engine, count());
  work_.run({kernels::CountInPieces{view(), counted.view(), counts.address()}}, earlier_.size,
            Work::kWordCost);
  return counts;
}

PieceCounts Pieces::ownSizes() const {
  auto counts = PieceCounts::zeroed(work_.engine, count());
  work_.tally({kernels::CountInPieces{view(), mask_.view(), counts.address()}}, earlier_.size,
              Work::kWordCost);
  return counts;
}

template <typename Test>
Mask Pieces::runsThatPass(const Test& test) const {
  Mask out(work_.engine, mask_.size);
  work_.run({kernels::ChooseRuns<Test>{runs(), test, out.view()}}, earlier_.size, Work::kWordCost);
  return out;
}

Mask Pieces::withAtLeast(const PieceCounts& counts, Count least) const {
  return runsThatPass(kernels::CountsAtLeast{view().pieceOfRun, counts.address(), least});
}

Mask Pieces::touching(const Mask& other) const {
  if (numbering_) return withAtLeast(voxelsIn(other), 1);
  const kernels::Forest forest{parents_.address()};
  const auto marks = Scratch<std::uint8_t>::zeroed(work_.engine, parents_.count());
  work_.run({kernels::MarkRoots{runs(), forest, other.view(), marks.address()}}, earlier_.size,
            Work::kWordCost);
  return runsThatPass(kernels::HasMarkedRoot{forest, marks.address()});
}

std::vector<Node> Pieces::ofRunsInSlice(int z) const {
  const Scratch<Node>& pieceOfRun = numbering().pieceOfRun;
  const auto runsBefore = [&](int slice) -> std::int64_t {
    if (slice == mask_.size.z) return pieceOfRun.count();
    const std::int64_t word = linearIndex({0, 0, slice}, earlier_.size);
    return earlier_.memory.read(word, word + 1).front();
  };
  return pieceOfRun.read(runsBefore(z), runsBefore(z + 1));
}

Mask facesOf(const Work& work, Int3 size, int sparedAxis) {
  Mask faces(work.engine, size);
  const Slices whole{-work.firstSlice(), work.slab != nullptr ? work.slab->whole.size.z : size.z};
  work.run({kernels::SelectFaces{faces.view(), sparedAxis, whole}}, faces.words.size,
           Work::kVoxelCost);
  return faces;
}

Count sizeOfLargest(const Work& work, PieceCounts& sizes, std::int64_t count) {
  if (count >= sizes.count()) return 0;
  using kernels::CountSizes;
  Scratch<Count> bins(work.engine, CountSizes::kBins);
  CountSizes doubtful{
      {sizes.count()}, sizes.address(), 0, CountSizes::startOf(CountSizes::kBins), bins.address()};
  auto wanted = static_cast<Count>(count);  // how many to keep among the sizes in `doubtful`
  while (doubtful.end - doubtful.low > 1) {
    bins.clear();
    work.run({doubtful}, doubtful.pieces.items(), Work::kVoxelCost);
    const std::vector<Count> histogram = bins.read();
    int bin = CountSizes::kBins - 1;
    while (histogram[bin] < wanted) wanted -= histogram[bin--];
    doubtful.end = std::min(doubtful.end, doubtful.low + CountSizes::startOf(bin + 1));
    doubtful.low += CountSizes::startOf(bin);
    if (histogram[bin] == wanted) return doubtful.low;
  }
  const kernels::Ties ties{sizes.address(), doubtful.low, wanted};
  RunningSums(work, ties, sizes.count()).handTo(ties);
  return doubtful.low;
}

}  // namespace vxs
