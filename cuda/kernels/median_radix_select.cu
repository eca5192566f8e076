// A median filter of any radius, by bit-sliced radix selection. A block filters a brick of 32
// voxels, one per lane, whose windows together cover a region. The region's grey levels are
// transposed into 16 bit planes, and each lane keeps a mask of its candidates for the median. From
// the top bit down, counting the candidates with a 0 decides that bit, 32 voxels per instruction.

#include <algorithm>

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

constexpr int kLanes = 32;
constexpr int kPlanes = 16;
constexpr Int3 kBrick{4, 4, 2};
constexpr int kBricksInABlock = 4;
/// Words are processed in groups of four, the width of one shared-memory read.
constexpr int kGroup = 4;
/// The two choices of how many words a warp keeps in registers. Fewer allow higher occupancy.
constexpr int kFewWords = 28;
constexpr int kManyWords = 64;
/// The most warps per block. Voxels that overflow their registers are reloaded for each bit plane.
constexpr int kMostWarps = 10;

VXS_HOST_DEVICE Int3 voxelOfLane(int lane) {
  return {lane % kBrick.x, lane / kBrick.x % kBrick.y, lane / (kBrick.x * kBrick.y)};
}

struct Region {
  const short4* offsets;    ///< Each region voxel's offset from the brick's corner.
  const unsigned* windows;  ///< For each word and lane, the bits of that lane's window.
  int words;                ///< Words per bit plane; a multiple of `kGroup`.
  int rank;
};

/// Transposes a 32x32 bit matrix across the warp: bit j of lane i becomes bit i of lane j.
__device__ unsigned transposed(unsigned bits, int lane) {
  constexpr unsigned kLowHalves[] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};
#pragma unroll
  for (int round = 0; round < 5; ++round) {
    const int width = 1 << round;
    const bool upper = (lane & width) != 0;
    const unsigned kept = upper ? ~kLowHalves[round] : kLowHalves[round];
    const unsigned other = __shfl_xor_sync(~0U, bits, width);
    bits = (bits & kept) | (__funnelshift_l(other, other, upper ? kLanes - width : width) & ~kept);
  }
  return bits;
}

/// A warp's part of the region: its bit planes in shared memory, and each lane's candidate mask.
template <int Words>
struct Share {
  static constexpr int kStride = Words + kGroup;  // padding avoids bank conflicts

  unsigned* planes;
  int lane;
  int words = 0;
  unsigned candidates[Words] = {};

  template <typename Visit>
  __device__ void forEachGroup(const Visit& visit) const {
#pragma unroll
    for (int word = 0; word < Words; word += kGroup) {
      if (word >= words) break;
      visit(word);
    }
  }

  /// Loads the bit planes. The low 16 result bits mark planes with a 1, the high 16 those with a 0.
  __device__ unsigned load(const SurfaceView& in, Int3 corner, const Region& region, int first) {
    words = min(Words, region.words - first);
    unsigned ones = 0;
    unsigned zeros = 0;
    __syncwarp();
    forEachGroup([&](int word) {
      Level levels[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) {
        const int entry = (first + word + i) * kLanes + lane;
        const short4 offset = __ldg(region.offsets + entry);
        levels[i] = readVoxel(in, clampIndex(corner + Int3{offset.x, offset.y, offset.z}, in.size));
        candidates[word + i] = __ldg(region.windows + entry);
      }
#pragma unroll
      for (int i = 0; i < kGroup; i += 2) {
        const unsigned bits = transposed(packPair(levels[i], levels[i + 1]), lane);
        planes[lane % kPlanes * kStride + word + i + lane / kPlanes] = bits;
        ones |= bits;
        zeros |= ~bits;
      }
    });
    __syncwarp();
    const unsigned withOnes = __ballot_sync(~0U, ones != 0);
    const unsigned withZeros = __ballot_sync(~0U, zeros != 0);
    return packPair(withOnes | withOnes >> kPlanes, withZeros | withZeros >> kPlanes);
  }

  template <typename Visit>
  __device__ void forEachWord(int plane, const Visit& visit) {
    forEachGroup([&](int word) {
      const uint4 bits = *reinterpret_cast<const uint4*>(planes + plane * kStride + word);
      visit(candidates[word], bits.x);
      visit(candidates[word + 1], bits.y);
      visit(candidates[word + 2], bits.z);
      visit(candidates[word + 3], bits.w);
    });
  }

  __device__ int countZeros(int plane) {
    int count = 0;
    forEachWord(plane, [&](unsigned own, unsigned bits) { count += __popc(own & ~bits); });
    return count;
  }

  /// Keeps the candidates that agree with `median` in this plane.
  __device__ void narrow(int plane, unsigned median) {
    const unsigned flip = (median >> plane & 1U) - 1;
    forEachWord(plane, [&](unsigned& own, unsigned bits) { own &= bits ^ flip; });
  }
};

/// Reduces a value across the warps of the block, separately for each lane.
template <typename Combine>
__device__ unsigned acrossWarps(unsigned own, const Combine& combine) {
  if (blockDim.y == 1) return own;
  __shared__ unsigned values[kMostWarps][kLanes];
  __syncthreads();
  values[threadIdx.y][threadIdx.x] = own;
  __syncthreads();
  unsigned all = 0;
  for (unsigned warp = 0; warp < blockDim.y; ++warp) all = combine(all, values[warp][threadIdx.x]);
  return all;
}

