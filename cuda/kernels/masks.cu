// Optimised CUDA versions of the binary mask kernels.

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "cuda/kernels/voxel_access.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/masks.hpp"

namespace vxs::cuda {
namespace {

using kernels::kWordBits;

/// Converts a box of mask words to voxels, including the padding of each row's last word.
Box voxelsOf(const Box& words) {
  return {words.origin, {words.size.x * kWordBits, words.size.y, words.size.z}};
}

__global__ void selectKernel(kernels::MaskView out, kernels::HasLevel test, Input values,
                             Input labels, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = values.runAt(at);
  unsigned bits = passing(labels.runAt(at), test.within);
  if (values.surface.size.x > 0) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits &= ~((inRange(levels[i], test.range) ? 0U : 1U) << i);
  } else if (!inRange(0, test.range)) {
    bits = 0;
  }
  const int inside = min(max(out.size.x - at.x, 0), kRun);
  bitsOfRun(out, at) = static_cast<std::uint8_t>(bits & ((1U << inside) - 1));
}

__global__ void assignLabelKernel(kernels::AssignLabel kernel, Input labels, SurfaceView out,
                                  Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.mask, at);
  writeRun(out, at,
           makeRun([&](int i) { return kernel.assignment.apply(old[i], (bits >> i & 1U) != 0); }),
           box);
}

/// Each lane dilates one mask word, and gets the adjacent words by warp shuffles. The two outer
/// lanes only supply neighbours, so a warp writes 30 words.
constexpr int kDilatedByAWarp = kLanes - 2;

__global__ void dilateKernel(kernels::DilateByChords kernel, Box words) {
  constexpr int kHalf = kernels::DilateByChords::kLongestHalf;
  const Int3 size = kernel.in.words.size;
  const int lane = static_cast<int>(threadIdx.x);
  const int number = (blockIdx.x * blockDim.y + threadIdx.y) * kDilatedByAWarp + lane - 1;
  const int count = static_cast<int>(voxelCount(words.size));
  const Int3 at = words.origin + itemNumber(clampIndex(number, count), words.size);
  const kernels::Word* column = kernel.in.words.elements + at.x;
  kernels::Count all = 0;
  kernels::Word gathered = 0;
#pragma unroll 4
  for (int i = 0; i < kernel.count; ++i) {
    const kernels::Chord chord = kernel.chords[i];
    const int row =
        min(max(at.z + chord.z, 0), size.z - 1) * size.y + min(max(at.y + chord.y, 0), size.y - 1);
    gathered |= __ldg(column + std::int64_t{row} * size.x);
    if (chord.spread == 0 && i + 1 < kernel.count) continue;
    const kernels::Word before = __shfl_up_sync(~0U, gathered, 1);
    const kernels::Word after = __shfl_down_sync(~0U, gathered, 1);
    all = kernel.spread(all, {at.x > 0 ? before : 0, gathered, at.x + 1 < size.x ? after : 0},
                        chord.spread);
  }
  if (lane > 0 && lane <= kDilatedByAWarp && number < count)
    kernel.out.write(at, static_cast<kernels::Word>(all >> kHalf));
}

void launchChunk(const kernels::Select<kernels::HasLevel>& kernel, const Arrays& arrays,
                 const Box& items, const Stream& stream) {
  const Box box = voxelsOf(items);
  launch("selection", selectKernel, coveringRuns(box), stream, kernel.out, kernel.test,
         Input(arrays.values), Input(arrays.labels), box);
}

void launchChunk(const kernels::Select<kernels::HasLabel>& kernel, const Arrays& arrays,
                 const Box& items, const Stream& stream) {
  launchChunk(kernels::Select<kernels::HasLevel>{kernel.out, {{0, kMaxLevel}, kernel.test.labels}},
              {nullptr, arrays.labels}, items, stream);
}

void launchChunk(const kernels::AssignLabel& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("label assignment", assignLabelKernel, coveringRuns(items), stream, kernel,
         Input(arrays.labels), arrays.out->surface(), items);
}

void launchChunk(const kernels::DilateByChords& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  const int warps = ceilDiv(static_cast<int>(voxelCount(items.size)), kDilatedByAWarp);
  constexpr int kWarps = 8;
  launch("dilation", dilateKernel, {{ceilDiv(warps, kWarps), 1, 1}, {kLanes, kWarps, 1}}, stream,
         kernel, items);
}

}  // namespace

void addMaskKernels(KernelTable& table) {
  using namespace kernels;
  table.add<Select<HasFloat>, Select<IsAtMost>, CombineMasks, ShiftMask, LoadComplement>();
  table.specialise<Select<HasLabel>>(launchChunk);
  table.specialise<Select<HasLevel>>(launchChunk);
  table.specialise<AssignLabel>(launchChunk);
  table.specialise<DilateByChords>(launchChunk);
}

}  // namespace vxs::cuda
