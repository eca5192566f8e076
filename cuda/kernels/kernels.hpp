#pragma once

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/scratch_pool.hpp"
#include "volume/compute/engine.hpp"

// The launches behind the CUDA engine's primitives. `Engine` states their contracts.
namespace vxs::cuda {

/// Throws an `Error` if this program holds no code that the current device can run.
void checkKernelsLoad();

bool fitsOnePass(const SeparableKernel& kernel);
/// Separable convolution that reads and writes each voxel once. Requires `fitsOnePass(kernel)`.
void convolveInOnePass(const Array& in, const Array& out, const SeparableKernel& kernel,
                       const Box& box, int multiprocessors, const Stream& stream);
/// Gradient magnitude in one pass. Each of the three kernels must satisfy `fitsOnePass`.
void gradientMagnitude(const Array& in, const Array& out, const GradientMagnitude& length,
                       const Box& box, int multiprocessors, const Stream& stream);
/// Separable convolution of any radius. Takes two floats of `scratch` for each voxel of `box` and
/// of its halo in x and y.
void convolveInThreePasses(const Array& in, const Array& out, const SeparableKernel& kernel,
                           const Box& box, DeviceBuffer<float>& weights,
                           DeviceBuffer<float>& scratch, const Stream& stream);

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

struct ArrayMaskedImage {
  const Array& intensities;
  const Array* labels = nullptr;
  LabelFilter within;  ///< The filter's bits must be in device memory.
};

void threshold(const ArrayMaskedImage& in, const Array& out, LevelRange range,
               LabelAssignment assignment, const Box& box, const Stream& stream);
/// Widens `range`, which is in device memory, to cover the levels of the included voxels in `box`.
void widenRange(const ArrayMaskedImage& in, LevelRange* range, const Box& box,
                const Stream& stream);

/// Launches a portable kernel on fewer than 2^31 `items`. Any of the arrays may be null.
void launchPortable(const kernels::Kernel& kernel, const Array* values, const Array* labels,
                    const Array* out, const Box& items, const Stream& stream);

}  // namespace vxs::cuda
