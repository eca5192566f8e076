#include "volume/streaming/slab_loop.hpp"

#include <future>

namespace vxs {
namespace {

using Task = std::shared_future<void>;

/// Double buffering of input slabs: one set of volumes is filled while the other is processed.
class DoubleBuffer {
 public:
  DoubleBuffer(Engine& engine, const Layout& whole, const SlabPartition& partition,
               const ByRole<SliceSource>& sources)
      : depth_(whole.size.z), partition_(partition), sources_(sources) {
    for (std::size_t role = 0; role < sources.size(); ++role) {
      const Layout layout{{whole.size.x, whole.size.y, partition.held},
                          static_cast<Role>(role),
                          role == 0 ? whole.type : VoxelType::Uint16};
      for (int lane = 0; sources[role] && lane < std::min(partition.count(), 2); ++lane)
        uploaders_[lane][role] = engine.makeSlabUploader(layout);
    }
  }

  void load(int slab, const Task& lastUser) {
    if (lastUser.valid()) lastUser.wait();
    const Slices held = partition_.heldOf(slab, depth_);
    const int shared = slab > 0 ? partition_.heldOf(slab - 1, depth_).end() - held.first : 0;
    for (std::size_t role = 0; role < sources_.size(); ++role) {
      if (!sources_[role]) continue;
      const Voxels* earlier = shared > 0 ? uploaders_[1 - slab % 2][role]->voxels().get() : nullptr;
      uploaders_[slab % 2][role]->fill(sources_[role], held, earlier, shared);
    }
  }

  ByRole<VoxelsPtr> loaded(int slab) {
    ByRole<VoxelsPtr> volumes;
    for (std::size_t role = 0; role < sources_.size(); ++role) {
      if (!sources_[role]) continue;
      uploaders_[slab % 2][role]->voxels()->version = {};
      volumes[role] = uploaders_[slab % 2][role]->voxels();
    }
    return volumes;
  }

 private:
  int depth_;
  const SlabPartition& partition_;
  const ByRole<SliceSource>& sources_;
  std::array<ByRole<std::unique_ptr<SlabUploader>>, 2> uploaders_;
};

}  // namespace

Slices SlabPartition::ownOf(int slab) const {
  const int first = range.first + slab * own;
  return {first, std::min(own, range.end() - first)};
}

Slices SlabPartition::heldOf(int slab, int depth) const {
  return {std::clamp(ownOf(slab).first - before, 0, depth - held), held};
}

void forEachSlab(Engine& engine, const Layout& whole, const SlabPartition& partition,
                 const ByRole<SliceSource>& sources, const SlabVisitor& visit,
                 const ByRole<SliceSink>& sinks) {
  DoubleBuffer buffers(engine, whole, partition, sources);
  ByRole<std::unique_ptr<SlabDownloader>> downloaders;
  for (std::size_t role = 0; role < sinks.size(); ++role) {
    if (sinks[role]) downloaders[role] = engine.makeSlabDownloader();
  }

  const auto load = std::bind_front(&DoubleBuffer::load, &buffers);
  // `results` is taken by value, so that its volumes are released as soon as they are written.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  const auto store = [&](ByRole<SlabResult> results) {
    for (std::size_t role = 0; role < sinks.size(); ++role) {
      if (const auto& [voxels, slices] = results[role]; voxels)
        downloaders[role]->drain(*voxels, slices, sinks[role]);
    }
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
    ByRole<SlabResult> results =
        visit(input, partition.heldOf(slab, whole.size.z), partition.ownOf(slab));
    engine.wait();
    storesFromUploader = false;
    for (std::size_t role = 0; role < sinks.size(); ++role) {
      if (!sinks[role]) results[role] = {};
      storesFromUploader =
          storesFromUploader || (input[role] && results[role].voxels == input[role]);
    }
    if (storing.valid()) storing.get();
    storing = std::async(std::launch::async, store, std::move(results));
  }
  storing.get();
}

}  // namespace vxs
