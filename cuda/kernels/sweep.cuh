#pragma once

#include <algorithm>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

// The read loop of reduction kernels. There is one block per multiprocessor, so that few partial
// results have to be merged, and each block loops over many tiles.
namespace vxs::cuda {

/// Iterates over the voxels of `box` whose labels pass `within`.
struct Sweep {
  static constexpr int kThreads = 1024;
  /// The number of reads that a thread has in flight.
  static constexpr int kDepth = 4;

  SurfaceView values;
  Input labels;
  LabelFilter within;
  Box box;

  VXS_HOST_DEVICE static constexpr Int3 threads() { return {8, 32, kThreads / 8 / 32}; }
  VXS_HOST_DEVICE Int3 tiles() const {
    const Int3 runs = runsOf(box);
    return {ceilDiv(runs.x, threads().x), ceilDiv(runs.y, threads().y),
            ceilDiv(runs.z, threads().z * kDepth)};
  }
  LaunchShape shape() const {
    const auto blocks = std::min<std::int64_t>(voxelCount(tiles()), multiprocessorCount());
    return {{static_cast<int>(blocks), 1, 1}, threads()};
  }

  /// Calls `visit(at, run, seen)` for each 8 voxels of this thread. `seen` flags those included.
  template <typename Visit>
  __device__ void operator()(const Visit& visit) const {
    const Int3 count = tiles();
    for (int tile = blockIdx.x; tile < voxelCount(count); tile += gridDim.x) {
      Int3 place = itemNumber(tile, count);
      place.x = (place.x + place.y) % count.x;  // spreads the slow row ends over all blocks
      const Int3 at =
          firstVoxelOf({place.x * threads().x + static_cast<int>(threadIdx.x),
                        place.y * threads().y + static_cast<int>(threadIdx.y),
                        (place.z * threads().z + static_cast<int>(threadIdx.z)) * kDepth},
                       box);
      if (isBeforeEnd(at, box)) visitColumn(at, visit);
    }
  }

 private:
  template <typename Visit>
  __device__ void visitColumn(Int3 first, const Visit& visit) const {
    const unsigned inBox = kWholeRun << max(box.origin.x - first.x, 0) &
                           kWholeRun >> max(first.x + kRun - box.end().x, 0);
    const int depth = box.end().z - first.z;
    const auto read = [&](const SurfaceView& volume, Run(&runs)[kDepth]) {
      const auto sliceOf = [&](int k) { return first.z + min(k, depth - 1); };
      if (first.x + kRun <= volume.size.x) {
#pragma unroll
        for (int k = 0; k < kDepth; ++k)
          runs[k] = readRun<true>(volume, {first.x, first.y, sliceOf(k)});
      } else {
#pragma unroll
        for (int k = 0; k < kDepth; ++k)
          runs[k] = ShortRun::read(volume, first.y, sliceOf(k)).filledUp(volume.size.x);
      }
    };
    Run runs[kDepth];
    Run owners[kDepth] = {};
    read(values, runs);
    if (within.bits != nullptr && labels.surface.size.x > 0) read(labels.surface, owners);
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      if (const unsigned seen = inBox & passing(owners[k], within); k < depth && seen != 0)
        visit(first + Int3{0, 0, k}, runs[k], seen);
    }
  }
};

}  // namespace vxs::cuda
