#include "volume/analysis/skeleton_graph.hpp"

#include <glm/geometric.hpp>
#include <queue>

#include "volume/algorithms/sampling.hpp"
#include "volume/algorithms/voxel_lists.hpp"
#include "volume/analysis/statistics.hpp"

namespace vxs {

bool holdsSkeletonRadii(const Image& image) {
  const std::string_view steps = image.derivation;
  const std::string_view last = steps.substr(steps.find_last_of('\n', steps.size() - 2) + 1);
  return image.isFloat() && last.starts_with(kSkeletonStep);
}

SkeletonGraph::SkeletonGraph(const ExecutionContext& context, const State& state)
    : grid_(state.labelGrid()) {
  Histogram left = labelCounts(context, state);
  for (const auto& [name, image] : state.otherImages) {
    // Resampling breaks lines of single voxels, so only a crop may have changed the grid.
    if (!holdsSkeletonRadii(image) || image.grid.direction != grid_.direction ||
        image.grid.spacing != grid_.spacing)
      continue;
    const Image radii = coincide(image.grid, grid_)
                            ? image
                            : sampledOn(context, image, grid_, Interpolation::Nearest);
    for (const Layer& layer : state.labels.layers)
      addLayer(context, *layer.voxels, *radii.intensities, left);
    for (const Node& node : nodes_) left[node.label] = 0;
  }
  if (nodes_.empty())
    throw UsageError(
        "No label is a skeleton. The step skeleton needs a label with voxels, and no later step "
        "may add to it, turn it or resample it.");
}

void SkeletonGraph::addLayer(const ExecutionContext& context, const Voxels& layer,
                             const Voxels& radii, const Histogram& voxelsOfLabel) {
  using kernels::OwnedVoxel;
  std::vector<OwnedVoxel> all =
      sortedList(context, grid_.size, kernels::PickPositive{}, {&radii, &layer});
  Histogram withRadius(kMaxLevel + 1);
  for (const OwnedVoxel& entry : all) ++withRadius[entry.owner];
  std::erase_if(all, [&](const OwnedVoxel& entry) {
    return withRadius[entry.owner] != voxelsOfLabel[entry.owner];
  });
  std::vector<Int3> voxels;
  voxels.reserve(all.size());
  for (const auto& [label, index] : all) voxels.push_back({index[2], index[1], index[0]});
  const std::vector<float> numbers = numbersAt(context, radii, voxels);

  const std::size_t first = nodes_.size();
  for (std::size_t i = 0; i < all.size(); ++i) {
    Node& node = nodes_.emplace_back(Node{static_cast<Level>(all[i].owner), voxels[i], numbers[i]});
    const auto moved = [&](int row, int x) {
      const auto [z, y, own] = all[i].index;
      const auto narrow = [](int index) { return static_cast<std::int16_t>(index); };
      return OwnedVoxel{all[i].owner,
                        {narrow(z + row / 3 - 1), narrow(y + row % 3 - 1), narrow(own + x)}};
    };
    for (int row = 0; row < 9; ++row) {
      for (auto other = std::ranges::lower_bound(all, moved(row, -1), ListOrder());
           other != all.end() && !ListOrder()(moved(row, 1), *other); ++other) {
        if (&*other != &all[i]) node.neighbours.push_back(first + (other - all.begin()));
      }
    }
  }
}

SkeletonGraph::Chain SkeletonGraph::chainFrom(std::size_t start, std::size_t next) const {
  Chain chain{start, next};
  while (chain.back() != start && nodes_[chain.back()].neighbours.size() == 2) {
    const Chain& both = nodes_[chain.back()].neighbours;
    chain.push_back(both[both[0] == chain[chain.size() - 2] ? 1 : 0]);
  }
  return chain;
}

std::vector<glm::dvec3> SkeletonGraph::smoothed(const Chain& chain) const {
  constexpr int kRounds = 4;
  std::vector<glm::dvec3> points;
  points.reserve(chain.size());
  for (const std::size_t node : chain) points.push_back(toVector(nodes_[node].voxel));
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<glm::dvec3> before = points;
    for (std::size_t i = 1; i + 1 < points.size(); ++i)
      points[i] = (before[i - 1] + 2.0 * before[i] + before[i + 1]) / 4.0;
  }
  return points;
}

