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

Histogram Engine::countByLevel(const std::function<void(void*)>& count) {
  Histogram histogram(kMaxLevel + 1);
  const std::span bytes = std::as_writable_bytes(std::span(histogram));
  const std::shared_ptr<void> table = allocateScratch(bytes.size());
  clearScratch(table.get(), bytes.size());
  count(table.get());
  readScratch(table.get(), bytes);
  return histogram;
}

}  // namespace vxs
