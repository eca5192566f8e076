#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/connected_components.hpp"
#include "volume/compute/kernels/distance_transform.hpp"
#include "volume/compute/kernels/label_sums.hpp"
#include "volume/compute/kernels/local_thickness.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/kernels/path_tiles.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs::scratch_bytes {
namespace {

using kernels::Count;
using kernels::Node;

constexpr std::size_t kLevels = kMaxLevel + 1;

template <typename Element>
std::size_t field(Int3 size) {
  return voxelCount(size) * sizeof(Element);
}

/// The most voxel runs along x in a mask, as in a checkerboard. It also bounds the components.
std::size_t maxRuns(Int3 size) { return voxelCount({ceilDiv(size.x, 2), size.y, size.z}); }

constexpr std::size_t kPrefixSumBytes = kernels::kMaxChunks * sizeof(Node);

/// The bytes for the run starts and their prefix sums, plus a parent or component index per run.
std::size_t runs(Int3 size) {
  return mask(size) + field<Node>(kernels::wordsOf(size)) + sizeof(Node) * maxRuns(size) +
         kPrefixSumBytes;
}

}  // namespace

std::size_t volume(Int3 size) { return field<Level>(size); }
std::size_t mask(Int3 size) { return field<kernels::Word>(kernels::wordsOf(size)); }
std::size_t floats(Int3 size) { return field<float>(size); }

std::size_t levelTable() { return kLevels * sizeof(Level); }
std::size_t histogram() { return kLevels * sizeof(Count); }
std::size_t labelStatistics() { return kLevels * sizeof(kernels::Sums); }

std::size_t convolution(Int3 size, Int3 radius) {
  constexpr int kWidestInOnePass = 8;
  constexpr std::int64_t kSlabVoxels = 1 << 24;
  if (largestOf(radius) <= kWidestInOnePass) return 0;
  const std::int64_t slab = std::max(kSlabVoxels, voxelCount({size.x, size.y, 1}));
  constexpr int kRowPadding = 15;
  return 2 * sizeof(float) * (std::min(slab, voxelCount(size)) / size.x) * (size.x + kRowPadding);
}

std::size_t correlation(Int3 size) { return 2 * floats(size); }
std::size_t minMaxFilter(Int3 size) { return 2 * volume(size); }
std::size_t gradientMagnitude(Int3 size) { return correlation(size) + floats(size); }

std::size_t distances(Int3 size) {
  return 2 * floats(size) + field<kernels::DistanceInLines::Parabola>(size);
}

std::size_t ball(Int3 size, Int3 reach) {
  const bool onBits = largestOf(reach) <= kernels::DilateByChords::kLongestHalf;
  return onBits ? mask(size) : distances(size);
}

std::size_t largestSpheres(Int3 size) {
  std::size_t tiers = 0;
  for (Int3 cells = size; voxelCount(cells) > 1; tiers += field<kernels::Sphere>(cells))
    cells = {ceilDiv(cells.x, 2), ceilDiv(cells.y, 2), ceilDiv(cells.z, 2)};
  const std::size_t nearestSites = 3 * field<std::int16_t>(size);
  return nearestSites + std::max(distances(size), 2 * floats(size) + tiers);
}

std::size_t shortestPathLabels(Int3 size) {
  std::size_t worklists = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Int3 lines = kernels::Lines{size, axis}.items();
    const Int3 bundles{ceilDiv(lines.x, kernels::Worklist::kBundle), lines.y, 1};
    worklists +=
        2 * field<std::uint32_t>(lines) + field<std::uint32_t>(bundles) + field<Int3>(bundles);
  }
  const Int3 tiles = kernels::pathTileOf(size) + Int3{1, 1, 1};
  return field<Count>(size) + std::max(worklists, field<std::uint32_t>(tiles) + field<Int3>(tiles));
}

std::size_t forest(Int3 size) { return field<Node>(size); }

// While numbering, each voxel run has a parent and a component. Counts then replace the parents.
std::size_t components(Int3 size) { return runs(size) + sizeof(Count) * maxRuns(size); }
std::size_t fewComponents(Int3 size) {
  return runs(size) + std::max(sizeof(Node) * maxRuns(size), histogram());
}
std::size_t touching(Int3 size) { return runs(size) + maxRuns(size); }

std::size_t sharedWrite(Int3 size) { return 3 * mask(size); }
std::size_t eachLabel(Int3 size) {
  return 2 * volume(size) + floats(size) + 5 * mask(size) + distances(size);
}

std::size_t ranking(Int3 /*size*/) {
  return kernels::CountSizes::kBins * sizeof(Count) + kPrefixSumBytes;
}

}  // namespace vxs::scratch_bytes
