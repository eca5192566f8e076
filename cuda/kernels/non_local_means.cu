// Non-local means in one launch, on a tile in shared memory. For each offset, a thread sums the
// patches of its voxels along y and z in registers, and along x by shuffles.

#include <array>
#include "cuda/kernels/denoisers.cuh"
#include "cuda/kernels/warps.cuh"

namespace vxs::cuda {
namespace {

constexpr int kOwn = 4;
constexpr int kWarps = 4;
constexpr int kPitch = kLanes + 2 * kernels::NonLocalMeans::kMaxSearch;

/// The voxels that a block writes. The outer lanes of a warp only supply their neighbours' patches.
VXS_HOST_DEVICE Int3 tileFor(int patchX) { return {kLanes - 2 * patchX, 2 * kOwn, 2 * kOwn}; }

/// A thread's 4 x 4 voxels in y and z, for patches of the radii `Wide` in x and y and `Deep` in z.
template <int Wide, int Deep>
struct Accumulator {
  static constexpr int kRows = kOwn + 2 * Wide;
  static constexpr int kSlices = kOwn + 2 * Deep;

  /// Adds the voxels at one offset. `other(k, j)` reads the voxel at that offset from `own[k][j]`.
  /// The order of each sum is the same for all voxels, so a slab gives the same bits as a volume.
  template <typename Read>
  __device__ void add(const Read& other, float factor) {
    float differences[kSlices][kRows];
    float alongY[kSlices][kOwn];
#pragma unroll
    for (int k = 0; k < kSlices; ++k) {
      float* row = differences[k];
#pragma unroll
      for (int j = 0; j < kRows; ++j) row[j] = other(k, j) - own[k][j];
#pragma unroll
      for (int j = 0; j < kOwn; ++j) {
        alongY[k][j] = row[j] * row[j];
#pragma unroll
        for (int i = 1; i <= 2 * Wide; ++i)
          alongY[k][j] = fmaf(row[j + i], row[j + i], alongY[k][j]);
      }
    }
#pragma unroll
    for (int voxel = 0; voxel < kOwn * kOwn; ++voxel) {
      const int k = voxel / kOwn;
      const int j = voxel % kOwn;
      float across = alongY[k][j];
#pragma unroll
      for (int i = 1; i <= 2 * Deep; ++i) across += alongY[k + i][j];
      float distance = across;
#pragma unroll
      for (int i = 1; i <= Wide; ++i)
        distance += __shfl_up_sync(~0U, across, i) + __shfl_down_sync(~0U, across, i);
      const float weight = powerOfTwo(factor * distance);
      sums[voxel] = fmaf(weight, differences[k + Deep][j + Wide], sums[voxel]);
      weights[voxel] += weight;
    }
  }

  /// `read(offset, k, j)` reads the tile `offset` floats from the voxel that `own[k][j]` holds.
  template <typename Read>
  __device__ void addAll(const Read& read, Int3 search, int plane, float factor) {
#pragma unroll
    for (int i = 0; i < kSlices * kRows; ++i)
      own[i / kRows][i % kRows] = read(0, i / kRows, i % kRows);
    for (int z = -search.z; z <= search.z; ++z) {
      for (int y = -search.y; y <= search.y; ++y) {
#pragma unroll 1
        for (int x = -search.x; x <= search.x; ++x)
          add([&](int k, int j) { return read(z * plane + y * kPitch + x, k, j); }, factor);
      }
    }
  }

  float own[kSlices][kRows];
  float sums[kOwn * kOwn] = {};
  float weights[kOwn * kOwn] = {};
};

template <int Wide, int Deep>
__global__ void __launch_bounds__(kWarps* kLanes, Wide == 1 ? 4 : 2)
    nonLocalMeansKernel(kernels::NonLocalMeans kernel, NumberTexture in, kernels::VoxelView out,
                        Box box) {
  extern __shared__ float tile[];
  const Int3 halo = kernel.search + kernel.patch;
  const Int3 corner = cornerOfBlock(box, tileFor(Wide));
  const Box held{corner - halo, tileFor(Wide) + halo + halo};
  loadTile(tile, kPitch, in, held);

  const int lane = threadIdx.x;
  const int warp = threadIdx.y;
  const Int3 at = corner + Int3{lane - Wide, warp % 2 * kOwn, warp / 2 * kOwn};
  if (at.y >= box.end().y || at.z >= box.end().z) return;
  const Int3 size = out.size;
  const int plane = kPitch * held.size.y;
  const Int3 first = Int3{clampIndex(at.x, size.x), at.y - Wide, at.z - Deep} - held.origin;
  const float factor = -kLog2OfE * kernel.sharpness;
  Accumulator<Wide, Deep> means;
  const auto sliceOf = [&](int k) {
    return (clampIndex(at.z - Deep + k, size.z) - held.origin.z) * plane + first.x;
  };
  // Away from the volume's edge in y, the rows lie at offsets that the compiler knows.
  if (at.y >= Wide && at.y + kOwn + Wide <= size.y) {
    means.addAll([&](int offset, int k,
                     int j) { return tile[offset + sliceOf(k) + (first.y + j) * kPitch]; },
                 kernel.search, plane, factor);
  } else {
    means.addAll(
        [&](int offset, int k, int j) {
          return tile[offset + sliceOf(k) +
                      (clampIndex(at.y - Wide + j, size.y) - held.origin.y) * kPitch];
        },
        kernel.search, plane, factor);
  }
  if (lane < Wide || lane >= kLanes - Wide) return;
#pragma unroll
  for (int voxel = 0; voxel < kOwn * kOwn; ++voxel) {
    const Int3 step{0, voxel % kOwn, voxel / kOwn};
    if (isBeforeEnd(at + step, box))
      out.writeNumber(at + step, __fadd_rn(means.own[step.z + Deep][step.y + Wide],
                                           __fdividef(means.sums[voxel], means.weights[voxel])));
  }
}

}  // namespace

void launchNonLocalMeans(const kernels::NonLocalMeans& kernel, const Arrays& arrays,
                         const Box& items, const Stream& stream) {
  constexpr std::array kByPatch{nonLocalMeansKernel<1, 0>, nonLocalMeansKernel<1, 1>,
                                nonLocalMeansKernel<2, 0>, nonLocalMeansKernel<2, 1>,
                                nonLocalMeansKernel<2, 2>};
  const auto code = kByPatch.at(2 * (kernel.patch.x - 1) + kernel.patch.z);
  const Int3 tile = tileFor(kernel.patch.x);
  const Int3 halo = kernel.search + kernel.patch;
  const Int3 held = tile + halo + halo;
  const std::size_t bytes = sizeof(float) * kPitch * held.y * held.z;  // at most 64,000
  check(cudaFuncSetAttribute(code, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)),
        "reserve shared memory");
  launch("non-local means", code, {covering(items.size, tile).blocks, {kLanes, kWarps, 1}, bytes},
         stream, kernel, NumberTexture(*arrays.values), arrays.volumes().out, items);
}

}  // namespace vxs::cuda
