#pragma once

#include "volume/model/labels.hpp"
#include "volume/model/tree_node.hpp"

namespace vxs {

using DecisionTree = std::vector<TreeNode>;

/// A random forest that classifies voxels by the multiscale features of some images.
/// `kernels::Features` defines those features.
struct Classifier {
  static constexpr int kFeaturesPerImage = 33;
  static constexpr int kMaxImages = 6;
  static constexpr int kMaxClasses = 32;
  static constexpr int kMaxTrees = 255;

  struct Class {
    LabelNumber number = 0;
    std::string name;
    std::optional<Colour> colour;

    friend bool operator==(const Class&, const Class&) = default;
  };

  double scale = 0;  ///< The sigma of the widest Gaussian.
  /// Whether `scale` is in millimetres. It is in voxels if the training scan had no known spacing.
  bool isInMillimetres = true;
  std::vector<std::string> units;  ///< The unit of each image, which may be empty.
  std::vector<Class> classes;
  std::vector<DecisionTree> trees;

  friend bool operator==(const Classifier&, const Classifier&) = default;
};

}  // namespace vxs
