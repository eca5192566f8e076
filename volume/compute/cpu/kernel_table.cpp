#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {

Volumes Launch::volumes() const {
  // Kernels write only `out`, so it is safe to cast `const` away from the other volumes.
  const auto viewOf = [](const HostVolume* volume) {
    return volume != nullptr
               ? kernels::VoxelView{volume->size(), volume->type() == VoxelType::Float32,
                                    const_cast<std::byte*>(volume->bytes().data())}
               : kernels::VoxelView{};
  };
  return {viewOf(values), viewOf(labels), viewOf(out)};
}

void Launch::inTiles(const std::function<void(const Volumes&, const Box&)>& run) const {
  constexpr double kCostOfATile = 2e6;  // hides the scheduling, even for optimised kernels
  const int rows =
      static_cast<int>(std::clamp<double>(kCostOfATile / cost / items.size.x, 1, items.size.y));
  forEachTile(items, rows, 1, progress,
              [&, views = volumes()](const Box& tile) { run(views, tile); });
}

const KernelTable& kernelTable() {
  static const KernelTable all = [] {
    KernelTable table;
    for (const auto add :
         {addArrayKernels, addComponentKernels, addDenoiserKernels, addMeasuringKernels,
          addMeshKernels, addRegistrationKernels, addWatershedKernels, addDistanceKernels,
          addFieldKernels, addFilterKernels, addLevelKernels, addMaskKernels, addForestKernels,
          addStatisticsKernels, addThresholdKernels, addUnspecialisedKernels})
      add(table);
    return table;
  }();
  return all;
}

}  // namespace vxs::cpu
