#include "tests/support/reference_filters.hpp"

#include <algorithm>
#include <cmath>

namespace vxs::test {
namespace {

template <typename Visit>
void forEachOffset(Int3 radius, const Visit& visit) {
  for (int z = -radius.z; z <= radius.z; ++z) {
    for (int y = -radius.y; y <= radius.y; ++y) {
      for (int x = -radius.x; x <= radius.x; ++x) visit(Int3{x, y, z});
    }
  }
}

}  // namespace

Volume convolved(const Volume& in, const SeparableKernel& kernel) {
  const Int3 radius = kernel.radius();
  return volumeFrom(in->size(), [&](Int3 at) {
    double sum = 0;
    forEachOffset(radius, [&](Int3 offset) {
      const Int3 tap = offset + radius;
      sum += double{kernel.weights[0][tap.x]} * kernel.weights[1][tap.y] *
             kernel.weights[2][tap.z] * voxel(in, at + offset);
    });
    return static_cast<int>(std::lround(sum));
  });
}

Volume medianOf(const Volume& in, Int3 radius) {
  std::vector<Level> window;
  return volumeFrom(in->size(), [&](Int3 at) {
    window.clear();
    forEachOffset(radius, [&](Int3 offset) { window.push_back(voxel(in, at + offset)); });
    const auto middle = window.begin() + std::ssize(window) / 2;
    std::ranges::nth_element(window, middle);
    return *middle;
  });
}

}  // namespace vxs::test
