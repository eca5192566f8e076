#pragma once

#include <optional>
#include "volume/compute/state.hpp"

// Memory requirements of steps, computed in advance as bounds that hold for any voxel values.
namespace vxs {

/// An amount of host memory and of engine memory (the GPU's, for CUDA), in bytes.
struct MemoryRequirement {
  std::size_t host = 0;
  std::size_t engine = 0;

  friend MemoryRequirement operator+(const MemoryRequirement& a, const MemoryRequirement& b) {
    return {a.host + b.host, a.engine + b.engine};
  }
  friend MemoryRequirement max(const MemoryRequirement& a, const MemoryRequirement& b) {
    return {std::max(a.host, b.host), std::max(a.engine, b.engine)};
  }
};

/// The limits on how much engine memory and host memory a run may use.
class MemoryBudget {
 public:
  /// Budgets the free host memory and the free engine memory, each capped at `limit`.
  MemoryBudget(const Engine& engine, std::optional<std::uint64_t> limit);

  /// Adds the program's overhead, a quarter of the total up to a cap, to a requirement. For the CPU
  /// engine, engine memory is counted as host memory.
  MemoryRequirement withOverhead(MemoryRequirement usage) const;
  bool holds(const MemoryRequirement& usage) const;
  /// Returns the smallest requirement that covers both `a` and `b`.
  MemoryRequirement greater(const MemoryRequirement& a, const MemoryRequirement& b) const;
  /// Returns the host bytes that are left in the budget once `usage` is allocated.
  std::size_t spareBeside(const MemoryRequirement& usage) const;

  /// Formats a requirement, such as `2.1 GB of GPU memory and 800 MB of host memory`.
  std::string describe(const MemoryRequirement& usage) const;
  /// Explains an excess, such as `needs 9.5 GB of GPU memory, and 8.1 GB may be used`.
  std::string shortfall(const MemoryRequirement& usage) const;

 private:
  bool onHost_;
  MemoryRequirement limit_;
};

/// The description of one stage of a run, such as a step, for planning memory.
struct StageMemory {
  std::string_view kind;  ///< Stages of one kind differ only in their arguments.
  std::optional<Role> writes;
  bool writesImage = false;            ///< A stage that writes labels may write an image too.
  std::string image;                   ///< The image that the stage writes, or else reads.
  VoxelType type = VoxelType::Uint16;  ///< That image's type after the stage.
  unsigned layers = 0;                 ///< The most layers of labels that it may leave.
  std::function<std::size_t(const Grid&)> scratchBytes;

  std::size_t tableBytes = 0;  ///< The part of `scratchBytes` that no volume's size affects.

  /// `scratchBytes` without fixed-size tables, which count as the program's overhead.
  std::size_t variableScratchBytes(const Grid& grid) const;
};

/// Returns the peak engine memory for the results and scratch of stages that keep the grid, without
/// their input. `afterwards` is the scratch of whatever reads the last result.
std::size_t workingBytes(const Engine& engine, std::span<const StageMemory> stages,
                         const Grid& grid, std::size_t afterwards = 0);

/// Returns the memory that a consumer, such as a file writer, needs for a result of this size.
using ResultRequirement = std::function<MemoryRequirement(Int3 size)>;

}  // namespace vxs
