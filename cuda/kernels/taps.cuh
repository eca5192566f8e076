#pragma once

#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {

/// Any number of weights, in device memory.
struct LongTaps {
  const float* weights = nullptr;
  int radius = 0;
};

/// Eight outputs that follow each other along the filter's axis, which share nearly all their
/// inputs. `read(i)` is the input at `i` from the first output, and must be finite up to 14 past
/// the last that counts. Each sum takes its terms in order.
template <typename Read>
__device__ void filterEight(LongTaps taps, const Read& read, float (&sums)[kRun]) {
  float weights[2 * kRun] = {};
  for (int start = 0; start < 2 * taps.radius + kRun; start += kRun) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      weights[i] = weights[kRun + i];
      weights[kRun + i] = start + i <= 2 * taps.radius ? __ldg(taps.weights + start + i) : 0;
    }
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const float value = read(start + i - taps.radius);
#pragma unroll
      for (int k = 0; k < kRun; ++k) sums[k] += weights[kRun + i - k] * value;
    }
  }
}

}  // namespace vxs::cuda
