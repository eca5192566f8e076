#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "volume/compute/content_version.hpp"
#include "volume/compute/kernel_call.hpp"
#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/slab_transfer.hpp"
#include "volume/core/progress.hpp"
#include "volume/model/host_volume.hpp"

namespace vxs {

struct Layout {
  Int3 size;
  Role role = Role::Intensities;
  VoxelType type = VoxelType::Uint16;

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// A volume in an engine's memory. Only the engine that made it can read or write it.
class Voxels {
 public:
  explicit Voxels(Layout layout) : layout_(layout) {}
  Voxels(const Voxels&) = delete;
  Voxels& operator=(const Voxels&) = delete;
  virtual ~Voxels() = default;

  const Layout& layout() const { return layout_; }
  Int3 size() const { return layout_.size; }
  VoxelType type() const { return layout_.type; }
  bool isFloat() const { return layout_.type == VoxelType::Float32; }

  ContentVersion version;  ///< Code that writes the voxels must update this version.

 private:
  Layout layout_;
};

using VoxelsPtr = std::shared_ptr<const Voxels>;

/// The input of a measurement or a threshold: intensities, optionally restricted to the voxels of
/// some labels.
struct MaskedImage {
  const Voxels& intensities;
  const Voxels* labels = nullptr;  ///< The label volume; null while nothing is labelled.
  /// Only voxels with one of these labels are included. An empty list includes all voxels.
  std::span<const Level> within;
  /// Voxels of other grey levels are missing, and not included. Floats must be finite instead.
  LevelRange valid = kAllLevels;
  VoxelsPtr owned = {};  ///< Keeps `labels` alive if they were made for this purpose.
};

/// The volumes that a kernel reads and writes. Any of them may be null.
struct Operands {
  const Voxels* values = nullptr;
  const Voxels* labels = nullptr;
  Voxels* out = nullptr;
};

/// A voxel count for each 16-bit grey level.
using Histogram = std::vector<std::int64_t>;

/// The bits behind a `LabelFilter` for `labels`; none for an empty list, which passes everything.
std::vector<std::uint32_t> labelBits(std::span<const Level> labels);

/// Holds volumes, and runs the kernels from which all operations are composed. An engine is used by
/// one thread, and outlives its volumes.
class Engine {
 public:
  using SlabConsumer = std::function<void(Slices, std::span<const std::byte>)>;

  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The bytes of memory that were available for volumes when the engine started.
  virtual std::size_t capacity() const = 0;
  /// Whether volumes live in host memory, so that uploads and downloads need no copy.
  virtual bool isOnHost() const = 0;
  /// The bytes of engine memory that a 16-bit volume of `size` takes. Floats take at most twice
  /// as many.
  virtual std::size_t bytesFor(Int3 size) const = 0;
  /// Frees the memory that the engine has pooled for later volumes and scratch.
  virtual void trim() = 0;

  /// A volume with arbitrary contents. Throws `OutOfMemory`.
  std::shared_ptr<Voxels> allocate(const Layout& layout);
  /// Like `allocate`, but prefers the pooled volume whose contents are closest to `wanted`. The
  /// volume keeps its old contents and its `version`.
  virtual std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) = 0;
  virtual VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) = 0;
  /// Hands the whole volume to `consume` in slabs, in order. Each span lasts for that call only.
  virtual void download(const Voxels& voxels, const SlabConsumer& consume) = 0;
  // Slab transfer for out-of-core runs. An engine whose volumes are textures does not support it.
  virtual std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) = 0;
  virtual std::unique_ptr<SlabDownloader> makeSlabDownloader() = 0;
  /// Blocks until all queued work has finished.
  virtual void wait() = 0;
  /// Like `wait`, and also hands any textures back to OpenGL. Views may block until it is called.
  virtual void finish() = 0;

  /// Runs a kernel on each of `items`, which must be whole slices unless the kernel says otherwise.
  /// `cost` estimates the instructions per item, and sets how the work is divided. The call
  /// advances `progress` by 1 in all, and may return before the work is done: later calls are
  /// ordered after it.
  virtual void launch(const KernelCall& kernel, const Operands& operands, const Box& items,
                      double cost, Progress& progress) = 0;
  /// Whether the engine has an optimised version of this kernel, faster than its portable one.
  virtual bool specialises(std::type_index kernel) const = 0;

  /// Allocates memory for kernels, which the host must not dereference. It is freed only after the
  /// queued work that uses it has finished. Throws `OutOfMemory`.
  virtual std::shared_ptr<void> allocateScratch(std::size_t bytes) = 0;
  virtual void clearScratch(void* scratch, std::size_t bytes) = 0;
  virtual void writeScratch(void* scratch, std::span<const std::byte> contents) = 0;
  virtual void readScratch(const void* scratch, std::span<std::byte> contents) = 0;
  /// Calls `count` with a zeroed histogram in scratch memory, and returns what its kernels added.
  virtual Histogram countByLevel(const std::function<void(void* table)>& count) = 0;
};

}  // namespace vxs
