#include "volume/pipeline/memory_policy.hpp"

#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/job_spec.hpp"

namespace vxs {

MemoryPolicy::MemoryPolicy(const Engine& engine, std::optional<std::uint64_t> limit,
                           const DisplayLimits& display)
    : engine_(engine),
      budget_(engine, limit),
      limit_(limit),
      display_(display),
      interactiveVoxels_(display.isSoftware || engine.isOnHost() ? 1 << 25 : 1 << 27) {}

std::size_t MemoryPolicy::checkpointBytes() const {
  // Two thirds are left for the running step, the textures, and other programs.
  return std::min<std::size_t>(engine_.capacity(), limit_.value_or(SIZE_MAX)) / 3;
}

MemoryRequirement MemoryPolicy::memoryRequirement(const Steps& steps, const Scan& scan) const {
  const Steps active = activeSteps(steps);
  std::size_t drawn = display_.sharesTextures ? 0 : 1 + scan.labels.layers.size();
  // The views hold the previous result's textures while the next result is computed.
  for (const Role role : {Role::Intensities, Role::Labels}) {
    if (anyStepWrites(active, role)) drawn += display_.sharesTextures ? 1 : 2;
  }
  std::size_t bytes = drawn * engine_.bytesFor(scan.grid.size);
  for (const auto& [name, image] : scan.images) {
    if (!display_.sharesTextures)
      bytes +=
          engine_.bytesFor(image.scan->grid.size) * bytesOf(image.scan->voxelType) / sizeof(Level);
  }
  return inCoreRequirement(engine_, active, scan) + MemoryRequirement{0, bytes};
}

bool MemoryPolicy::holds(Int3 size, VoxelType type, std::size_t volumes) const {
  return largestOf(size) <= display_.longestSide &&
         budget_.holds({voxelCount(size) * bytesOf(type), volumes * engine_.bytesFor(size)});
}

bool MemoryPolicy::fitsWithSteps(Int3 size, VoxelType type) const {
  // This many volumes suffice for a filter, a threshold and `islands`, with their textures.
  constexpr std::size_t kVolumes = 12;
  return holds(size, type, kVolumes * bytesOf(type) / sizeof(Level));
}

std::optional<RegionOfInterest> MemoryPolicy::overviewFor(const Grid& whole, VoxelType type,
                                                          bool hasLabels) const {
  const std::size_t copies = engine_.isOnHost() || display_.sharesTextures ? 1 : 2;
  if (holds(whole.size, type,
            copies * bytesOf(type) / sizeof(Level) +
                (hasLabels ? copies + (engine_.isOnHost() ? 1 : 0) : 0)))
    return std::nullopt;
  return finestRegionOfInterest(whole, wholeBox(whole.size), [&](Int3 size) {
    return fitsWithSteps(size, type) && voxelCount(size) <= interactiveVoxels_;
  });
}

RegionOfInterest MemoryPolicy::regionOf(const Grid& whole, VoxelType type, const Box& box) const {
  return finestRegionOfInterest(whole, box, [&](Int3 size) { return fitsWithSteps(size, type); });
}

Box MemoryPolicy::proposeRegion(Int3 centre, VoxelType type, const Box& within) const {
  // Limit the box to three quarters of the longest side, to keep its handles off the views' edges.
  const int longest = largestOf(within.size) * 3 / 4;
  Box box = largestBoxAbout(centre - within.origin, within.size, [&](Int3 size) {
    return fitsWithSteps(size, type) && voxelCount(size) <= interactiveVoxels_ &&
           largestOf(size) <= longest;
  });
  box.origin = box.origin + within.origin;
  return box;
}

}  // namespace vxs
