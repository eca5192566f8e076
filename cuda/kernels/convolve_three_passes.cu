// Separable convolution of any radius, in passes along z, y and x. Intermediates are floats, so the
// result is rounded once. z goes first, so the later passes need no slices outside the box.

#include <algorithm>

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/taps.cuh"

namespace vxs::cuda {
namespace {

/// Floats for the voxels of `box`, in linear memory.
struct Floats {
  float* values = nullptr;
  Box box;

  __device__ float& operator[](Int3 at) const {
    return values[linearIndex(at - box.origin, box.size)];
  }
};

__global__ void alongZ(TextureView in, Floats out, LongTaps taps) {
  const Int3 item = threadItem();
  const Int3 at = out.box.origin + Int3{item.x, item.y, item.z * kRun};
  if (!isBeforeEnd(at, out.box)) return;
  const Eight sums = filterEight(taps, [&](int first) {
    return Eight::of([&](int i) { return readVoxel(in, at + Int3{0, 0, first + i}); });
  });
#pragma unroll
  for (int k = 0; k < kRun; ++k) {
    if (at.z + k < out.box.end().z) out[at + Int3{0, 0, k}] = sums.at[k];
  }
}

// In `alongY` and `alongX`, `in` holds all of the halo that lies inside the volume. So clamping to
// `in` repeats the volume's edge, and otherwise affects only zero weights or discarded outputs.

__global__ void alongY(Floats in, Floats out, LongTaps taps) {
  const Int3 item = threadItem();
  const Int3 at = out.box.origin + Int3{item.x, item.y * kRun, item.z};
  if (!isBeforeEnd(at, out.box)) return;
  const int length = in.box.size.y;
  const Eight sums =
      filterLine<false>(taps, &in[{at.x, in.box.origin.y, at.z}], in.box.size.x, length,
                        at.y - in.box.origin.y, [&](int y) { return clampIndex(y, length); });
#pragma unroll
  for (int k = 0; k < kRun; ++k) {
    if (at.y + k < out.box.end().y) out[at + Int3{0, k, 0}] = sums.at[k];
  }
}

__global__ void alongX(Floats in, SurfaceView out, LongTaps taps, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const int length = in.box.size.x;
  const Eight sums =
      filterLine<true>(taps, &in[{in.box.origin.x, at.y, at.z}], 1, length, at.x - in.box.origin.x,
                       [&](int x) { return clampIndex(x, length); });
  writeRun(out, at, makeRun([&](int k) { return roundToLevel(sums.at[k]); }), box);
}

/// Grows `box` by a halo in x and y, clipped to the volume.
Box grown(const Box& box, int x, int y, Int3 size) {
  const Int3 first{std::max(box.origin.x - x, 0), std::max(box.origin.y - y, 0), box.origin.z};
  const Int3 end{std::min(box.end().x + x, size.x), std::min(box.end().y + y, size.y), box.end().z};
  return {first, end - first};
}

std::array<LongTaps, 3> uploadTaps(const SeparableKernel& kernel, DeviceBuffer<float>& buffer,
                                   const Stream& stream) {
  std::vector<float> all;
  for (const std::vector<float>& own : kernel.weights)
    all.insert(all.end(), own.begin(), own.end());
  const float* weights = buffer.assign(all, stream);
  const Int3 radius = kernel.radius();
  const Int3 taps = windowSize(radius);
  return {
      {{weights, radius.x}, {weights + taps.x, radius.y}, {weights + taps.x + taps.y, radius.z}}};
}

}  // namespace

void convolveInThreePasses(const Array& in, const Array& out, const SeparableKernel& kernel,
                           const Box& box, DeviceBuffer<float>& weights,
                           DeviceBuffer<float>& scratch, const Stream& stream) {
  const auto [tapsX, tapsY, tapsZ] = uploadTaps(kernel, weights, stream);
  const Box wide = grown(box, tapsX.radius, tapsY.radius, in.size());
  const Box narrow = grown(box, tapsX.radius, 0, in.size());
  float* memory = scratch.reserve(voxelCount(wide.size) + voxelCount(narrow.size)).data();
  const Floats afterZ{memory, wide};
  const Floats afterY{memory + voxelCount(wide.size), narrow};

  launch("convolution along z", alongZ,
         covering({wide.size.x, wide.size.y, ceilDiv(wide.size.z, kRun)}, {32, 8, 1}), stream,
         in.texture(), afterZ, tapsZ);
  launch("convolution along y", alongY,
         covering({narrow.size.x, ceilDiv(narrow.size.y, kRun), narrow.size.z}, {32, 8, 1}), stream,
         afterZ, afterY, tapsY);
  launch("convolution along x", alongX, covering(runsOf(box), {4, 64, 1}), stream, afterY,
         out.surface(), tapsX, box);
}

}  // namespace vxs::cuda
