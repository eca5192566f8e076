#pragma once

#include <vector>

#include "volume/model/tree_node.hpp"

// This header must stay valid C++17, as VIGRA's headers compile with nothing newer.
namespace vxs {

struct TrainingSet {
  int features = 0;
  /// Each sample's first feature, then each sample's second, and so on. All must be finite.
  std::vector<float> values;
  /// Each sample's class. Every class from 0 to the highest must occur.
  std::vector<int> classes;
};

/// The largest bootstrap sample. It bounds the time to grow a tree, and the tree's size.
inline constexpr int kSamplesPerTree = 3000;

/// Grows one tree of Breiman's random forest until its leaves are pure, from a bootstrap sample and
/// with the square root of the features tried at each node. The tree follows from its arguments.
std::vector<TreeNode> growTree(const TrainingSet& samples, unsigned seed);

}  // namespace vxs
