#include "cuda/engine/cuda_engine.hpp"

#include <algorithm>
#include <utility>

#include "cuda/engine/slab_transfer.hpp"
#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/table_reader.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/copy.hpp"
#include "volume/core/text.hpp"

namespace vxs::cuda {
namespace {

/// The size of the chunks, in whole slices or else whole rows, that hold at most `voxels` of `box`.
Int3 chunkSize(const Box& box, double voxels) {
  const auto fitting = [&](Int3 unit, int most) {
    return static_cast<int>(
        std::clamp<double>(voxels / static_cast<double>(voxelCount(unit)), 1, most));
  };
  return {box.size.x, fitting({box.size.x, 1, 1}, box.size.y),
          fitting({box.size.x, box.size.y, 1}, box.size.z)};
}

std::size_t freeMemory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure the GPU's memory");
  return free;
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(const Device& device, std::unique_ptr<ArrayStore> store)
      : device_(device.index),
        store_(std::move(store)),
        stream_(store_->stream()),
        capacity_(freeMemory()),
        pool_(device.index, capacity_ / 4, stream_) {
    check(cudaDeviceGetAttribute(&resources_.multiprocessors, cudaDevAttrMultiProcessorCount,
                                 device.index),
          "describe the GPU");
  }

  const Stream& stream() const { return stream_; }
  std::size_t capacity() const override { return capacity_; }
  bool isOnHost() const override { return false; }
  std::size_t bytesFor(Int3 size) const override { return arrayBytes(size); }

  void trim() override {
    finish();
    store_->trim();
    pool_.trim();
    staging_ = {};
    resources_.floats = {};
  }

  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    try {
      return store_->recycle(layout, wanted);
    } catch (const OutOfMemory&) {
      pool_.trim();
      return store_->recycle(layout, wanted);
    }
  }

  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    const Int3 size = source->size();
    auto voxels = allocate({size, role, source->type()});
    // Stage through pinned memory. The driver's staging takes 4 times as long (18 for odd rows).
    const std::span<std::byte> staging =
        staging_.reserve(stagingBytes(size) / sizeof(Level) * bytesOf(source->type()));
    bool isFront = false;
    forEachSlab(size, kStagedVoxels, [&](Slices slab) {
      const Box box = boxOf(slab, size);
      const std::span<const std::byte> bytes = source->bytes(slab);
      isFront = !isFront;  // double buffering: fill one end while the other is copied
      const std::span<std::byte> stage =
          isFront ? staging.first(bytes.size()) : staging.last(bytes.size());
      copyBytes(bytes, stage);
      stream_.wait();
      store_->prepare({voxels.get()});
      copy(dense(stage, box.size), {array(*voxels), box.origin}, box.size, stream_);
    });
    stream_.wait();
    return voxels;
  }

  void download(const Voxels& voxels, const SlabConsumer& consume) override {
    forEachSlab(voxels.size(), kStagedVoxels, [&](Slices slab) {
      const Box box = boxOf(slab, voxels.size());
      const std::span<std::byte> bytes =
          staging_.reserve(voxelCount(box.size) * bytesOf(voxels.type()));
      store_->prepare({&voxels});
      copy({array(voxels), box.origin}, dense(bytes, box.size), box.size, stream_);
      finish();  // views must not wait while the consumer writes a file
      consume(slab, bytes);
    });
  }

  std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) override {
    std::shared_ptr<Voxels> voxels = allocate(layout);
    wait();  // queued kernels may still use the recycled volume
    return cuda::makeSlabUploader(device_, *store_, std::move(voxels));
  }
  std::unique_ptr<SlabDownloader> makeSlabDownloader() override {
    return cuda::makeSlabDownloader(device_, *store_);
  }

  void wait() override {
    stream_.wait();
    queued_ = 0;
  }

  void finish() override {
    store_->release();
    wait();
  }

  void launch(const KernelCall& kernel, const Operands& operands, const Box& items, double cost,
              Progress& progress) override {
    const auto inChunks = [&](double maxItems, const Launch::ChunkFunction& start) {
      startChunks(items, maxItems, operands, progress, start);
    };
    (specialises(kernel.type) ? kernelTable().specialisations : kernelTable().references)
        .run(kernel, {resources_, items, cost, std::cref(inChunks)});
  }

  bool specialises(std::type_index kernel) const override {
    return kernelTable().specialisations.contains(kernel);
  }

  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    return pool_.allocate(bytes);
  }

  void clearScratch(void* scratch, std::size_t bytes) override {
    check(cudaMemsetAsync(scratch, 0, bytes, stream_.handle()), "clear scratch memory");
  }

  void writeScratch(void* scratch, std::span<const std::byte> contents) override {
    stream_.upload(scratch, contents);
  }

  void readScratch(const void* scratch, std::span<std::byte> contents) override {
    reader_.read(scratch, contents, stream_);
    queued_ = 0;
  }

  /// Reading the histogram also zeroes it, so the next call needs no separate clear.
  Histogram countByLevel(const std::function<void(void*)>& count) override {
    const std::span table = levelCounts_.reserve(kMaxLevel + 1);
    if (!std::exchange(levelCountsAreZero_, false)) clearScratch(table.data(), table.size_bytes());
    count(table.data());
    Histogram histogram = reader_.take(table, stream_);
    levelCountsAreZero_ = true;
    queued_ = 0;
    return histogram;
  }

 private:
  const Array& array(const Voxels& voxels) const { return store_->array(voxels); }

  /// Implements `Launch::inChunks`, with no more than one full chunk's worth of work queued.
  void startChunks(const Box& box, double voxels, const Operands& operands, Progress& progress,
                   const Launch::ChunkFunction& start) {
    const auto arrayOf = [&](const Voxels* volume) {
      return volume != nullptr ? &array(*volume) : nullptr;
    };
    const Int3 most = chunkSize(box, voxels);
    for (int z = 0; z < box.size.z; z += most.z) {
      for (int y = 0; y < box.size.y; y += most.y) {
        const Int3 size{most.x, std::min(most.y, box.size.y - y), std::min(most.z, box.size.z - z)};
        const double share = static_cast<double>(voxelCount(size)) / voxels;
        if (queued_ + share > 1) wait();
        queued_ += share;
        store_->prepare({operands.values, operands.labels, operands.out});
        start({arrayOf(operands.values), arrayOf(operands.labels), arrayOf(operands.out)},
              Box{box.origin + Int3{0, y, z}, size});
        progress.advance(static_cast<double>(voxelCount(size)) /
                         static_cast<double>(voxelCount(box.size)));
      }
    }
  }

  int device_;
  std::unique_ptr<ArrayStore> store_;
  const Stream& stream_;
  std::size_t capacity_ = 0;
  ScratchPool pool_;
  Resources resources_{stream_, pool_};
  double queued_ = 0;  ///< The work queued since the last wait, counted in full-sized chunks.
  PinnedBuffer<std::byte> staging_;
  TableReader reader_;
  DeviceBuffer<std::int64_t> levelCounts_;
  bool levelCountsAreZero_ = false;
};

}  // namespace

std::unique_ptr<Engine> makeEngine(const Device& device, std::unique_ptr<ArrayStore> store) {
  return std::make_unique<CudaEngine>(device, std::move(store));
}

std::uintptr_t streamOf(const Engine& engine) {
  return reinterpret_cast<std::uintptr_t>(
      dynamic_cast<const CudaEngine&>(engine).stream().handle());
}

}  // namespace vxs::cuda
