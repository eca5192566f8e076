#include "cuda/engine/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "cuda/kernels/kernel_table.hpp"
#include "cuda/runtime/check.hpp"

namespace vxs::cuda {
namespace {

constexpr int kOldestCapability = 75;

std::string installedDriverRelease() {
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return release;
}

/// Lists each GPU's compute capability. Unlike `selectDevice`, it takes no device memory.
std::vector<int> capabilitiesOfDevices() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  std::vector<int> capabilities(count);
  for (int index = 0; index < count; ++index) {
    int major = 0;
    int minor = 0;
    // If a query fails, the capability stays 0 and the device counts as too old.
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index);
    capabilities[index] = 10 * major + minor;
  }
  cudaGetLastError();
  return capabilities;
}

Device firstUsableDevice(int turn) {
  std::string reason = "CUDA finds none";
  for (const int index : deviceSearchOrder(capabilitiesOfDevices(), turn)) {
    try {
      return selectDevice(index);
    } catch (const Error& error) {
      reason = error.what();  // try the next GPU
    }
  }
  throw Error(reason);
}

}  // namespace

std::vector<int> deviceSearchOrder(const std::vector<int>& capabilities, int turn) {
  std::vector<int> all(capabilities.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> order = all;
  std::erase_if(order, [&](int index) { return capabilities[index] < kOldestCapability; });
  if (order.empty()) return all;
  std::ranges::rotate(order, order.begin() + turn % std::ssize(order));
  return order;
}

Device selectDevice(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describe the GPU");
  Device device{index, properties.name, 10 * properties.major + properties.minor,
                properties.totalGlobalMem};
  if (device.capability < kOldestCapability) {
    throw Error(fmt::format(
        "the {} is too old: it has compute capability {}.{}, and 7.5 (Turing) or newer is needed",
        device.name, properties.major, properties.minor));
  }
  check(cudaSetDevice(index), "start on the GPU");
  checkKernelsLoad();
  // The memory query also fails if an earlier fault has left the GPU unusable to this process.
  std::size_t total = 0;
  check(cudaMemGetInfo(&device.freeMemory, &total), "measure the GPU's memory");
  std::ranges::copy(properties.uuid.bytes, device.uuid.begin());
  return device;
}

std::optional<std::string> driverProblem(Version runtime, Version driver,
                                         const std::string& release) {
  if (driver == 0 && release.empty())
    return "No NVIDIA driver was found. If there is an NVIDIA GPU, install its driver.";
  if (driver == 0) {
    return fmt::format(
        "The NVIDIA driver {} is loaded, but its libcuda.so.1 was not found. On Debian, install "
        "libcuda1.",
        release);
  }
  // A driver runs programs built with any CUDA minor version of the driver's major version.
  const int needed = runtime / 1000;
  if (driver / 1000 >= needed) return std::nullopt;
  const char* oldestRelease =
      needed == 12 ? " (525 or newer)" : (needed == 13 ? " (580 or newer)" : "");
  return fmt::format(
      "The NVIDIA driver{}{} is too old: it supports CUDA {}.{}, and this program was built with "
      "CUDA {}. Update the driver{}{}.",
      release.empty() ? "" : " ", release, driver / 1000, driver % 1000 / 10, needed, oldestRelease,
      driver >= 12000 ? ", or build with scripts/run, which fetches a toolkit that fits" : "");
}

Device deviceAt(int index) {
  Version driver = 0;
  cudaDriverGetVersion(&driver);
  if (const auto problem = driverProblem(CUDART_VERSION, driver, installedDriverRelease()))
    throw Error(*problem);
  return selectDevice(index);
}

void makeCurrent(int index) { check(cudaSetDevice(index), "start on the GPU"); }

std::shared_ptr<void> allocateForExport(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocate an array");
  return {memory, cudaFree};
}

Probe probe(int turn) {
  Probe found;
  found.runtime = CUDART_VERSION;
  found.driverRelease = installedDriverRelease();
  cudaDriverGetVersion(&found.driver);
  if (const auto problem = driverProblem(found.runtime, found.driver, found.driverRelease)) {
    found.problem = *problem;
    return found;
  }
  try {
    found.device = firstUsableDevice(turn);
  } catch (const Error& error) {
    found.problem = fmt::format("No GPU can be used: {}.", error.what());
  }
  return found;
}

}  // namespace vxs::cuda
