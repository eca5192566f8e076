#include "volume/compute/cpu/cpu_engine.hpp"

#include <fmt/core.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <cstring>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/volume_pool.hpp"
#include "volume/core/text.hpp"

namespace vxs::cpu {
namespace {

class HostVoxels final : public Voxels {
 public:
  /// Allocates a writable volume for the result of a kernel.
  explicit HostVoxels(const Layout& layout)
      : Voxels(layout),
        writable_(std::make_shared<HostVolume>(layout.size, layout.type)),
        volume_(writable_) {}
  /// Wraps a scan's volume, read-only and without copying it.
  HostVoxels(std::shared_ptr<const HostVolume> source, Role role)
      : Voxels({source->size(), role, source->type()}), volume_(std::move(source)) {}

  static const HostVolume& of(const Voxels& voxels) {
    return *dynamic_cast<const HostVoxels&>(voxels).volume_;
  }
  static HostVolume& of(Voxels& voxels) { return *dynamic_cast<HostVoxels&>(voxels).writable_; }

 private:
  std::shared_ptr<HostVolume> writable_;
  std::shared_ptr<const HostVolume> volume_;
};

class HostSlabUploader final : public SlabUploader {
 public:
  explicit HostSlabUploader(const Layout& layout) : voxels_(std::make_shared<HostVoxels>(layout)) {}

  void fill(const SliceSource& source, Slices slices, const Voxels* earlier, int shared) override {
    HostVolume& volume = HostVoxels::of(*voxels_);
    tbb::parallel_for(0, shared, [&](int z) {
      std::ranges::copy(HostVoxels::of(*earlier).bytes({slices.count - shared + z, 1}),
                        volume.bytes({z, 1}).begin());
    });
    if (const int rest = slices.count - shared; rest > 0)
      source({slices.first + shared, rest}, volume.bytes({shared, rest}));
  }
  std::shared_ptr<Voxels> voxels() const override { return voxels_; }

 private:
  std::shared_ptr<Voxels> voxels_;
};

class HostSlabDownloader final : public SlabDownloader {
 public:
  void drain(const Voxels& voxels, Slices slices, const SliceSink& sink) override {
    sink(HostVoxels::of(voxels).bytes(slices));
  }
};

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(bool specialised) : specialised_(specialised) {}

  std::size_t capacity() const override { return capacity_; }
  bool isOnHost() const override { return true; }
  std::size_t bytesFor(Int3 size) const override { return voxelCount(size) * sizeof(Level); }
  void trim() override { pool_.trim(); }

  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    return pool_.acquire(layout, wanted, [&] { return std::make_shared<HostVoxels>(layout); });
  }

  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    return std::make_shared<HostVoxels>(std::move(source), role);
  }

  void download(const Voxels& voxels, const SlabConsumer& consume) override {
    constexpr std::int64_t kSlabVoxels = 1 << 23;
    forEachSlab(voxels.size(), kSlabVoxels,
                [&](Slices slab) { consume(slab, HostVoxels::of(voxels).bytes(slab)); });
  }

  std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) override {
    return std::make_unique<HostSlabUploader>(layout);
  }
  std::unique_ptr<SlabDownloader> makeSlabDownloader() override {
    return std::make_unique<HostSlabDownloader>();
  }

  void wait() override {}
  void finish() override {}

  void launch(const KernelCall& kernel, const Operands& operands, const Box& items, double cost,
              Progress& progress) override {
    const auto onHost = [](auto* voxels) {
      return voxels != nullptr ? &HostVoxels::of(*voxels) : nullptr;
    };
    (specialises(kernel.type) ? kernelTable().specialisations : kernelTable().references)
        .run(kernel, {onHost(operands.values), onHost(operands.labels), onHost(operands.out), items,
                      cost, progress});
  }

  bool specialises(std::type_index kernel) const override {
    return specialised_ && kernelTable().specialisations.contains(kernel);
  }

  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    // Linux overcommits memory and kills the process on first use, so check large requests.
    constexpr std::size_t kWorthChecking = std::size_t{1} << 28;
    void* memory =
        bytes < kWorthChecking || bytes < availableMemory() ? allocateAligned(bytes) : nullptr;
    if (memory == nullptr)
      throw OutOfMemory(
          fmt::format("out of memory: the step needs another {}", formatBytes(bytes)));
    return {memory, std::free};
  }
  void clearScratch(void* scratch, std::size_t bytes) override {
    constexpr std::size_t kPart = std::size_t{2} << 20;
    tbb::parallel_for(std::size_t{0}, bytes, kPart, [&](std::size_t first) {
      std::memset(static_cast<std::byte*>(scratch) + first, 0, std::min(kPart, bytes - first));
    });
  }
  void writeScratch(void* scratch, std::span<const std::byte> contents) override {
    std::memcpy(scratch, contents.data(), contents.size());
  }
  void readScratch(const void* scratch, std::span<std::byte> contents) override {
    std::memcpy(contents.data(), scratch, contents.size());
  }

  Histogram countByLevel(const std::function<void(void*)>& count) override {
    Histogram histogram(kMaxLevel + 1);
    count(histogram.data());
    return histogram;
  }

 private:
  bool specialised_;
  std::size_t capacity_ = availableMemory();
  Pool<HostVoxels> pool_;
};

const char* vectorInstructions() {
#if defined(__x86_64__) && !defined(__clang__)
  if (__builtin_cpu_supports("x86-64-v4") != 0) return "AVX-512";
  if (__builtin_cpu_supports("x86-64-v3") != 0) return "AVX2";
#endif
  return "baseline vector instructions";
}

}  // namespace

std::unique_ptr<Engine> makeEngine() { return std::make_unique<CpuEngine>(true); }
std::unique_ptr<Engine> makeReferenceEngine() { return std::make_unique<CpuEngine>(false); }

std::string describeProcessor() {
  const int threads = tbb::info::default_concurrency();
  return fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", vectorInstructions());
}

}  // namespace vxs::cpu
