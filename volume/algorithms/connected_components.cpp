#include "volume/algorithms/connected_components.hpp"

#include <fmt/core.h>

#include <limits>
#include <numeric>
#include <utility>
#include "volume/algorithms/prefix_sum.hpp"
#include "volume/compute/kernels/connected_components.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::List;
using kernels::Node;

Scratch<Node> allocateUnionFind(const ExecutionContext& context, std::int64_t count) {
  constexpr std::int64_t kMost = std::numeric_limits<Node>::max();
  if (count > kMost)
    throw Error(fmt::format("the step would track {} parts, and the limit is {}; crop first", count,
                            kMost));
  return {context.engine, count};
}

}  // namespace

Scratch<Node> makeUnionFind(const ExecutionContext& context, std::int64_t count) {
  Scratch<Node> parents = allocateUnionFind(context, count);
  context.run(kernels::InitUnionFind{{count}, {parents.address()}}, List{count}.items(),
              ExecutionContext::kVoxelCost);
  return parents;
}

ConnectedComponents::ConnectedComponents(const ExecutionContext& context, Mask mask,
                                         Connectivity connectivity, const Voxels* labels)
    : context_(context),
      mask_(std::move(mask)),
      starts_(context.engine, mask_.size),
      earlier_(context.engine, mask_.words.size),
      parents_(context.engine, 0) {
  context.run(kernels::FindRuns{runs()}, earlier_.size, ExecutionContext::kWordCost,
              {nullptr, labels});
  const PrefixSum starts(context, kernels::RunStartTerms{runs(), {}}, voxelCount(earlier_.size));
  parents_ = allocateUnionFind(context, starts.total());
  const kernels::UnionFind forest{parents_.address()};
  starts.distributeTo({runs(), forest});
  context.run(kernels::JoinRuns{runs(), forest, connectivity == Connectivity::Corners},
              earlier_.size, ExecutionContext::kWordCost, {nullptr, labels});
}

const ConnectedComponents::Numbering& ConnectedComponents::numbering() const {
  if (numbering_) return *numbering_;
  const List nodes{parents_.count()};
  const kernels::UnionFind forest{parents_.address()};
  const PrefixSum roots(context_, kernels::RootTerms{forest}, nodes.length);
  const Scratch<Node> numbers(context_.engine, nodes.length);
  const std::int64_t count = roots.total();
  roots.distributeTo({forest, numbers.address()});
  context_.run(kernels::NumberRuns{nodes, forest, numbers.address()}, nodes.items(),
               4 * ExecutionContext::kVoxelCost);
  const Numbering& made = numbering_.emplace(Numbering{numbers, count});
  parents_ = Scratch<Node>(context_.engine, 0);
  return made;
}

bool ConnectedComponents::holds(Int3 voxel) const {
  const std::int64_t word = linearIndex(kernels::wordOf(voxel), mask_.words.size);
  return (mask_.words.memory.read(word, word + 1).front() >> voxel.x % kernels::kWordBits & 1U) !=
         0;
}

ComponentCounts ConnectedComponents::voxelsIn(const Mask& counted) const {
  auto counts = ComponentCounts::zeroed(context_.engine, count());
  context_.run(kernels::CountComponentVoxels{view(), counted.view(), counts.address()},
               earlier_.size, ExecutionContext::kWordCost);
  return counts;
}

ComponentCounts ConnectedComponents::ownSizes() const {
  auto counts = ComponentCounts::zeroed(context_.engine, count());
  context_.runReduction(kernels::CountComponentVoxels{view(), mask_.view(), counts.address()},
                        earlier_.size, ExecutionContext::kWordCost);
  return counts;
}

template <typename Test>
Mask ConnectedComponents::runsThatPass(const Test& test) const {
  Mask out(context_.engine, mask_.size);
  context_.run(kernels::ChooseRuns<Test>{runs(), test, out.view()}, earlier_.size,
               ExecutionContext::kWordCost);
  return out;
}

Mask ConnectedComponents::withAtLeast(const ComponentCounts& counts, Count least) const {
  return runsThatPass(kernels::CountsAtLeast{view().componentOfRun, counts.address(), least});
}

Mask ConnectedComponents::touching(const Mask& other) const {
  if (numbering_) return withAtLeast(voxelsIn(other), 1);
  const kernels::UnionFind forest{parents_.address()};
  const auto marks = Scratch<std::uint8_t>::zeroed(context_.engine, parents_.count());
  context_.run(kernels::MarkRoots{runs(), forest, other.view(), marks.address()}, earlier_.size,
               ExecutionContext::kWordCost);
  return runsThatPass(kernels::HasMarkedRoot{forest, marks.address()});
}

std::vector<Node> ConnectedComponents::ofRunsInSlice(int z) const {
  const Scratch<Node>& componentOfRun = numbering().componentOfRun;
  const auto runsBefore = [&](int slice) -> std::int64_t {
    if (slice == mask_.size.z) return componentOfRun.count();
    const std::int64_t word = linearIndex({0, 0, slice}, earlier_.size);
    return earlier_.memory.read(word, word + 1).front();
  };
  return componentOfRun.read(runsBefore(z), runsBefore(z + 1));
}

Mask borderMask(const ExecutionContext& context, Int3 size, int excludedAxis) {
  Mask faces(context.engine, size);
  const Slices whole{-context.firstSlice(),
                     context.slab != nullptr ? context.slab->whole.size.z : size.z};
  context.run(kernels::SelectBorder{faces.view(), excludedAxis, whole}, faces.words.size,
              ExecutionContext::kVoxelCost);
  return faces;
}

Count sizeOfLargest(const ExecutionContext& context, ComponentCounts& sizes, std::int64_t count) {
  if (count >= sizes.count()) return 0;
  using kernels::CountSizes;
  Scratch<Count> bins(context.engine, CountSizes::kBins);
  CountSizes undecided{
      {sizes.count()}, sizes.address(), 0, CountSizes::startOf(CountSizes::kBins), bins.address()};
  auto wanted = static_cast<Count>(count);  // how many to keep among the sizes in `undecided`
  while (undecided.end - undecided.low > 1) {
    bins.clear();
    context.run(undecided, undecided.components.items(), ExecutionContext::kVoxelCost);
    const std::vector<Count> histogram = bins.read();
    int bin = CountSizes::kBins - 1;
    while (histogram[bin] < wanted) wanted -= histogram[bin--];
    undecided.end = std::min(undecided.end, undecided.low + CountSizes::startOf(bin + 1));
    undecided.low += CountSizes::startOf(bin);
    if (histogram[bin] == wanted) return undecided.low;
  }
  const kernels::TieBreakTerms ties{sizes.address(), undecided.low, wanted};
  PrefixSum(context, ties, sizes.count()).distributeTo(ties);
  return undecided.low;
}

}  // namespace vxs
