#include "cuda/engine/slab_transfer.hpp"

#include <bit>

#include <array>
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/copy.hpp"

namespace vxs::cuda {
namespace {

void useOnThisThread(int device) { check(cudaSetDevice(device), "choose the GPU"); }

/// A pinned staging buffer. The host fills or empties one while a second is being copied.
struct Stage {
  Stream stream;
  PinnedBuffer<std::byte> memory;
};
using Stages = std::array<Stage, 2>;

class PinnedSlabUploader final : public SlabUploader {
 public:
  PinnedSlabUploader(int device, const ArrayStore& store, std::shared_ptr<Voxels> voxels)
      : device_(device), store_(store), voxels_(std::move(voxels)) {}

  void fill(const SliceSource& source, Slices slices, const Voxels* earlier, int shared) override {
    useOnThisThread(device_);
    const Array& array = store_.persistentArray(*voxels_);
    const Box rest = boxOf({shared, slices.count - shared}, array.size());
    if (shared > 0) {
      copy(ArrayCorner{store_.persistentArray(*earlier), {0, 0, rest.size.z}}, ArrayCorner{array},
           {rest.size.x, rest.size.y, shared}, stages_[1].stream);
    }
    std::size_t turn = 0;
    forEachSlab(rest.size, kStagedVoxels, [&](Slices portion) {
      auto& [stream, memory] = stages_.at(turn++ % 2);
      const Box box = boxOf({shared + portion.first, portion.count}, rest.size);
      stream.wait();
      const std::span<std::byte> bytes =
          memory.reserve(voxelCount(box.size) * bytesOf(array.type()));
      source({slices.first + box.origin.z, portion.count}, bytes);
      copy(dense(bytes, box.size), {array, box.origin}, box.size, stream);
    });
    for (const Stage& stage : stages_) stage.stream.wait();
  }
  std::shared_ptr<Voxels> voxels() const override { return voxels_; }

 private:
  int device_;
  const ArrayStore& store_;
  std::shared_ptr<Voxels> voxels_;
  Stages stages_;
};

class PinnedSlabDownloader final : public SlabDownloader {
 public:
  PinnedSlabDownloader(int device, const ArrayStore& store) : device_(device), store_(store) {}

  void drain(const Voxels& voxels, Slices slices, const SliceSink& sink) override {
    useOnThisThread(device_);
    std::size_t turn = 0;
    std::span<const std::byte> arriving;
    const auto deliver = [&] {
      stages_.at((turn + 1) % 2).stream.wait();
      if (!arriving.empty()) sink(arriving);
    };
    forEachSlab(boxOf(slices, voxels.size()).size, kStagedVoxels, [&](Slices portion) {
      auto& [stream, memory] = stages_.at(turn % 2);
      const Box box = boxOf({slices.first + portion.first, portion.count}, voxels.size());
      const std::span<std::byte> bytes =
          memory.reserve(voxelCount(box.size) * bytesOf(voxels.type()));
      copy({store_.persistentArray(voxels), box.origin}, dense(bytes, box.size), box.size, stream);
      deliver();
      arriving = bytes;
      ++turn;
    });
    deliver();
  }

 private:
  int device_;
  const ArrayStore& store_;
  Stages stages_;
};

}  // namespace

std::unique_ptr<SlabUploader> makeSlabUploader(int device, const ArrayStore& store,
                                               std::shared_ptr<Voxels> voxels) {
  return std::make_unique<PinnedSlabUploader>(device, store, std::move(voxels));
}

std::unique_ptr<SlabDownloader> makeSlabDownloader(int device, const ArrayStore& store) {
  return std::make_unique<PinnedSlabDownloader>(device, store);
}

std::size_t arrayBytes(Int3 size) {
  constexpr Int3 kLargestTile{32, 8, 16};  // the array tile size, measured on an H100
  const auto padded = [&](int axis) {
    const int tile = std::min<int>(kLargestTile[axis], std::bit_ceil<unsigned>(size[axis]));
    return ceilDiv(size[axis], tile) * tile;
  };
  return voxelCount({padded(0), padded(1), padded(2)}) * sizeof(Level);
}

}  // namespace vxs::cuda
