#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "volume/compute/engine.hpp"

// The CUDA engine's public interface. It needs no CUDA header, and exists in builds without CUDA.
namespace vxs::cuda {

/// A version in CUDA's encoding: 12020 is 12.2. Zero means not installed.
using Version = int;

struct Device {
  int index = 0;
  std::string name;
  int capability = 0;  ///< The compute capability: 75 for `sm_75`.
  std::size_t memory = 0;
  std::size_t freeMemory = 0;  ///< Free bytes at the time when the device was selected.
  std::array<char, 16> uuid = {};
};

/// The CUDA support that this machine and this build offer.
struct Probe {
  Version runtime = 0;           ///< The CUDA version that built this program.
  Version driver = 0;            ///< The newest CUDA version that the driver supports.
  std::string driverRelease;     ///< The driver's release, such as `535.183.01`, or empty.
  std::optional<Device> device;  ///< The first usable GPU, in the order that `probe` tries.
  std::string problem;           ///< If there is no device: why, and what the user can do.
};

/// Looks for a usable GPU. Never throws, and works without a driver. Processes that pass 0, 1, 2
/// and so on as `turn` are spread evenly over the GPUs.
Probe probe(int turn = 0);

/// An engine whose volumes are plain CUDA arrays. It needs no OpenGL.
std::unique_ptr<Engine> makeEngine(const Device& device);

// These let an engine work beside other libraries that use the GPU.

/// The GPU of this index. Throws an `Error` if it cannot be used.
Device deviceAt(int index);
/// Lets the calling thread use the engines of that GPU.
void makeCurrent(int index);
/// The handle of the stream on which a CUDA engine queues all its work.
std::uintptr_t streamOf(const Engine& engine);
/// Memory on the current GPU that needs no engine. Freeing it waits for the work of every stream.
std::shared_ptr<void> allocateForExport(std::size_t bytes);

}  // namespace vxs::cuda
