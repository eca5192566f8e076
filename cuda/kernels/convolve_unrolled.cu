// Separable convolution of radii up to 32, in passes along z, y and x. With the radius fixed at
// compile time, each weight is an operand of its instruction, and nearly all instructions multiply.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/marching.cuh"

namespace vxs::cuda {
namespace {

constexpr int kAcross = 32;  ///< A thread's outputs in the passes along z and y.
constexpr int kAlong = 16;   ///< A thread's outputs in the pass along x.

/// Adds the inputs `read(-Radius)` to `read(Count + Radius - 1)` to the outputs, in tap order.
template <int Radius, int Count, typename Read>
__device__ void filter(const Taps<Radius>& taps, const Read& read, float (&sums)[Count]) {
#pragma unroll
  for (int i = -Radius; i < Count + Radius; ++i) spread(read(i), i, taps, sums);
}

/// `out` holds the slices from `firstZ`. Its rows may be longer than the volume's.
template <int Radius>
__global__ void alongZ(TextureView in, kernels::Floats out, int firstZ,
                       const __grid_constant__ Taps<Radius> taps) {
  const Int3 item = threadItem();
  const Int3 at{item.x, item.y, item.z * kAcross};
  if (!isInside(at, out.size)) return;
  float sums[kAcross] = {};
  filter(
      taps,
      [&](int i) {
        return readVoxel(in, at + Int3{0, 0, firstZ + i});
      },
      sums);
#pragma unroll
  for (int k = 0; k < kAcross; ++k) {
    if (at.z + k < out.size.z) out[at + Int3{0, 0, k}] = sums[k];
  }
}

template <int Radius>
__global__ void alongY(kernels::Floats in, kernels::Floats out,
                       const __grid_constant__ Taps<Radius> taps) {
  const Int3 item = threadItem();
  const Int3 at{item.x, item.y * kAcross, item.z};
  if (!isInside(at, out.size)) return;
  const float* column = &in[{at.x, 0, at.z}];
  float sums[kAcross] = {};
  filter(
      taps, [&](int i) { return __ldg(column + min(max(at.y + i, 0), in.size.y - 1) * in.size.x); },
      sums);
  float* first = &out[at];
#pragma unroll
  for (int k = 0; k < kAcross; ++k) {
    if (at.y + k < out.size.y) first[k * out.size.x] = sums[k];
  }
}

template <int Radius>
__global__ void alongX(kernels::Floats in, SurfaceView out, Box box,
                       const __grid_constant__ Taps<Radius> taps) {
  const Int3 item = threadItem();
  const Int3 at{item.x * kAlong, item.y, item.z};
  if (!isInside(at, in.size)) return;
  const float* row = &in[{0, at.y, at.z}];
  float sums[kAlong] = {};
#pragma unroll
  for (int i = -Radius; i < kAlong + Radius; i += 4) {
    const int x = at.x + i;
    const float4 four = __ldg(reinterpret_cast<const float4*>(row + min(max(x, 0), in.size.x - 4)));
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const bool isPastEnd = i >= kAlong && x >= in.size.x;
      spread(i < 0 && x < 0 ? four.x : (isPastEnd ? four.w : elementOf(&four, k)), i + k, taps,
             sums);
    }
  }
#pragma unroll
  for (int first = 0; first < kAlong; first += kRun)
    writeRun(out, box.origin + at + Int3{first, 0, 0},
             makeRun([&](int k) { return roundToLevel(sums[first + k]); }), box);
}

template <int Radius>
void launchWithRadius(const Array& in, const Array& out, const SeparableKernel& kernel,
                      const Box& box, DeviceBuffer<float>& scratch, const Stream& stream) {
  const auto along = [&](int axis) { return Taps<Radius>::of(kernel.weights[axis]); };
  const Int3 size{ceilDiv(box.size.x, kAlong) * kAlong, box.size.y, box.size.z};
  float* memory = scratch.reserve(2 * voxelCount(size)).data();
  const kernels::Floats afterZ{memory, size};
  const kernels::Floats afterY{memory + voxelCount(size), size};
  const auto threadsFor = [&](Int3 share) { return covering(size, share).blocks; };
  launch("convolution along z", alongZ<Radius>, covering(threadsFor({1, 1, kAcross}), {32, 8, 1}),
         stream, in.texture(), afterZ, box.origin.z, along(2));
  launch("convolution along y", alongY<Radius>, covering(threadsFor({1, kAcross, 1}), {64, 4, 1}),
         stream, afterZ, afterY, along(1));
  launch("convolution along x", alongX<Radius>, covering(threadsFor({kAlong, 1, 1}), {8, 32, 1}),
         stream, afterY, out.surface(), box, along(0));
}

}  // namespace

bool fitsUnrolledPasses(const SeparableKernel& kernel, const Box& box, Int3 size) {
  return longestRadius(kernel) <= 32 && box.size.x == size.x && box.size.y == size.y &&
         box.size.z >= kAcross / 2;
}

void convolveInUnrolledPasses(const Array& in, const Array& out, const SeparableKernel& kernel,
                              const Box& box, DeviceBuffer<float>& scratch, const Stream& stream) {
  const int radius = longestRadius(kernel);
  const auto start = radius <= 16 ? launchWithRadius<16>
                                  : (radius <= 24 ? launchWithRadius<24> : launchWithRadius<32>);
  start(in, out, kernel, box, scratch, stream);
}

}  // namespace vxs::cuda
