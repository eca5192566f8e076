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

/// A volume that is read slab by slab.
struct SlabInput {
  Layout whole;
  SliceSource source;
};

/// The slices of a result volume that are to be written to a sink.
struct SlabResult {
  VoxelsPtr voxels;
  Slices slices;
  SliceSink sink;
};

/// Takes the slab of each input, in their order.
using SlabVisitor = std::function<std::vector<SlabResult>(const std::vector<VoxelsPtr>& slabs,
                                                          Slices held, Slices own)>;

/// Runs `visit` on each slab of a volume that is `depth` slices deep, in order, on the calling
/// thread. Meanwhile one thread reads and uploads the next slab, and another downloads and writes
/// the one before. Each slice of an input is read once.
void forEachSlab(Engine& engine, int depth, const SlabPartition& partition,
                 const std::vector<SlabInput>& inputs, const SlabVisitor& visit);

}  // namespace vxs
