#include "volume/streaming/memory_budget.hpp"

#include <fmt/core.h>

#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

// The program, its threads and the buffers of its files take up to 70 MB, and CUDA's driver about
// 130 more. On a GPU, the pool of scratch memory grows in steps of 32 MB.
constexpr std::size_t kHostOverhead = std::size_t{128} << 20;
constexpr std::size_t kHostOverheadWithCuda = std::size_t{256} << 20;
constexpr std::size_t kGpuOverhead = std::size_t{128} << 20;

std::size_t addOverhead(std::size_t usage, std::size_t most) {
  return usage + std::min(usage / 3, most);
}

/// How many 16-bit volumes hold the stages' results. Those of each image and layer alternate
/// between two volumes. A result that was predicted as floats may be grey levels, which then lie
/// idle in the pool, so floats get a third.
std::size_t resultVolumes(std::span<const StageMemory> stages) {
  std::map<std::pair<std::string, VoxelType>, std::size_t> images;
  std::size_t labelSteps = 0;
  std::size_t layers = 0;
  for (const StageMemory& stage : stages) {
    if (stage.writesImage) ++images[{stage.image, stage.type}];
    if (stage.writes == Role::Labels) ++labelSteps;
    layers = std::max<std::size_t>(layers, stage.layers);
  }
  std::size_t volumes = std::min<std::size_t>(labelSteps, 2) * layers;
  for (const auto& [image, count] : images)
    volumes += image.second == VoxelType::Float32 ? 2 * std::min<std::size_t>(count, 3)
                                                  : std::min<std::size_t>(count, 2);
  return volumes;
}

}  // namespace

MemoryBudget::MemoryBudget(const Engine& engine, std::optional<std::uint64_t> limit)
    : onHost_(engine.isOnHost()),
      limit_{std::min<std::size_t>(cpu::availableMemory(), limit.value_or(SIZE_MAX)),
             std::min<std::size_t>(engine.capacity(), limit.value_or(SIZE_MAX))} {}

MemoryRequirement MemoryBudget::withOverhead(MemoryRequirement usage) const {
  if (onHost_) return {addOverhead(usage.host + usage.engine, kHostOverhead), 0};
  return {addOverhead(usage.host, kHostOverheadWithCuda), addOverhead(usage.engine, kGpuOverhead)};
}

bool MemoryBudget::holds(const MemoryRequirement& usage) const {
  const MemoryRequirement demand = withOverhead(usage);
  return demand.host <= limit_.host && demand.engine <= limit_.engine;
}

MemoryRequirement MemoryBudget::greater(const MemoryRequirement& a,
                                        const MemoryRequirement& b) const {
  return onHost_ ? MemoryRequirement{std::max(a.host + a.engine, b.host + b.engine), 0} : max(a, b);
}

std::size_t MemoryBudget::spareBeside(const MemoryRequirement& usage) const {
  const std::size_t own =
      std::min(limit_.host / 4, onHost_ ? kHostOverhead : kHostOverheadWithCuda);
  return limit_.host - std::min(limit_.host, own + usage.host + (onHost_ ? usage.engine : 0));
}

std::string MemoryBudget::describe(const MemoryRequirement& usage) const {
  const MemoryRequirement demand = withOverhead(usage);
  if (onHost_) return formatBytes(demand.host) + " of memory";
  return fmt::format("{} of GPU memory and {} of host memory", formatBytes(demand.engine),
                     formatBytes(demand.host));
}

std::string MemoryBudget::shortfall(const MemoryRequirement& usage) const {
  const MemoryRequirement demand = withOverhead(usage);
  const bool onGpu = demand.engine > limit_.engine;
  return fmt::format(
      "needs {} of {}memory, and {} may be used", formatBytes(onGpu ? demand.engine : demand.host),
      onGpu ? "GPU " : (onHost_ ? "" : "host "), formatBytes(onGpu ? limit_.engine : limit_.host));
}

std::size_t StageMemory::variableScratchBytes(const Grid& grid) const {
  constexpr std::size_t kLargestTable = 8 << 20;
  const std::size_t all = scratchBytes(grid);
  return all - std::min({all, tableBytes, kLargestTable});
}

std::size_t workingBytes(const Engine& engine, std::span<const StageMemory> stages,
                         const Grid& grid, std::size_t afterwards) {
  const std::size_t volume = engine.bytesFor(grid.size);
  Grid padded = grid;  // some scratch memory holds volumes, which the engine may pad
  padded.size.z = static_cast<int>(volume / sizeof(Level) / grid.size.x / grid.size.y);
  // A step's temporary volumes stay in the engine's pool while other steps run: up to two of
  // intensities, and one of labels. A step on floats may leave some of either type.
  std::array<std::array<std::size_t, 2>, 2> leftBehind{};  // per role: largest, second largest
  std::vector<std::size_t> scratch;
  const auto leftBy = [&](std::size_t i) {
    const std::size_t volumes =
        stages[i].writes == Role::Labels ? std::max(stages[i].layers, 1U) : 2;
    return std::min(scratch[i], volumes * (stages[i].type == VoxelType::Float32 ? 3 : 1) * volume);
  };
  for (std::size_t i = 0; i < stages.size(); ++i) {
    scratch.push_back(stages[i].variableScratchBytes(padded));
    if (const std::optional<Role> role = stages[i].writes) {
      auto& [most, next] = leftBehind.at(static_cast<int>(*role));
      next = std::max(next, std::min(most, leftBy(i)));
      most = std::max(most, leftBy(i));
    }
  }
  const std::size_t allLeft = leftBehind[0][0] + leftBehind[1][0];
  std::size_t peak = afterwards + allLeft;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    std::size_t byOthers = allLeft;
    if (const std::optional<Role> role = stages[i].writes) {
      const auto& [most, next] = leftBehind.at(static_cast<int>(*role));
      if (leftBy(i) == most) byOthers -= most - next;
    }
    peak = std::max(peak, scratch[i] + byOthers);
  }
  return resultVolumes(stages) * volume + peak;
}

}  // namespace vxs