Branch SkeletonGraph::branchOf(const Chain& chain) const {
  const std::vector<glm::dvec3> points = smoothed(chain);
  Branch branch{
      .label = nodes_[chain.front()].label,
      .voxels = chain.size() - (chain.size() > 1 && chain.front() == chain.back() ? 1 : 0),
      .ends = {grid_.position(points.front()), grid_.position(points.back())}};
  for (std::size_t i = 1; i < points.size(); ++i)
    branch.length += glm::length((points[i] - points[i - 1]) * grid_.measuringSpacing());
  for (const std::size_t node : std::span(chain).first(branch.voxels))
    branch.meanRadius += nodes_[node].radius / static_cast<double>(branch.voxels);
  for (const std::size_t end : {chain.front(), chain.back()})
    branch.freeEnds += nodes_[end].neighbours.size() < 2 ? 1 : 0;
  return branch;
}

std::vector<Branch> SkeletonGraph::branches() const {
  std::vector<Branch> all;
  std::vector<bool> isTaken(nodes_.size());
  const auto take = [&](const Chain& chain) {
    for (const std::size_t node : chain) isTaken[node] = true;
    all.push_back(branchOf(chain));
  };
  const auto isJunction = [&](std::size_t node) { return nodes_[node].neighbours.size() > 2; };
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const Chain& neighbours = nodes_[node].neighbours;
    if (neighbours.empty()) take({node});
    if (neighbours.size() == 2 || (neighbours.size() == 1 && isTaken[node])) continue;
    for (const std::size_t next : neighbours) {
      // Neighbouring junction voxels are one junction.
      if (isJunction(next) ? !isJunction(node) : !isTaken[next]) take(chainFrom(node, next));
    }
  }
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (!isTaken[node] && !isJunction(node)) take(chainFrom(node, nodes_[node].neighbours.front()));
  }
  std::ranges::stable_sort(
      all, {}, [](const Branch& branch) { return std::pair(branch.label, -branch.length); });
  return all;
}

// Dijkstra's algorithm, from `to`, so that the links lead forwards.
SkeletonGraph::Chain SkeletonGraph::shortestChain(std::size_t from, std::size_t to) const {
  std::vector<double> costs(nodes_.size(), HUGE_VAL);
  std::vector<std::size_t> onward(nodes_.size());
  using Entry = std::pair<double, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (queue.emplace(costs[to] = 0, to); !queue.empty() && queue.top().second != from;) {
    const auto [cost, node] = queue.top();
    queue.pop();
    for (const std::size_t next : nodes_[node].neighbours) {
      const double longer =
          cost + glm::length(toVector(nodes_[next].voxel - nodes_[node].voxel) * grid_.spacing);
      if (longer >= costs[next]) continue;
      onward[next] = node;
      queue.emplace(costs[next] = longer, next);
    }
  }
  if (queue.empty())
    throw Error("The curve's points lie nearest to parts of the skeleton that are not connected.");
  Chain chain{from};
  while (chain.back() != to) chain.push_back(onward[chain.back()]);
  return chain;
}

std::vector<glm::dvec3> SkeletonGraph::curveThrough(const std::vector<glm::dvec3>& stops) const {
  constexpr std::size_t kVoxelsApart = 5;
  Chain path;
  for (const glm::dvec3& stop : stops) {
    const auto nearest = static_cast<std::size_t>(
        std::ranges::min_element(nodes_, {},
                                 [&](const Node& node) {
                                   return glm::distance(grid_.position(toVector(node.voxel)), stop);
                                 }) -
        nodes_.begin());
    if (path.empty()) path.push_back(nearest);
    const Chain leg = shortestChain(path.back(), nearest);
    path.insert(path.end(), leg.begin() + 1, leg.end());
  }
  if (path.size() < 2)
    throw Error("The curve's points all lie nearest to one voxel of the skeleton.");
  const std::vector<glm::dvec3> points = smoothed(path);
  const std::size_t spans = (points.size() - 2) / kVoxelsApart + 1;
  std::vector<glm::dvec3> controls;
  for (std::size_t i = 0; i <= spans; ++i)
    controls.push_back(grid_.position(points[i * (points.size() - 1) / spans]));
  return controls;
}

}  // namespace vxs
