#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "volume/core/host_volume.hpp"
#include "volume/core/progress.hpp"
#include "volume/engine/arithmetic.hpp"
#include "volume/engine/edition.hpp"
#include "volume/engine/ports.hpp"

namespace vxs {

namespace kernels {
struct Kernel;
}

/// What a volume holds, which decides the format of its texture.
enum class Role { Intensities, Labels };

struct Layout {
  Int3 size;
  Role role = Role::Intensities;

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

  Edition edition;  ///< Whoever writes the voxels keeps it true.

 private:
  Layout layout_;
};

/// Weights along x, y and z. Each list has an odd length, is not negative, and sums to 1.
struct SeparableKernel {
  std::array<std::vector<float>, 3> weights;

  Int3 radius() const {
    const auto half = [&](std::size_t axis) {
      return static_cast<int>(weights.at(axis).size() / 2);
    };
    return {half(0), half(1), half(2)};
  }
};

/// The length of a vector of three correlations, such as a gradient.
struct VectorLength {
  std::array<SeparableKernel, 3> parts;  ///< Of one radius; alike but for each one's own axis.
  float base = 0;                        ///< Taken from each level first, which keeps the digits.
  float factor = 1;                      ///< From the length to the level that is written.
  float ceiling = kMaxLevel;
};

/// The labelled volume that a primitive reads.
struct Segmentation {
  const Voxels& intensities;
  const Voxels* labels = nullptr;  ///< Null while nothing is labelled.
  /// Only voxels with one of these labels are seen. Empty for all voxels.
  std::span<const Level> within;
};

/// The volumes of a portable kernel. Any may be null.
struct Operands {
  const Voxels* values = nullptr;
  const Voxels* labels = nullptr;
  Voxels* out = nullptr;
};

/// A count for each level.
using Histogram = std::vector<std::int64_t>;

/// The bits behind a `LabelFilter` for `labels`; none for an empty list, which passes everything.
std::vector<std::uint32_t> labelBits(std::span<const Level> labels);

/// The largest window of `Engine::median`, in voxels. Counts within it fit 16-bit lanes.
inline constexpr std::int64_t kMaxMedianWindow = 65535;

/// Holds volumes, and runs the few tuned primitives and the portable kernels from which all
/// operations are composed.
///
/// A primitive writes the voxels of `box` in `out`, and no others. It reads its input around the
/// box, repeating the edge voxel outside the volume. Input and output are distinct volumes of one
/// size. It advances `progress` by 1 in all, and may return before the work is done: later calls
/// are ordered after it.
///
/// An engine is used by one thread, and outlives its volumes.
class Engine {
 public:
  using SlabConsumer = std::function<void(Slices, std::span<const Level>)>;

  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// The bytes of memory that volumes could take when the engine started.
  virtual std::size_t capacity() const = 0;
  /// Whether that memory is the host's, so that nothing is copied on its way in or out.
  virtual bool isOnHost() const = 0;
  /// How much of it a volume of this size takes.
  virtual std::size_t bytesFor(Int3 size) const = 0;
  /// Gives back the memory that it keeps for later volumes and scratch.
  virtual void trim() = 0;

  /// A volume with arbitrary contents. Throws `OutOfMemory`.
  std::shared_ptr<Voxels> allocate(const Layout& layout);
  /// The same, but it still holds what its edition says: of the free volumes, the nearest to
  /// `wanted`.
  virtual std::shared_ptr<Voxels> recycle(const Layout& layout, const Edition& wanted) = 0;
  virtual std::shared_ptr<const Voxels> upload(std::shared_ptr<const HostVolume> source,
                                               Role role) = 0;
  /// Hands the whole volume to `consume` in slabs, in order. Each span lasts for that call only.
  virtual void download(const Voxels& voxels, const SlabConsumer& consume) = 0;
  // An engine on OpenGL's textures has no ports.
  virtual std::unique_ptr<Inlet> makeInlet(const Layout& layout) = 0;
  virtual std::unique_ptr<Outlet> makeOutlet() = 0;
  /// Waits for all work.
  virtual void wait() = 0;
  /// Also hands any textures back to OpenGL. Views may be kept waiting until this is called.
  virtual void finish() = 0;

  /// Correlates in floating point and rounds once. Engines agree within one level.
  virtual void convolve(const Voxels& in, Voxels& out, const SeparableKernel& kernel,
                        const Box& box, Progress& progress) = 0;
  /// The median of the box that reaches `radius` to each side, of at most `kMaxMedianWindow`.
  virtual void median(const Voxels& in, Voxels& out, Int3 radius, const Box& box,
                      Progress& progress) = 0;
  /// Writes the labels that result when `claim` selects the seen voxels that lie in `range`.
  virtual void threshold(const Segmentation& in, Voxels& out, LevelRange range, Claim claim,
                         const Box& box, Progress& progress) = 0;
  /// The least and the greatest of the seen levels in `box`; empty if none is seen.
  virtual LevelRange levelRange(const Segmentation& in, const Box& box, Progress& progress) = 0;

  // Shortcuts that an engine may have for what portable kernels also do. Each returns false, having
  // done nothing, if there is none for its arguments.

  static constexpr int kNearbyReach = 2;
  /// The least or greatest of a box that reaches at most `kNearbyReach` to each side.
  virtual bool nearbyExtreme(const Voxels& /*in*/, Voxels& /*out*/, Int3 /*radius*/,
                             bool /*greatest*/, const Box& /*box*/, Progress& /*progress*/) {
    return false;
  }
  virtual bool vectorLength(const Voxels& /*in*/, Voxels& /*out*/, const VectorLength& /*length*/,
                            const Box& /*box*/, Progress& /*progress*/) {
    return false;
  }

  /// Runs a portable kernel on each of `items`, whole slices of them, which take about `cost`
  /// instructions each.
  virtual void launch(const kernels::Kernel& kernel, const Operands& operands, const Box& items,
                      double cost, Progress& progress) = 0;
  /// Memory for kernels, which the host must not touch. Work that uses it ends before it is freed.
  /// Throws `OutOfMemory`.
  virtual std::shared_ptr<void> allocateScratch(std::size_t bytes) = 0;
  virtual void clearScratch(void* scratch, std::size_t bytes) = 0;
  virtual void writeScratch(void* scratch, std::span<const std::byte> contents) = 0;
  virtual void readScratch(const void* scratch, std::span<std::byte> contents) = 0;
  /// Lends `count` a histogram of zeros in scratch memory, and returns what its kernels added.
  virtual Histogram countByLevel(const std::function<void(void* table)>& count);
};

}  // namespace vxs
