#include "volume/stream/slab_loop.hpp"

#include <future>

namespace vxs {
namespace {

using Task = std::shared_future<void>;

/// Double buffering of input slabs: one set of volumes is filled while the other is processed.
class Lanes {
 public:
  Lanes(Engine& engine, Int3 size, const Cuts& cuts, const ByRole<SliceSource>& sources)
      : depth_(size.z), cuts_(cuts), sources_(sources) {
    for (std::size_t role = 0; role < sources.size(); ++role) {
      const Layout layout{{size.x, size.y, cuts.held}, static_cast<Role>(role)};
      for (int lane = 0; sources[role] && lane < std::min(cuts.count(), 2); ++lane)
        inlets_[lane][role] = engine.makeInlet(layout);
    }
  }

  void load(int slab, const Task& lastUser) {
    if (lastUser.valid()) lastUser.wait();
    const Slices held = cuts_.heldOf(slab, depth_);
    const int shared = slab > 0 ? cuts_.heldOf(slab - 1, depth_).end() - held.first : 0;
    for (std::size_t role = 0; role < sources_.size(); ++role) {
      if (!sources_[role]) continue;
      const Voxels* earlier = shared > 0 ? inlets_[1 - slab % 2][role]->voxels().get() : nullptr;
      inlets_[slab % 2][role]->fill(sources_[role], held, earlier, shared);
    }
  }

  ByRole<std::shared_ptr<const Voxels>> loaded(int slab) {
    ByRole<std::shared_ptr<const Voxels>> volumes;
    for (std::size_t role = 0; role < sources_.size(); ++role) {
      if (!sources_[role]) continue;
      inlets_[slab % 2][role]->voxels()->edition = {};
      volumes[role] = inlets_[slab % 2][role]->voxels();
    }
    return volumes;
  }

 private:
  int depth_;
  const Cuts& cuts_;
  const ByRole<SliceSource>& sources_;
  std::array<ByRole<std::unique_ptr<Inlet>>, 2> inlets_;
};

}  // namespace

Slices Cuts::ownOf(int slab) const {
  const int first = range.first + slab * own;
  return {first, std::min(own, range.end() - first)};
}

Slices Cuts::heldOf(int slab, int depth) const {
  return {std::clamp(ownOf(slab).first - before, 0, depth - held), held};
}

void forEachSlab(Engine& engine, Int3 size, const Cuts& cuts, const ByRole<SliceSource>& sources,
                 const SlabVisitor& visit, const ByRole<SliceSink>& sinks) {
  Lanes lanes(engine, size, cuts, sources);
  ByRole<std::unique_ptr<Outlet>> outlets;
  for (std::size_t role = 0; role < sinks.size(); ++role) {
    if (sinks[role]) outlets[role] = engine.makeOutlet();
  }

  const auto load = std::bind_front(&Lanes::load, &lanes);
  // `results` is taken by value, so that its volumes are released as soon as they are written.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  const auto store = [&](ByRole<Delivery> results) {
    for (std::size_t role = 0; role < sinks.size(); ++role) {
      if (const auto& [voxels, slices] = results[role]; voxels)
        outlets[role]->drain(*voxels, slices, sinks[role]);
    }
  };

  // On an exception, these futures join their threads before the objects above are destroyed.
  Task storing;
  bool storesFromInlet = false;
  Task loading = std::async(std::launch::async, load, 0, Task());
  for (int slab = 0; slab < cuts.count(); ++slab) {
    loading.get();
    if (slab + 1 < cuts.count())
      loading = std::async(std::launch::async, load, slab + 1, storesFromInlet ? storing : Task());
    const auto input = lanes.loaded(slab);
    ByRole<Delivery> results = visit(input, cuts.heldOf(slab, size.z), cuts.ownOf(slab));
    engine.wait();
    storesFromInlet = false;
    for (std::size_t role = 0; role < sinks.size(); ++role) {
      if (!sinks[role]) results[role] = {};
      storesFromInlet = storesFromInlet || (input[role] && results[role].voxels == input[role]);
    }
    if (storing.valid()) storing.get();
    storing = std::async(std::launch::async, store, std::move(results));
  }
  storing.get();
}

}  // namespace vxs
