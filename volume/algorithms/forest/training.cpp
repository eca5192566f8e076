#include "volume/algorithms/forest/training.hpp"

#include <algorithm>
#include <cmath>
#include <vigra/random_forest.hxx>

namespace vxs {
namespace {

/// The least float that is not below `threshold`. Each float compares with both alike.
float floatAtOrAbove(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest < threshold ? std::nextafter(nearest, HUGE_VALF) : nearest;
}

/// Lays out VIGRA's tree breadth first.
std::vector<TreeNode> nodesOf(const vigra::detail::DecisionTree& grown) {
  constexpr int kRoot = 2;
  std::vector<TreeNode> tree;
  for (std::vector<int> places{kRoot}; tree.size() < places.size();) {
    const int place = places[tree.size()];
    if (grown.isLeafNode(grown.topology_[place])) {
      const vigra::Node<vigra::e_ConstProbNode> leaf(grown.topology_, grown.parameters_, place);
      const auto likeliest =
          std::max_element(leaf.prob_begin(), leaf.prob_end()) - leaf.prob_begin();
      tree.push_back({0, TreeNode::kLeaf, static_cast<std::uint16_t>(likeliest)});
    } else {
      const vigra::Node<vigra::i_ThresholdNode> split(grown.topology_, grown.parameters_, place);
      tree.push_back({floatAtOrAbove(split.threshold()), static_cast<std::uint16_t>(split.column()),
                      static_cast<std::uint16_t>(places.size())});
      places.insert(places.end(), {split.child(0), split.child(1)});
    }
  }
  return tree;
}

}  // namespace

std::vector<TreeNode> growTree(const TrainingSet& samples, unsigned seed) {
  const auto count = static_cast<std::ptrdiff_t>(samples.classes.size());
  vigra::RandomForest<int> forest(vigra::RandomForestOptions().tree_count(1).samples_per_tree(
      std::min(static_cast<int>(count), kSamplesPerTree)));
  forest.learn(vigra::MultiArrayView<2, float>({count, samples.features}, samples.values.data()),
               vigra::MultiArrayView<2, int>({count, 1}, samples.classes.data()),
               vigra::rf_default(), vigra::rf_default(), vigra::rf_default(),
               vigra::RandomMT19937(seed));
  return nodesOf(forest.tree(0));
}

}  // namespace vxs
