#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "volume/core/host_device.hpp"

namespace vxs::cpu {

/// `out[x]` becomes the sum of `weights[tap] * rows[tap][x]`.
template <typename Sample>
VXS_HOST_DEVICE void weightedRowSum(std::span<const float> weights, const Sample* const* rows,
                                    float* __restrict out, int length) {
  // A block of sums stays in vector registers while all taps pass over it.
  constexpr int kBlock = 64;
  int start = 0;
  for (; start + kBlock <= length; start += kBlock) {
    std::array<float, kBlock> sums{};
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      const Sample* row = rows[tap] + start;
      const float weight = weights[tap];
#pragma omp simd
      for (int x = 0; x < kBlock; ++x) sums[x] += weight * static_cast<float>(row[x]);
    }
    std::ranges::copy(sums, out + start);
  }
  std::fill(out + start, out + length, 0.F);
  for (std::size_t tap = 0; tap < weights.size() && start < length; ++tap) {
    const Sample* row = rows[tap];
    const float weight = weights[tap];
#pragma omp simd
    for (int x = start; x < length; ++x) out[x] += weight * static_cast<float>(row[x]);
  }
}

}  // namespace vxs::cpu
