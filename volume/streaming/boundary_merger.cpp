#include "volume/streaming/boundary_merger.hpp"

#include <numeric>

namespace vxs {

ConnectedComponents BoundaryMerger::componentsOf(const ExecutionContext& context, Mask mask,
                                                 Connectivity connectivity, const Voxels* labels) {
  const Box own = context.own(mask.words.size);
  const auto clear = [&](int first, int end) {
    if (first >= end) return;
    const Int3 words = mask.words.size;
    context.engine.clearScratch(
        mask.words.memory.address() + linearIndex({0, 0, first}, words),
        voxelCount({words.x, words.y, end - first}) * sizeof(kernels::Word));
  };
  clear(0, own.origin.z);
  clear(own.end().z + 1, mask.size.z);
  return {context, std::move(mask), connectivity, labels};
}

BoundaryMerger::BoundaryMerges BoundaryMerger::join(const ConnectedComponents& components,
                                                    const ExecutionContext& context) {
  if (context.slab == nullptr) return {};
  const Slices own = context.slab->ownWithin();
  std::vector<Node> entering;
  std::vector<Node> leaving;
  if (context.slab->own.first > 0) entering = components.ofRunsInSlice(own.first);
  if (context.slab->own.end() < context.slab->whole.size.z)
    leaving = components.ofRunsInSlice(own.end());
  if (entering.size() != setOfRun_.size()) throw std::logic_error("two slabs differ on their seam");

  BoundaryMerges merges;
  std::vector<Node>& onSeams = merges.components;
  onSeams.reserve(entering.size() + leaving.size());
  for (const auto* runs : {&entering, &leaving})
    std::ranges::unique_copy(*runs, std::back_inserter(onSeams));
  std::ranges::sort(onSeams);
  onSeams.erase(std::ranges::unique(onSeams).begin(), onSeams.end());
  const auto nodeOf = [&](Node component) {
    return static_cast<Node>(open_ + std::ranges::lower_bound(onSeams, component) -
                             onSeams.begin());
  };

  std::vector<Node> parents(open_ + onSeams.size());
  std::iota(parents.begin(), parents.end(), 0);
  const kernels::UnionFind forest{parents.data()};
  for (std::size_t run = 0; run < entering.size(); ++run)
    forest.join(setOfRun_[run], nodeOf(entering[run]));

  constexpr Node kNone = ~Node{0};
  std::vector<Node> setOfRoot(parents.size(), kNone);
  const auto setOf = [&](Node node) {
    Node& set = setOfRoot[forest.root(node)];
    return set == kNone ? set = merges.sets++ : set;
  };
  for (Node& run : leaving) run = setOf(nodeOf(run));
  merges.open = merges.sets;
  merges.setOfOpen.resize(open_);
  merges.setOfComponent.resize(onSeams.size());
  for (Node node = 0; node < parents.size(); ++node)
    (node < open_ ? merges.setOfOpen[node] : merges.setOfComponent[node - open_]) = setOf(node);
  setOfRun_ = std::move(leaving);
  open_ = merges.open;
  return merges;
}

}  // namespace vxs
