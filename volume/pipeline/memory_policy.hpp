#pragma once

#include "volume/ops/step.hpp"
#include "volume/streaming/memory_budget.hpp"

namespace vxs {

/// The limits of the display on the volumes that a window can show.
struct DisplayLimits {
  int longestSide = 0;          ///< The longest side of a 3D texture.
  bool sharesTextures = false;  ///< Whether the engine's volumes are the textures that are drawn.
  bool isSoftware = false;      ///< Whether the CPU does the drawing.
};

/// Decides how much of a scan the window can load, given the memory and the texture size limit. It
/// is immutable, so any thread may use it.
class MemoryPolicy {
 public:
  /// Measures the memory that is free now, and uses at most `limit` bytes of it.
  MemoryPolicy(const Engine& engine, std::optional<std::uint64_t> limit,
               const DisplayLimits& display);

  const MemoryBudget& budget() const { return budget_; }
  bool isOnHost() const { return engine_.isOnHost(); }
  /// The memory limit that the user set, in bytes.
  std::optional<std::uint64_t> limit() const { return limit_; }
  /// The memory that a document may use for cached intermediate results.
  std::size_t checkpointBytes() const;
  /// The peak memory needed to run and display the steps, for worst-case voxel values.
  MemoryRequirement memoryRequirement(const Steps& steps, const Scan& scan) const;

  /// Returns the downsampled overview to load, or nothing if the whole scan fits.
  std::optional<RegionOfInterest> overviewFor(const Grid& whole, VoxelType type,
                                              bool hasLabels) const;
  /// Returns `box` at full resolution, or downsampled if steps would otherwise not fit in memory.
  RegionOfInterest regionOf(const Grid& whole, VoxelType type, const Box& box) const;
  /// Proposes a box in `within` around `centre`, small enough for fast work at full resolution.
  Box proposeRegion(Int3 centre, VoxelType type, const Box& within) const;

 private:
  /// Whether a scan of this size fits in a texture, and in memory with `volumes` 16-bit buffers.
  bool holds(Int3 size, VoxelType type, std::size_t volumes) const;
  bool fitsWithSteps(Int3 size, VoxelType type) const;

  const Engine& engine_;
  MemoryBudget budget_;
  std::optional<std::uint64_t> limit_;
  DisplayLimits display_;
  std::int64_t interactiveVoxels_ = 0;
};

}  // namespace vxs
