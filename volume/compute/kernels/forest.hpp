#pragma once

#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/features.hpp"
#include "volume/model/tree_node.hpp"

// Sampling for a random forest, and its prediction.
namespace vxs::kernels {

inline constexpr int kMostFeatures = 6 * Features::kPerImage;
inline constexpr int kMostClasses = 32;

/// A labelled voxel with its lot, a pseudo-random number that follows from its place alone.
struct Candidate {
  Int3 voxel;
  std::uint32_t lot = 0;
  Level label = 0;
};

/// A label, and the highest lot with which its voxels become candidates.
struct Quota {
  Level label = 0;
  std::uint32_t highestLot = 0;
};

/// Lists the candidates for training, in any order. Runs once per voxel.
struct DrawCandidates {
  const Quota* quotas = nullptr;  ///< It must list every label that occurs.
  int firstSlice = 0;             ///< Where the slab starts in the whole volume.
  Candidate* candidates = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t* count = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level label = v.labels[at];
    if (label == 0) return;
    const Quota* quota = quotas;
    while (quota->label != label) ++quota;
    // These are the multipliers and shifts of the SplitMix64 generator.
    Count hash =
        (linearIndex(at + Int3{0, 0, firstSlice}, v.labels.size) + 1) * 0x9E3779B97F4A7C15ULL;
    hash = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9ULL;
    const auto lot = static_cast<std::uint32_t>((hash ^ hash >> 27) * 0x94D049BB133111EBULL >> 32);
    if (lot > quota->highestLot) return;
    if (const std::uint32_t place = atomicFetchAdd(*count, 1U); place < capacity)
      candidates[place] = {at, lot, label};
  }
};

/// Writes the features of each listed voxel, one voxel after another. Runs once per item of `list`.
struct GatherFeatures {
  Features features;
  List list;
  const Int3* voxels = nullptr;
  float* out = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (const std::int64_t i = List::indexOf(item); i < list.length)
      features.write(voxels[i], out + i * features.images * Features::kPerImage);
  }
};

/// Writes the label for which most trees vote in each voxel of `domain`. A tie goes to the earlier
/// class. A voxel with a label in the `labels` operand keeps that. Runs once per voxel.
struct PredictClasses {
  Features features;
  const TreeNode* nodes = nullptr;
  const std::int32_t* roots = nullptr;
  int trees = 0;
  const Level* labels = nullptr;
  int classes = 0;
  MaskView domain;
  /// If it has elements, it receives 1 minus the winner's lead as a share of all votes.
  Floats uncertainty;

  VXS_HOST_DEVICE int vote(int tree, const float* values) const {
    const TreeNode* root = nodes + roots[tree];
    TreeNode node = *root;
    while (node.feature != TreeNode::kLeaf)
      node = root[node.next + (values[node.feature] < node.threshold ? 0 : 1)];
    return node.next;
  }

  VXS_HOST_DEVICE bool countsAllVotes() const { return uncertainty.elements != nullptr; }

  /// Writes a voxel's results, where `votesFor(class)` gives its votes.
  template <typename Votes>
  VXS_HOST_DEVICE void decide(Int3 at, const Volumes& v, const Votes& votesFor) const {
    int winner = 0;
    int second = 0;
    for (int other = 1; other < classes; ++other) {
      second = std::max<int>(second, std::min<int>(votesFor(other), votesFor(winner)));
      if (votesFor(other) > votesFor(winner)) winner = other;
    }
    const Level given = v.labels[at];
    const float lead = static_cast<float>(votesFor(winner) - second) / static_cast<float>(trees);
    if (countsAllVotes()) uncertainty[at] = domain[at] ? 1 - lead : NAN;
    v.out.write(at, given != 0 || !domain[at] ? given : labels[winner]);
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    std::array<std::uint8_t, kMostClasses> votes{};
    if (domain[at]) {
      std::array<float, kMostFeatures> values;  // NOLINT(*-member-init): written next
      features.write(at, values.data());
      for (int tree = 0; tree < trees; ++tree) {
        if (2 * ++votes[vote(tree, values.data())] > trees && !countsAllVotes()) break;
      }
    }
    decide(at, v, [&](int own) { return votes[own]; });
  }
};

}  // namespace vxs::kernels
