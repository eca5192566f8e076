#include "volume/compute/engine.hpp"

namespace vxs {

std::vector<std::uint32_t> labelBits(std::span<const Level> labels) {
  std::vector<std::uint32_t> bits(labels.empty() ? 0 : LabelFilter::kWords);
  for (const Level label : labels) bits[label / 32] |= 1U << (label % 32);
  return bits;
}

std::shared_ptr<Voxels> Engine::allocate(const Layout& layout) {
  const ContentVersion unlikeAny;
  std::shared_ptr<Voxels> voxels = recycle(layout, unlikeAny);
  voxels->version = unlikeAny;
  return voxels;
}

}  // namespace vxs
