#pragma once

#include <cstdint>

namespace vxs {

/// A node of a decision tree. A tree is an array that starts with its root, and in which every node
/// comes before its two children, so each walk ends at a leaf.
struct TreeNode {
  static constexpr std::uint16_t kLeaf = UINT16_MAX;

  float threshold = 0;
  std::uint16_t feature = kLeaf;  ///< The index of the feature that is compared with `threshold`.
  /// For a leaf, its class. Otherwise the index of the child for values below the threshold, which
  /// the other child follows.
  std::uint16_t next = 0;

  friend bool operator==(const TreeNode& a, const TreeNode& b) {
    return a.threshold == b.threshold && a.feature == b.feature && a.next == b.next;
  }
};

}  // namespace vxs
