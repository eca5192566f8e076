// Optimised CUDA versions of the Euclidean distance transform's kernels, with the same results.
// Compiled without implicit fused multiply-adds, so that they round as on the CPU.

#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/launch.cuh"
#include "volume/compute/kernels/distance_transform.hpp"

namespace vxs::cuda {
namespace {

using kernels::DistanceInLines;
using kernels::DistanceInRows;
using kernels::kWordBits;

/// Each thread finds the sites (voxels at distance 0) around one mask word. The warp then writes
/// those words one after another, with a voxel per thread, so that the writes coalesce.
__global__ void inRowsKernel(DistanceInRows kernel, Box words) {
  const int number = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int lane = static_cast<int>(threadIdx.x) % kWordBits;
  const int row = number / words.size.x;
  const Int3 word =
      words.origin + Int3{number % words.size.x, row % words.size.y, row / words.size.y};
  DistanceInRows::Surroundings own{};
  int startAndWidth = 0;
  if (number < voxelCount(words.size)) {
    own = kernel.surroundingsOf(word);
    startAndWidth = word.x * kWordBits << 8 | kernels::widthOf(word, kernel.sites.size);
  }
  // The launch covers whole rows, so the voxels of consecutive words are contiguous.
  std::int64_t element =
      __shfl_sync(~0U, linearIndex(kernels::voxelOf(word, 0), kernel.sites.size), 0) + lane;
#pragma unroll 4
  for (int other = 0; other < kWordBits; ++other) {
    const auto theirs = [&](auto value) { return __shfl_sync(~0U, value, other); };
    const int place = theirs(startAndWidth);
    const int width = place & 0xFF;
    if (const kernels::Word bits = theirs(own.bits);
        bits == ~0U && kernel.choices.elements == nullptr) {
      kernel.out.elements[element] = 0;
    } else {
      const DistanceInRows::Surroundings around{bits, theirs(own.before), theirs(own.after)};
      if (lane < width) kernel.write(around, place >> 8, lane, element);
    }
    element += width;
  }
}

// The lower-envelope algorithm is sequential, and its threads diverge. Where sites (voxels at
// distance 0) are near, a direct search outwards from each voxel is several times as fast. Only
// lines in which that search would exceed this many voxels use the envelope.

constexpr int kMaxSearchDistance = 48;
constexpr int kOwn = 4;  ///< Consecutive voxels that one thread searches for together.
constexpr Int3 kThreads{32, 4, 1};

/// The flag that sends a line to the lower-envelope pass. It borrows the line's still unused stack.
__device__ std::int16_t& needsEnvelope(const DistanceInLines& kernel, Int3 line) {
  return kernel.stack[kernel.lines.voxel(line, 0)].apex;
}

__device__ bool isBeyondSearch(const DistanceInLines& kernel, float height) {
  return height > kernel.extended(0, kMaxSearchDistance * kMaxSearchDistance);
}

/// Guesses from a few samples whether part of the line is too far from any site (a voxel at
/// distance 0) for the direct search. A wrong guess costs only time.
__device__ bool seemsFarFromSites(const DistanceInLines& kernel, Int3 line) {
  constexpr int kSamples = 8;
  constexpr int kApart = 13;
  for (int first = 0; first + kSamples * kApart <= kernel.lines.length();
       first += kSamples * kApart) {
    int far = 0;
    while (far < kSamples &&
           isBeyondSearch(kernel, kernel.in[kernel.lines.voxel(line, first + far * kApart)]))
      ++far;
    if (far == kSamples) return true;
  }
  return false;
}

__global__ void markLinesKernel(DistanceInLines kernel, Box lines, bool needed) {
  const Int3 line = lines.origin + threadItem();
  if (line.x < lines.end().x)
    needsEnvelope(kernel, line) = needed || seemsFarFromSites(kernel, line) ? 1 : 0;
}

__global__ void directSearchKernel(DistanceInLines kernel, Box lines) {
  const Int3 item = threadItem();
  const Int3 line = lines.origin + Int3{item.x, item.z, 0};
  const int first = item.y * kOwn;
  const int length = kernel.lines.length();
  if (line.x >= lines.end().x || first >= length) return;
  const std::int64_t stride = linearIndex(alongAxis(kernel.lines.axis, 1), kernel.lines.size);
  const std::int64_t element = linearIndex(kernel.lines.voxel(line, first), kernel.lines.size);
  const float* before = kernel.in.elements + element;
  const float* after = before + (kOwn - 1) * stride;

  float own[kOwn];
  float least[kOwn];
#pragma unroll
  for (int k = 0; k < kOwn; ++k)
    least[k] = own[k] = first + k < length ? __ldg(before + k * stride) : HUGE_VALF;
  if (isBeyondSearch(kernel, fminf(fminf(own[0], own[1]), fminf(own[2], own[3]))) &&
      needsEnvelope(kernel, line) != 0)
    return;
  const auto offer = [&](int k, float height, float squaredGap) {
    least[k] = fminf(least[k], kernel.extended(height, squaredGap));
  };
#pragma unroll
  for (int k = 0; k < kOwn * kOwn; ++k) {
    if (const int gap = k / kOwn - k % kOwn; gap != 0) offer(k / kOwn, own[k % kOwn], gap * gap);
  }
  const int furthest = max(first, length - first - kOwn);
  float gap = 1;
  for (int look = 1; look <= furthest; look += 2, gap += 2) {
    if (fmaxf(fmaxf(least[0], least[1]), fmaxf(least[2], least[3])) <=
        kernel.extended(0, gap * gap))
      break;
    if (look % 8 == 1 && look > 8) {
      std::int16_t& needed = needsEnvelope(kernel, line);
      if (look > kMaxSearchDistance) kernels::atomicStore<std::int16_t>(needed, 1);
      if (kernels::atomicLoad(needed) != 0) return;
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      before -= stride;
      after += stride;
      const float low = first - look - i >= 0 ? __ldg(before) : HUGE_VALF;
      const float high = first + kOwn - 1 + look + i < length ? __ldg(after) : HUGE_VALF;
#pragma unroll
      for (int k = 0; k < kOwn; ++k) {
        const float across = gap + static_cast<float>(i + k);
        offer(k, low, across * across);
        offer(kOwn - 1 - k, high, across * across);
      }
    }
  }
#pragma unroll
  for (int k = 0; k < kOwn; ++k) {
    if (first + k < length) kernel.out.elements[element + k * stride] = least[k];
  }
}

__global__ void envelopeKernel(DistanceInLines kernel, Box lines) {
  const Int3 line = lines.origin + threadItem();
  if (line.x < lines.end().x && needsEnvelope(kernel, line) != 0) kernel(line, {});
}

void launchChunk(const DistanceInRows& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  launch("distance in rows", inRowsKernel,
         covering({static_cast<int>(voxelCount(items.size)), 1, 1}, {256, 1, 1}), stream, kernel,
         items);
}

void launchChunk(const DistanceInLines& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  const LaunchShape eachLine = covering(items.size, {128, 1, 1});
  const bool recordsNearest = kernel.choices.elements != nullptr;
  launch("marking of lines", markLinesKernel, eachLine, stream, kernel, items, recordsNearest);
  if (!recordsNearest) {
    launch("distance by direct search", directSearchKernel,
           covering({items.size.x, ceilDiv(kernel.lines.length(), kOwn), items.size.y}, kThreads),
           stream, kernel, items);
  }
  launch("distance by envelopes", envelopeKernel, eachLine, stream, kernel, items);
}

}  // namespace

void addDistanceKernels(KernelTable& table) {
  table.specialise<DistanceInRows>(launchChunk);
  table.specialise<DistanceInLines>(launchChunk);
}

}  // namespace vxs::cuda
