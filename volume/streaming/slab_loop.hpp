#pragma once

#include "volume/compute/engine.hpp"
#include "volume/model/slices.hpp"

namespace vxs {

/// A partition of a volume into slabs. All hold equally many slices, so they can reuse buffers.
struct SlabPartition {
  Slices range;    ///< The slices that are partitioned.
  int own = 1;     ///< The number of slices in a slab, without its halo.
  int before = 0;  ///< The halo slices before a slab, where the volume has them.
  int held = 1;    ///< The total number of slices in a slab, including halos.

  int count() const { return ceilDiv(range.count, own); }
  Slices ownOf(int slab) const;
  Slices heldOf(int slab, int depth) const;
};

/// A pair indexed by `Role`: intensities, then labels.
template <typename Thing>
using ByRole = std::array<Thing, 2>;

/// The slices of a result volume that are to be written to a sink.
struct SlabResult {
  VoxelsPtr voxels;  ///< Null if there is nothing to write.
  Slices slices;
};

using SlabVisitor =
    std::function<ByRole<SlabResult>(const ByRole<VoxelsPtr>& input, Slices held, Slices own)>;

/// Runs `visit` on each slab of a volume whose intensities have the layout `whole`, in order, on
/// the calling thread. Meanwhile one thread reads and uploads the next slab, and another downloads
/// and writes the one before. Each slice of a source is read once. Empty sources and sinks are left
/// out.
void forEachSlab(Engine& engine, const Layout& whole, const SlabPartition& partition,
                 const ByRole<SliceSource>& sources, const SlabVisitor& visit,
                 const ByRole<SliceSink>& sinks);

}  // namespace vxs
