#pragma once

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/scratch_pool.hpp"
#include "volume/compute/kernel_call.hpp"
#include "volume/compute/kernels/access.hpp"

namespace vxs::cuda {

/// The arrays of a launch. Any of them may be null.
struct Arrays {
  const Array* values = nullptr;
  const Array* labels = nullptr;
  const Array* out = nullptr;

  kernels::Volumes volumes() const {
    const auto viewOf = [](const Array* array) {
      return array != nullptr
                 ? kernels::VoxelView{array->size(), array->type() == VoxelType::Float32, nullptr,
                                      array->surface().object}
                 : kernels::VoxelView{};
    };
    return {viewOf(values), viewOf(labels), viewOf(out)};
  }
};

/// The stream and the memory that the CUDA engine lends to its kernels.
struct Resources {
  const Stream& stream;
  ScratchPool& pool;
  int multiprocessors = 0;
  DeviceBuffer<float> weights = {};
  DeviceBuffer<float> floats = {};

  /// The number of items that take about 5 ms at `cost` instructions each, or that fill the GPU.
  double itemsPerChunk(double cost) const {
    constexpr double kInstructionsPerMultiprocessor = 64 * 1.5e9 * 5e-3;
    constexpr double kThreadsPerMultiprocessor = 1024;
    constexpr double kMaxItems = 1 << 30;
    return std::min(multiprocessors *
                        std::max(kInstructionsPerMultiprocessor / cost, kThreadsPerMultiprocessor),
                    kMaxItems);
  }
};

/// One launch of a kernel, which reaches the GPU in short chunks. Between chunks the engine can be
/// cancelled and views can draw, and no chunk comes near a display's watchdog.
struct Launch {
  using ChunkFunction = std::function<void(const Arrays&, const Box& chunk)>;

  Resources& gpu;
  Box items;
  double cost;
  /// Divides the items into chunks of whole rows, with at most `maxItems` each, and starts them.
  std::function<void(double maxItems, const ChunkFunction& start)> inChunks;
};

/// The kernels that the CUDA engine can run. An optimised version (specialisation) gives the same
/// bits as the kernel's portable reference implementation, unless the kernel states a tolerance.
struct KernelTable {
  /// Declares kernels that run their portable implementation. reference.cuh defines this function.
  template <typename... Kernels>
  void add();

  /// Registers an optimised CUDA version of a kernel, which `start` launches on one chunk of items.
  template <typename Kernel>
  void specialise(void (*start)(const Kernel&, const Arrays&, const Box& chunk, const Stream&)) {
    specialisations.set<Kernel>(byChunks(start));
  }

  /// Registers an optimised CUDA version of a kernel that divides the launch into chunks itself.
  template <typename Kernel>
  void specialise(void (*run)(const Kernel&, const Launch&)) {
    specialisations.set<Kernel>(run);
  }

  bool contains(std::type_index kernel) const {
    return references.contains(kernel) || specialisations.contains(kernel);
  }

  KernelDispatch<Launch> references;
  KernelDispatch<Launch> specialisations;

 private:
  template <typename Kernel>
  static auto byChunks(void (*start)(const Kernel&, const Arrays&, const Box&, const Stream&)) {
    return [start](const Kernel& kernel, const Launch& launch) {
      launch.inChunks(launch.gpu.itemsPerChunk(launch.cost),
                      [&](const Arrays& arrays, const Box& chunk) {
                        start(kernel, arrays, chunk, launch.gpu.stream);
                      });
    };
  }
};

const KernelTable& kernelTable();

/// Throws an `Error` if this program holds no code that the current device can run.
void checkKernelsLoad();

// Each `add...Kernels` function covers one header, so editing that header recompiles one source.
void addArrayKernels(KernelTable& table);
void addComponentKernels(KernelTable& table);
void addDenoiserKernels(KernelTable& table);
void addDistanceKernels(KernelTable& table);
void addFieldKernels(KernelTable& table);
void addFilterKernels(KernelTable& table);
void addHistogramKernels(KernelTable& table);
void addLabelSumKernels(KernelTable& table);
void addLevelKernels(KernelTable& table);
void addMaskKernels(KernelTable& table);
void addMaskSmoothingKernels(KernelTable& table);
void addMeasuringKernels(KernelTable& table);
void addMeshKernels(KernelTable& table);
void addRegistrationKernels(KernelTable& table);
void addResamplingKernels(KernelTable& table);
void addSegmentingKernels(KernelTable& table);
void addShortestPathKernels(KernelTable& table);
void addThresholdKernels(KernelTable& table);
/// Declares the kernels of all headers that have no optimised CUDA version.
void addUnspecialisedKernels(KernelTable& table);

}  // namespace vxs::cuda
