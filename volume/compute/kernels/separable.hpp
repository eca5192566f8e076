#pragma once

#include <array>
#include <vector>
#include "volume/core/box.hpp"

namespace vxs {

/// Convolution weights along x, y and z. Each list has odd length, no negative weight, and sum 1.
struct SeparableKernel {
  std::array<std::vector<float>, 3> weights;

  Int3 radius() const {
    const auto half = [&](std::size_t axis) {
      return static_cast<int>(weights.at(axis).size() / 2);
    };
    return {half(0), half(1), half(2)};
  }
};

}  // namespace vxs
