// An edge-avoiding a-trous filter (Dammertz and others, 2010) on a frame's shadows alone, so that
// the colours and the shading under them stay sharp.

#include <cuda_fp16.h>

#include <utility>

#include "cuda/interop/denoise.hpp"
#include "cuda/kernels/launch.cuh"

namespace vxs::cuda {
namespace {

constexpr int kTaps = 2;  // filter taps on each side of the centre
constexpr Int3 kThreads{16, 16, 1};

__device__ float fromHalf(std::uint16_t bits) { return __half2float(__ushort_as_half(bits)); }
__device__ std::uint16_t toHalf(float value) { return __half_as_ushort(__float2half(value)); }

struct Round {
  int gap;                ///< The distance between taps, in pixels.
  float shadowSharpness;  ///< 1 / the squared shadow difference that counts as an edge.
};

__global__ void smoothShadows(const gl::FramePixel* __restrict__ frame, Int3 size, Round round,
                              const float* __restrict__ in, float* __restrict__ out) {
  const Int3 at = threadItem();
  if (!isInside(at, size)) return;
  const auto shadowOf = [&](const gl::FramePixel& pixel, Int3 where) {
    return in != nullptr ? in[linearIndex(where, size)] : pixel.shadow / 65535.F;
  };
  const gl::FramePixel own = frame[linearIndex(at, size)];
  const float ownShadow = shadowOf(own, at);
  float sum = 0;
  float weights = 0;
  for (int y = -kTaps; y <= kTaps && own.opacity != 0; ++y) {
    for (int x = -kTaps; x <= kTaps; ++x) {
      const Int3 where = at + Int3{x * round.gap, y * round.gap, 0};
      if (!isInside(where, size)) continue;
      const gl::FramePixel other = frame[linearIndex(where, size)];
      const float shadow = shadowOf(other, where);
      const float right = (other.normalRight - own.normalRight) / 127.F;
      const float up = (other.normalUp - own.normalUp) / 127.F;
      const float rise = (other.depth - own.depth) / (8.F + 4.F * round.gap);
      const float unlikeness = 0.3F * (x * x + y * y) + 12.F * (right * right + up * up) +
                               rise * rise +
                               round.shadowSharpness * (shadow - ownShadow) * (shadow - ownShadow);
      const float weight = __expf(-unlikeness) * fromHalf(other.opacity);
      sum += weight * shadow;
      weights += weight;
    }
  }
  out[linearIndex(at, size)] = weights > 0 ? sum / weights : ownShadow;
}

/// Multiplies colours by shadows. `trust` blends from the smoothed shadow (0) to the raw one (1).
__global__ void applyShadows(const gl::FramePixel* frame, Int3 size, const float* smoothed,
                             float trust, HalfColour* result) {
  const Int3 at = threadItem();
  if (!isInside(at, size)) return;
  const auto index = linearIndex(at, size);
  const gl::FramePixel pixel = frame[index];
  const float shadow = smoothed[index] + trust * (pixel.shadow / 65535.F - smoothed[index]);
  result[index] = {toHalf(shadow * fromHalf(pixel.red)), toHalf(shadow * fromHalf(pixel.green)),
                   toHalf(shadow * fromHalf(pixel.blue)), pixel.opacity};
}

}  // namespace

void denoise(const gl::FramePixel* frame, Int3 size, int passes, float* scratch, HalfColour* result,
             const Stream& stream) {
  const LaunchShape shape = covering(size, kThreads);
  const float* in = nullptr;
  float* out = scratch;
  float* spare = scratch + voxelCount(size);
  const auto count = static_cast<float>(passes);
  // The filter is tuned on a skull and on soft tissue, for least error at 1, 4, 16 and 64 passes.
  constexpr int kMostPassesForWideRound = 8;
  for (const Round round :
       {Round{1, 0.01F * count * count}, Round{2, 10 * count}, Round{4, 40 * count}}) {
    if (round.gap == 4 && passes > kMostPassesForWideRound) break;
    launch("shadow filter", smoothShadows, shape, stream, frame, size, round, in, out);
    in = out;
    std::swap(out, spare);
  }
  // Fade the filter out as passes accumulate, so the switch to the unfiltered frame is invisible.
  constexpr float kPassesOfHalfTrust = 100;
  const float trust = count * count / (count * count + kPassesOfHalfTrust * kPassesOfHalfTrust);
  launch("shadows", applyShadows, shape, stream, frame, size, in, trust, result);
}

}  // namespace vxs::cuda