__device__ int highestOf(unsigned planes) { return kLanes - 1 - __clz(static_cast<int>(planes)); }

template <int Words, bool Rereads>
__device__ Level medianOfBrick(const SurfaceView& in, Int3 corner, const Region& region) {
  extern __shared__ __align__(16) unsigned sharedMemory[];
  Share<Words> share{sharedMemory + threadIdx.y * kPlanes * Share<Words>::kStride,
                     static_cast<int>(threadIdx.x)};
  const auto forEachShare = [&](const auto& visit) {
    if constexpr (Rereads) {
      for (int first = threadIdx.y * Words; first < region.words; first += blockDim.y * Words)
        visit(first);
    } else {
      visit(threadIdx.y * Words);
    }
  };
  unsigned seen = 0;
  forEachShare([&](int first) { seen |= share.load(in, corner, region, first); });
  seen = acrossWarps(seen, [](unsigned a, unsigned b) { return a | b; });

  // Skip the bit planes in which all voxels of the region agree.
  const unsigned varying = seen & seen >> kPlanes;
  unsigned median = seen & kMaxLevel & ~varying;
  unsigned rank = region.rank;
  for (unsigned left = varying; left != 0;) {
    const int plane = highestOf(left);
    unsigned zeros = 0;
    forEachShare([&](int first) {
      if constexpr (Rereads) {
        share.load(in, corner, region, first);
        for (unsigned done = varying & ~left; done != 0; done ^= 1U << highestOf(done))
          share.narrow(highestOf(done), median);
      }
      zeros += share.countZeros(plane);
    });
    zeros = acrossWarps(zeros, [](unsigned a, unsigned b) { return a + b; });
    if (rank >= zeros) {
      rank -= zeros;
      median |= 1U << plane;
    }
    left ^= 1U << plane;
    if (!Rereads) share.narrow(plane, median);
  }
  return static_cast<Level>(median);
}

template <int Words, bool Rereads>
__global__ void __launch_bounds__(kLanes* kMostWarps)
    medianKernel(SurfaceView in, SurfaceView out, Region region, Box box) {
  Int3 corner = box.origin + Int3{static_cast<int>(blockIdx.x) * kBricksInABlock * kBrick.x,
                                  static_cast<int>(blockIdx.y) * kBrick.y,
                                  static_cast<int>(blockIdx.z) * kBrick.z};
  const int endX = min(corner.x + kBricksInABlock * kBrick.x, box.end().x);
#pragma unroll 1
  for (; corner.x < endX; corner.x += kBrick.x) {
    const Level median = medianOfBrick<Words, Rereads>(in, corner, region);
    const Int3 at = corner + voxelOfLane(static_cast<int>(threadIdx.x));
    if (threadIdx.y == 0 && isBeforeEnd(at, box)) writeVoxel(out, at, median);
  }
}

template <int Words>
void launchWithWords(const Array& in, const Array& out, const Region& region, const Box& box,
                     const Stream& stream) {
  const int shares = ceilDiv(region.words, Words);
  const int warps = std::min(shares, kMostWarps);
  const LaunchShape shape{
      covering(box.size, {kBricksInABlock * kBrick.x, kBrick.y, kBrick.z}).blocks,
      {kLanes, warps, 1},
      sizeof(unsigned) * warps * kPlanes * Share<Words>::kStride};
  launch("median by bits",
         shares > warps ? medianKernel<kManyWords, true> : medianKernel<Words, false>, shape,
         stream, in.surface(), out.surface(), region, box);
}

}  // namespace

RadixSelectMedian::RadixSelectMedian(Int3 radius, ScratchPool& scratch, const Stream& stream)
    : stream_(stream), rank_(static_cast<int>(voxelCount(windowSize(radius)) / 2)) {
  const Int3 size = kBrick + radius + radius;
  const auto voxels = static_cast<int>(voxelCount(size));
  words_ = ceilDiv(voxels, kGroup * kLanes) * kGroup;
  std::vector<short4> offsets(words_ * kLanes, short4{});  // padding voxels lie in no window
  std::vector<unsigned> windows(words_ * kLanes);
  for (int i = 0; i < voxels; ++i) {
    const Int3 at{i % size.x, i / size.x % size.y, i / size.x / size.y};
    const auto offset = [&](int axis) {
      return static_cast<short>(std::min(at[axis] - radius[axis], int{INT16_MAX}));
    };
    offsets[i] = {offset(0), offset(1), offset(2), 0};
    for (int lane = 0; lane < kLanes; ++lane) {
      if (isInside(at - voxelOfLane(lane), windowSize(radius)))
        windows[i / kLanes * kLanes + lane] |= 1U << i % kLanes;
    }
  }
  offsets_ = scratch.copyOf(std::as_bytes(std::span(offsets)));
  windows_ = scratch.copyOf(std::as_bytes(std::span(windows)));
}

double RadixSelectMedian::cost() const {
  return words_ * (words_ > kMostWarps * kManyWords ? 500.0 : 100.0);
}

void RadixSelectMedian::operator()(const Array& in, const Array& out, const Box& box) const {
  const Region region{static_cast<const short4*>(offsets_.get()),
                      static_cast<const unsigned*>(windows_.get()), words_, rank_};
  const auto start = words_ <= kFewWords ? launchWithWords<kFewWords> : launchWithWords<kManyWords>;
  start(in, out, region, box, stream_);
}

}  // namespace vxs::cuda
