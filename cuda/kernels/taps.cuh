#pragma once

#include <cstdint>

#include "cuda/kernels/voxel_access.cuh"

// 1D filters of any length. A thread computes eight consecutive outputs along the filter's axis,
// which share nearly all their inputs.
namespace vxs::cuda {

/// The `2 * radius + 1` weights of a filter, in device memory.
struct LongTaps {
  const float* weights = nullptr;
  int radius = 0;
};

struct Eight {
  /// Collects `value(0)` to `value(7)`.
  template <typename Value>
  __device__ static Eight of(const Value& value) {
    Eight eight;
#pragma unroll
    for (int i = 0; i < kRun; ++i) eight.at[i] = value(i);
    return eight;
  }

  float at[kRun];
};

/// Computes eight outputs, each summed in tap order. `read(i)` gives eight inputs from offset `i`
/// of the first output. Reads start `lead` inputs early, and the extra inputs must be finite.
template <typename Read>
__device__ Eight filterEight(LongTaps taps, const Read& read, int lead = 0) {
  Eight sums{};
  Eight near = read(-taps.radius - lead);
  const auto addEightTaps = [&](int first, bool areAllInside) {
    const int left = 2 * taps.radius - first;
    const Eight far = areAllInside || left > 0 ? read(first + kRun - taps.radius) : near;
    const float* start = taps.weights + first;
    const Eight weights = Eight::of([&](int i) {
      return areAllInside || (first + i >= 0 && i <= left) ? __ldg(start + i) : 0;
    });
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (!areAllInside && i % 2 == 1 && i > left) break;
#pragma unroll
      for (int k = 0; k < kRun; ++k)
        sums.at[k] += weights.at[i] * (i + k < kRun ? near.at[i + k] : far.at[(i + k) % kRun]);
    }
    near = far;
  };
  for (int first = -lead; first <= 2 * taps.radius; first += kRun) {
#pragma unroll 2
    for (; first >= 0 && first + kRun <= 2 * taps.radius; first += kRun) addEightTaps(first, true);
    addEightTaps(first, false);
  }
  return sums;
}

/// How many floats `element` lies past a multiple of 16 bytes.
__device__ inline int misalignmentOf(const float* element) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(element) / sizeof(float) % 4);
}

/// Filters eight outputs from index `first` of a `line` of `length` floats, which lie `stride`
/// apart (contiguous if `IsRow`). `inside(index)` maps an out-of-range index into the line.
template <bool IsRow, typename Inside>
__device__ Eight filterLine(LongTaps taps, const float* line, int stride, int length, int first,
                            const Inside& inside) {
  const auto read = [&](int offset) {
    const int index = first + offset;
    if (index < 0 || index + kRun > length)
      return Eight::of(
          [&](int i) { return __ldg(line + std::int64_t{inside(index + i)} * stride); });
    const float* start = line + std::int64_t{index} * stride;
    if (!IsRow) return Eight::of([&](int i) { return __ldg(start + std::int64_t{i} * stride); });
    const float4 low = __ldg(reinterpret_cast<const float4*>(start));
    const float4 high = __ldg(reinterpret_cast<const float4*>(start) + 1);
    return Eight{{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  };
  return filterEight(taps, read, IsRow ? misalignmentOf(line + first - taps.radius) : 0);
}

}  // namespace vxs::cuda
