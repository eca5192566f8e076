#include "volume/compute/cpu/filters.hpp"
#include "volume/compute/cpu/median/methods.hpp"

namespace vxs::cpu {
namespace {

/// The costs were measured on noise with AVX2, in units of radix selection's time per window voxel.
bool slidingIsFaster(Int3 window) {
  constexpr int kToFindTheMedian = 250;
  constexpr int kForAVoxelOfAFace = 8;
  return kToFindTheMedian + kForAVoxelOfAFace * window.y * window.z < voxelCount(window);
}

}  // namespace

void median(const kernels::Median<Level>& filter, const Launch& launch) {
  const Int3 radius = filter.radius;
  const auto method =
      hasMedianNetwork(radius)
          ? medianByNetwork
          : (slidingIsFaster(windowSize(radius)) ? medianBySlidingHistogram : medianByRadixSelect);
  method(*launch.values, *launch.out, radius, launch.items, launch.progress);
}

void median(const kernels::Median<float>& filter, const Launch& launch) {
  const auto method = hasMedianNetwork(filter.radius) ? medianByNetwork : medianByRadixSelect;
  method(*launch.values, *launch.out, filter.radius, launch.items, launch.progress);
}

}  // namespace vxs::cpu
