#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/cpu/primitives.hpp"

namespace vxs::cpu {
namespace {

/// The costs were measured on noise with AVX2. Their unit is counting's time per window voxel.
bool slidingIsFaster(Int3 window) {
  constexpr int kToFindTheMedian = 250;
  constexpr int kForAVoxelOfAFace = 8;
  return kToFindTheMedian + kForAVoxelOfAFace * window.y * window.z < voxelCount(window);
}

}  // namespace

void median(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
            Progress& progress) {
  if (hasMedianNetwork(radius)) {
    medianByNetwork(in, out, radius, box, progress);
  } else if (slidingIsFaster(windowSize(radius))) {
    medianBySliding(in, out, radius, box, progress);
  } else {
    medianByCounting(in, out, radius, box, progress);
  }
}

}  // namespace vxs::cpu
