#pragma once

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/scratch_pool.hpp"
#include "volume/compute/kernels/filters.hpp"

// The CUDA methods for the neighbourhood filters, each for one chunk. filters.cpp chooses among
// them.
namespace vxs::cuda {

bool fitsOnePass(const SeparableKernel& kernel);
/// Separable convolution that reads and writes each voxel once. Requires `fitsOnePass(kernel)`.
void convolveInOnePass(const Array& in, const Array& out, const SeparableKernel& kernel,
                       const Box& box, int multiprocessors, const Stream& stream);
void sharpenInOnePass(const Array& in, const Array& out, const kernels::Sharpen& filter,
                      const Box& box, int multiprocessors, const Stream& stream);
/// Gradient magnitude in one pass. Each of the three kernels must satisfy `fitsOnePass`.
void gradientMagnitude(const Array& in, const Array& out, const kernels::GradientMagnitude& length,
                       const Box& box, int multiprocessors, const Stream& stream);
/// Separable convolution of any radius. Takes two floats of `scratch` for each voxel of `box` and
/// of its halo in x and y.
void convolveInThreePasses(const Array& in, const Array& out, const SeparableKernel& kernel,
                           const Box& box, DeviceBuffer<float>& weights,
                           DeviceBuffer<float>& scratch, const Stream& stream);

/// Whether `box` is enough whole slices of a volume of `size`, and the radius at most 32.
bool fitsUnrolledPasses(const SeparableKernel& kernel, const Box& box, Int3 size);
/// A faster `convolveInThreePasses` with the same result. It pads the rows of `scratch` to 16.
void convolveInUnrolledPasses(const Array& in, const Array& out, const SeparableKernel& kernel,
                              const Box& box, DeviceBuffer<float>& scratch, const Stream& stream);

/// The 3x3x3 median filter, by a sorting network.
void medianByNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream);
/// The 5x5x5 median filter, by a sorting network.
void medianByWideNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream);

/// A median filter of any radius, by radix selection. It owns the tables that describe the window.
class RadixSelectMedian {
 public:
  RadixSelectMedian(Int3 radius, ScratchPool& scratch, const Stream& stream);

  /// Estimates the instructions per voxel.
  double cost() const;
  void operator()(const Array& in, const Array& out, const Box& box) const;

 private:
  const Stream& stream_;
  int rank_;
  int words_ = 0;
  std::shared_ptr<void> offsets_;
  std::shared_ptr<void> windows_;
};

void smallMinMaxFilter(const Array& in, const Array& out, Int3 radius, bool isMax, const Box& box,
                       int multiprocessors, const Stream& stream);

}  // namespace vxs::cuda
