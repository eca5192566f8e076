#include "volume/streaming/slab_loop.hpp"

#include <future>

namespace vxs {
namespace {

using Task = std::shared_future<void>;

/// Double buffering of input slabs: one set of volumes is filled while the other is processed.
class DoubleBuffer {
 public:
  DoubleBuffer(Engine& engine, int depth, const SlabPartition& partition,
               const std::vector<SlabInput>& inputs)
      : depth_(depth), partition_(partition), inputs_(inputs) {
    for (const SlabInput& input : inputs) {
      Layout layout = input.whole;
      layout.size.z = partition.held;
      for (int lane = 0; lane < std::min(partition.count(), 2); ++lane)
        uploaders_.at(lane).push_back(engine.makeSlabUploader(layout));
    }
  }

  void load(int slab, const Task& lastUser) {
    if (lastUser.valid()) lastUser.wait();
    const Slices held = partition_.heldOf(slab, depth_);
    const int shared = slab > 0 ? partition_.heldOf(slab - 1, depth_).end() - held.first : 0;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Voxels* earlier = shared > 0 ? uploaders_[1 - slab % 2][i]->voxels().get() : nullptr;
      uploaders_[slab % 2][i]->fill(inputs_[i].source, held, earlier, shared);
    }
  }

  std::vector<VoxelsPtr> loaded(int slab) {
    std::vector<VoxelsPtr> volumes;
    for (const auto& uploader : uploaders_[slab % 2]) {
      uploader->voxels()->version = {};
      volumes.emplace_back(uploader->voxels());
    }
    return volumes;
  }

 private:
  int depth_;
  const SlabPartition& partition_;
  const std::vector<SlabInput>& inputs_;
  std::array<std::vector<std::unique_ptr<SlabUploader>>, 2> uploaders_;
};

}  // namespace

Slices SlabPartition::ownOf(int slab) const {
  const int first = range.first + slab * own;
  return {first, std::min(own, range.end() - first)};
}

Slices SlabPartition::heldOf(int slab, int depth) const {
  return {std::clamp(ownOf(slab).first - before, 0, depth - held), held};
}

void forEachSlab(Engine& engine, int depth, const SlabPartition& partition,
                 const std::vector<SlabInput>& inputs, const SlabVisitor& visit) {
  DoubleBuffer buffers(engine, depth, partition, inputs);
  const std::unique_ptr<SlabDownloader> downloader = engine.makeSlabDownloader();
  const auto load = std::bind_front(&DoubleBuffer::load, &buffers);
  // `results` is taken by value, so that its volumes are released as soon as they are written.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  const auto store = [&](std::vector<SlabResult> results) {
    for (const auto& [voxels, slices, sink] : results) downloader->drain(*voxels, slices, sink);
  };

  // On an exception, these futures join their threads before the objects above are destroyed.
  Task storing;
  bool storesFromUploader = false;
  Task loading = std::async(std::launch::async, load, 0, Task());
  for (int slab = 0; slab < partition.count(); ++slab) {
    loading.get();
    if (slab + 1 < partition.count())
      loading =
          std::async(std::launch::async, load, slab + 1, storesFromUploader ? storing : Task());
    const auto input = buffers.loaded(slab);
    std::vector<SlabResult> results =
        visit(input, partition.heldOf(slab, depth), partition.ownOf(slab));
    engine.wait();
    storesFromUploader = std::ranges::any_of(results, [&](const SlabResult& result) {
      return std::ranges::count(input, result.voxels) > 0;
    });
    if (storing.valid()) storing.get();
    storing = std::async(std::launch::async, store, std::move(results));
  }
  storing.get();
}

}  // namespace vxs
