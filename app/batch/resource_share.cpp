#include "app/batch/resource_share.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "app/common/report.hpp"
#include "cuda/engine/cuda.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"

namespace vxs::app::batch {
namespace {

using Cores = decltype(RankResources::cores);

Cores coresOf(pid_t process) {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(process, sizeof allowed, &allowed) == 0;
  Cores cores;
  for (std::size_t core = 0; core < cores.size(); ++core)
    cores[core] =
        known ? CPU_ISSET(core, &allowed) != 0 : core < std::thread::hardware_concurrency();
  return cores;
}

int threadsOf(std::span<const RankResources> allResources, std::size_t own) {
  std::vector<int> counts(allResources.size());
  for (std::size_t core = 0; core < Cores().size(); ++core) {
    int* fewest = nullptr;
    for (std::size_t i = 0; i < allResources.size(); ++i) {
      if (allResources[i].cores[core] && (fewest == nullptr || counts[i] < *fewest))
        fewest = &counts[i];
    }
    if (fewest != nullptr) ++*fewest;
  }
  return std::max(counts[own], 1);
}

std::vector<RankResources> gatherResources(Ranks& ranks, const RankResources& own) {
  static_assert(std::is_trivially_copyable_v<RankResources>);
  std::vector<RankResources> allResources;
  for (const std::string& bytes :
       ranks.gatherOnMachine({reinterpret_cast<const char*>(&own), sizeof own}))
    std::memcpy(&allResources.emplace_back(), bytes.data(), sizeof own);
  return allResources;
}

/// Unless told otherwise, Open MPI confines each of one or two ranks to a single core.
void noticeIdleCores(std::span<const RankResources> allResources) {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return;
  Cores used;
  for (const RankResources& resources : allResources) used |= resources.cores;
  if (const std::size_t offered = coresOf(getppid()).count(); used.count() < offered) {
    printNotice(
        fmt::format("The ranks are bound to {} of {} cores; mpirun --bind-to none lets "
                    "them share all.",
                    used.count(), offered));
  }
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

ResourceShare shareOf(std::span<const RankResources> allResources, std::size_t own) {
  // Use the least free memory that any rank saw, which includes the other ranks' start-up cost.
  std::uint64_t host = allResources[own].freeMemory;
  std::uint64_t gpu = allResources[own].freeGpuMemory;
  std::uint64_t onGpu = 0;
  for (const RankResources& resources : allResources) {
    host = std::min(host, resources.freeMemory);
    if (resources.freeGpuMemory == 0 || resources.gpu != allResources[own].gpu) continue;
    gpu = std::min(gpu, resources.freeGpuMemory);
    ++onGpu;
  }
  host /= allResources.size();
  return {threadsOf(allResources, own), onGpu > 1 ? std::min(host, gpu / onGpu) : host};
}

int acquireResourceShare(Ranks& ranks, EngineOptions& engine) {
  engine.gpuTurn = ranks.localRank();
  const bool several = ranks.size() > 1;
  const std::optional<cuda::Device> gpu = several && engine.choice != EngineOptions::Choice::Cpu
                                              ? cuda::probe(engine.gpuTurn).device
                                              : std::nullopt;
  RankResources resources{coresOf(0), cpu::availableMemory()};
  if (gpu) {
    resources.gpu = gpu->uuid;
    resources.freeGpuMemory = gpu->freeMemory;
  }
  const std::vector<RankResources> allResources = gatherResources(ranks, resources);
  if (ranks.rank() == 0) noticeIdleCores(allResources);
  const ResourceShare share = shareOf(allResources, ranks.localRank());
  if (!several) return share.threads;
  if (!engine.memory && allResources.size() > 1) engine.memory = share.memory;
  report(
      {JobEvent::Kind::Rank,
       fmt::format("process {} on {}, {} thread{}, {}, {}", getpid(), hostName(), share.threads,
                   share.threads == 1 ? "" : "s", formatBytes(engine.memory.value_or(share.memory)),
                   gpu ? fmt::format("GPU {} ({})", gpu->index, gpu->name) : "no GPU")},
      fmt::format("rank {}", ranks.rank()));
  return share.threads;
}

}  // namespace vxs::app::batch
