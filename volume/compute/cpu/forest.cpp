// The forest's prediction for 32 adjacent voxels at once. They mostly take the same way through a
// tree, so each node compares all of them in vector registers, and splits a mask of bits.

#include "volume/compute/kernels/forest.hpp"

#include <cstring>
#include <vector>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"

namespace vxs::cpu {
namespace {

using kernels::Features;
using kernels::PredictClasses;
using WordVotes = std::array<std::array<std::int32_t, kWordBits>, kernels::kMostClasses>;

/// The rows around a word of a field, each with one more voxel at both ends.
struct WordNeighbourhood {
  static constexpr int kWidth = kWordBits + 2;

  VXS_HOST_DEVICE WordNeighbourhood(const kernels::Floats& field, Int3 first) {
    const bool isInterior = first.x > 0 && first.x + kWordBits < field.size.x;
    for (int row = 0; row < 9; ++row) {
      const float* from =
          &field[clampIndex({0, first.y + row % 3 - 1, first.z + row / 3 - 1}, field.size)];
      if (isInterior) std::memcpy(rows[row].data(), from + first.x - 1, sizeof(rows[row]));
      for (int i = 0; !isInterior && i < kWidth; ++i)
        rows[row][i] = from[clampIndex(first.x + i - 1, field.size.x)];
    }
  }

  struct Lane {
    const WordNeighbourhood* word;
    int lane;

    VXS_HOST_DEVICE float operator()(Int3 offset) const {
      return word->rows[3 * offset.z + offset.y + 4][lane + offset.x + 1];
    }
  };

  std::array<std::array<float, kWidth>, 9> rows;  // NOLINT(*-member-init): the constructor fills it
};

/// Writes each feature of a word's voxels as 32 consecutive floats.
VXS_HOST_DEVICE void writeFeatures(const Features& features, Int3 first, int width,
                                   float* __restrict out) {
  first.z -= features.firstSlice;
  for (int field = 0; field < features.images * Features::kFieldsPerImage; ++field) {
    const int scale = field % Features::kFieldsPerImage;
    if (scale >= Features::kScales) {
      std::copy_n(&features.fields[field][first], width, out);
      out += kWordBits;
      continue;
    }
    const WordNeighbourhood around(features.fields[field], first);
    const kernels::Triple<float> sigma = features.sigmas[scale];
    for (int lane = 0; lane < kWordBits; ++lane)
      Features::writeScale(WordNeighbourhood::Lane{&around, lane}, sigma, out + lane, kWordBits);
    out += std::ptrdiff_t{Features::kPerScale} * kWordBits;
  }
}

/// Adds one tree's votes for the voxels `lanes`.
VXS_HOST_DEVICE void addVotes(const TreeNode* root, const float* values, Word lanes,
                              WordVotes& votes) {
  // Each waiting branch has voxels of its own, so there are fewer of them than voxels.
  std::array<std::pair<int, Word>, kWordBits> waiting;
  int count = 0;
  for (TreeNode node = *root;;) {
    if (node.feature == TreeNode::kLeaf) {
      for (int lane = 0; lane < kWordBits; ++lane)
        votes[node.next][lane] += static_cast<std::int32_t>(lanes >> lane & 1U);
      if (count-- == 0) return;
      node = root[waiting[count].first];
      lanes = waiting[count].second;
      continue;
    }
    const float* own = values + std::ptrdiff_t{node.feature} * kWordBits;
    const Word below =
        lanes & packBits(kWordBits, [&](int lane) { return own[lane] < node.threshold; });
    waiting[count] = {node.next + 1, lanes & ~below};
    count += below != 0 && below != lanes ? 1 : 0;
    node = root[node.next + (below != 0 ? 0 : 1)];
    lanes = below != 0 ? below : lanes;
  }
}

VXS_VECTORISED void predict(PredictClasses kernel, Volumes v, Box tile, float* values) {
  WordVotes votes;
  for (Int3 first = tile.origin; first.y < tile.end().y; ++first.y) {
    for (first.x = 0; first.x < tile.size.x; first.x += kWordBits) {
      const int width = std::min(kWordBits, tile.size.x - first.x);
      std::fill_n(votes.begin(), kernel.classes, WordVotes::value_type{});
      Word open = kernel.domain.words[kernels::wordOf(first)];
      if (open != 0) writeFeatures(kernel.features, first, width, values);
      for (int tree = 0; tree < kernel.trees && open != 0; ++tree) {
        addVotes(kernel.nodes + kernel.roots[tree], values, open, votes);
        const bool mayBeDecided = 2 * (tree + 1) > kernel.trees && !kernel.countsAllVotes();
        for (int own = 0; mayBeDecided && own < kernel.classes; ++own)
          open &=
              ~packBits(kWordBits, [&](int lane) { return 2 * votes[own][lane] > kernel.trees; });
      }
      for (int lane = 0; lane < width; ++lane)
        kernel.decide(first + Int3{lane, 0, 0}, v, [&](int own) { return votes[own][lane]; });
    }
  }
}

void runByWords(const PredictClasses& kernel, const Volumes& v, const Box& tile) {
  std::vector<float> values(std::size_t{kernels::kMostFeatures} * kWordBits);
  predict(kernel, v, tile, values.data());
}

}  // namespace

void addForestKernels(KernelTable& table) {
  using namespace kernels;
  table.add<LoadRealValues, MultiplySlopes, DrawCandidates, GatherFeatures>();
  table.specialise<DiagonaliseTensors>(runItemsVectorised<DiagonaliseTensors>);
  table.specialise<PredictClasses>(runByWords);
}

}  // namespace vxs::cpu
