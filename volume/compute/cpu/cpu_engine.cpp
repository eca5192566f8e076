#include "volume/compute/cpu/cpu_engine.hpp"

#include <fmt/core.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <cstring>

#include "volume/compute/cpu/primitives.hpp"
#include "volume/compute/volume_pool.hpp"
#include "volume/core/text.hpp"

namespace vxs::cpu {
namespace {

class HostVoxels final : public Voxels {
 public:
  /// Allocates a writable volume for the result of a primitive.
  explicit HostVoxels(const Layout& layout)
      : Voxels(layout), writable_(std::make_shared<HostVolume>(layout.size)), volume_(writable_) {}
  /// Wraps a scan's volume, read-only and without copying it.
  HostVoxels(std::shared_ptr<const HostVolume> source, Role role)
      : Voxels({source->size(), role}), volume_(std::move(source)) {}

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
      std::ranges::copy(HostVoxels::of(*earlier).slices({slices.count - shared + z, 1}),
                        volume.row(0, z));
    });
    if (const int rest = slices.count - shared; rest > 0)
      source({slices.first + shared, rest}, volume.slices({shared, rest}));
  }
  std::shared_ptr<Voxels> voxels() const override { return voxels_; }

 private:
  std::shared_ptr<Voxels> voxels_;
};

class HostSlabDownloader final : public SlabDownloader {
 public:
  void drain(const Voxels& voxels, Slices slices, const SliceSink& sink) override {
    sink(HostVoxels::of(voxels).slices(slices));
  }
};

HostMaskedImage onHost(const MaskedImage& in, const std::vector<std::uint32_t>& withinBits) {
  return {HostVoxels::of(in.intensities),
          in.labels != nullptr ? &HostVoxels::of(*in.labels) : nullptr,
          {withinBits.empty() ? nullptr : withinBits.data()}};
}

/// Casting `const` away is safe, because kernels write only to their `out` volume.
kernels::VoxelView viewOf(const Voxels* voxels) {
  if (voxels == nullptr) return {};
  return {voxels->size(), const_cast<Level*>(HostVoxels::of(*voxels).voxels().data())};
}

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(Form form) : form_(form) {}

  std::size_t capacity() const override { return capacity_; }
  bool isOnHost() const override { return true; }
  std::size_t bytesFor(Int3 size) const override { return voxelCount(size) * sizeof(Level); }
  void trim() override { pool_.trim(); }

  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    return pool_.acquire(layout, wanted, [&] { return std::make_shared<HostVoxels>(layout); });
  }

  std::shared_ptr<const Voxels> upload(std::shared_ptr<const HostVolume> source,
                                       Role role) override {
    return std::make_shared<HostVoxels>(std::move(source), role);
  }

  void download(const Voxels& voxels, const SlabConsumer& consume) override {
    constexpr std::int64_t kSlabVoxels = 1 << 23;
    forEachSlab(voxels.size(), kSlabVoxels,
                [&](Slices slab) { consume(slab, HostVoxels::of(voxels).slices(slab)); });
  }

  std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) override {
    return std::make_unique<HostSlabUploader>(layout);
  }
  std::unique_ptr<SlabDownloader> makeSlabDownloader() override {
    return std::make_unique<HostSlabDownloader>();
  }

  void wait() override {}
  void finish() override {}

  void convolve(const Voxels& in, Voxels& out, const SeparableKernel& kernel, const Box& box,
                Progress& progress) override {
    cpu::convolve(HostVoxels::of(in), HostVoxels::of(out), kernel, box, progress);
  }

  void median(const Voxels& in, Voxels& out, Int3 radius, const Box& box,
              Progress& progress) override {
    cpu::median(HostVoxels::of(in), HostVoxels::of(out), radius, box, progress);
  }

  void threshold(const MaskedImage& in, Voxels& out, LevelRange range, LabelAssignment assignment,
                 const Box& box, Progress& progress) override {
    cpu::threshold(onHost(in, labelBits(in.within)), HostVoxels::of(out), range, assignment, box,
                   progress);
  }

  LevelRange levelRange(const MaskedImage& in, const Box& box, Progress& progress) override {
    return cpu::levelRange(onHost(in, labelBits(in.within)), box, progress);
  }

  bool smallMinMaxFilter(const Voxels& in, Voxels& out, Int3 radius, bool isMax, const Box& box,
                         Progress& progress) override {
    if (form_ == Form::Portable) return false;
    cpu::smallMinMaxFilter(HostVoxels::of(in), HostVoxels::of(out), radius, isMax, box, progress);
    return true;
  }

  void launch(const kernels::Kernel& kernel, const Operands& operands, const Box& items,
              double cost, Progress& progress) override {
    cpu::launch(kernel, form_,
                {viewOf(operands.values), viewOf(operands.labels), viewOf(operands.out)}, items,
                cost, progress);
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

 private:
  Form form_;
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

std::unique_ptr<Engine> makeEngine() { return std::make_unique<CpuEngine>(Form::Fastest); }
std::unique_ptr<Engine> makePortableEngine() { return std::make_unique<CpuEngine>(Form::Portable); }

std::string describeProcessor() {
  const int threads = tbb::info::default_concurrency();
  return fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", vectorInstructions());
}

}  // namespace vxs::cpu
