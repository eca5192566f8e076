#pragma once

#include <array>
#include <bitset>
#include <span>

#include "app/batch/ranks.hpp"
#include "app/common/engine_choice.hpp"

// Divides one machine's cores, memory and GPUs among the ranks that run on it.
namespace vxs::app::batch {

/// The resources that one rank sees at start-up. It is sent between ranks as raw bytes.
struct RankResources {
  std::bitset<1024> cores;
  std::uint64_t freeMemory = 0;
  std::array<char, 16> gpu = {};    ///< The GPU's UUID, as ranks may number GPUs differently.
  std::uint64_t freeGpuMemory = 0;  ///< It is 0 on a rank without a GPU.
};

struct ResourceShare {
  int threads = 1;
  /// One limit for host and GPU, like `--memory`. GPU memory lowers it only if the GPU is shared.
  std::uint64_t memory = 0;
};

/// Computes rank `own`'s share. Each core counts for one rank; each rank gets at least a thread.
ResourceShare shareOf(std::span<const RankResources> allResources, std::size_t own);

/// Every rank must call this. It sets this rank's GPU in `engine`, and its memory limit unless the
/// user gave one. Returns how many threads the rank may run.
int acquireResourceShare(Ranks& ranks, EngineOptions& engine);

}  // namespace vxs::app::batch
