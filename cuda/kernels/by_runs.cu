// Faster forms of the portable kernels that turn voxels into masks and back, a run at a time.
// Compiled without fused multiply-adds, as those are.

#include "cuda/kernels/by_runs.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

using kernels::kWordBits;

constexpr Int3 kThreads{8, 8, 4};
constexpr int kRunsInAWord = kWordBits / kRun;

/// The voxels of a box of words, with the padding of the last word in each row.
Box voxelsOf(const Box& words) {
  return {words.origin, {words.size.x * kWordBits, words.size.y, words.size.z}};
}

/// A mask has a byte for each run.
__device__ std::uint8_t& bitsOfRun(const kernels::MaskView& mask, Int3 at) {
  return reinterpret_cast<std::uint8_t*>(
      &mask.words[kernels::wordOf(at)])[at.x / kRun % kRunsInAWord];
}

/// A bit for each label of the run that passes. The few first labels need no lookup each.
__device__ unsigned passing(const Run& owners, LabelFilter filter) {
  if (filter.bits == nullptr) return 0xFF;
  constexpr unsigned kPastTheFirstWord = 0xFFE0FFE0;
  const auto& pairs = owners.pairs;
  unsigned bits = 0;
  if (((pairs[0] | pairs[1] | pairs[2] | pairs[3]) & kPastTheFirstWord) == 0) {
    const unsigned first = __ldg(filter.bits);
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (first >> owners[i] & 1U) << i;
  } else {
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (filter.passes(owners[i]) ? 1U : 0U) << i;
  }
  return bits;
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

__global__ void claimKernel(kernels::ClaimMask kernel, Input labels, SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.mask, at);
  writeRun(out, at,
           makeRun([&](int i) { return kernel.claim.apply(old[i], (bits >> i & 1U) != 0); }), box);
}

__global__ void labelPiecesKernel(kernels::LabelPieces kernel, Input labels, SurfaceView out,
                                  Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.pieces.runs.mask, at);
  // A label is looked up only where a run of the mask starts, or reaches in from the left.
  const unsigned starts = bits != 0 ? (bitsOfRun(kernel.pieces.runs.starts, at) | 1U) & bits : 0;
  Level found[kRun];
  Level label = 0;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if ((starts >> i & 1U) != 0) label = kernel.labels[kernel.pieces.pieceAt(at + Int3{i, 0, 0})];
    found[i] = (bits >> i & 1U) != 0 ? label : old[i];
  }
  writeRun(out, at, makeRun([&](int i) { return found[i]; }), box);
}

__global__ void storeFieldKernel(kernels::StoreField kernel, Input values, SurfaceView out,
                                 Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = values.runAt(at);
  const float* row = &kernel.in[at];
  const int last = out.size.x - 1 - at.x;
  writeRun(out, at, makeRun([&](int i) { return kernel.levelOf(row[min(i, last)], levels[i]); }),
           box);
}

}  // namespace

void launchByRuns(const kernels::Select<kernels::HasLevel>& kernel, const Arrays& arrays,
                  const Box& items, const Stream& stream) {
  const Box box = voxelsOf(items);
  launch("selection", selectKernel, covering(runsOf(box), kThreads), stream, kernel.out,
         kernel.test, Input(arrays.values), Input(arrays.labels), box);
}

void launchByRuns(const kernels::Select<kernels::HasLabel>& kernel, const Arrays& arrays,
                  const Box& items, const Stream& stream) {
  launchByRuns(kernels::Select<kernels::HasLevel>{kernel.out, {{0, kMaxLevel}, kernel.test.labels}},
               {nullptr, arrays.labels}, items, stream);
}

void launchByRuns(const kernels::ClaimMask& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("claim", claimKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.labels), arrays.out->surface(), items);
}

void launchByRuns(const kernels::LabelPieces& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("labelling of pieces", labelPiecesKernel, covering(runsOf(items), kThreads), stream,
         kernel, Input(arrays.labels), arrays.out->surface(), items);
}

void launchByRuns(const kernels::StoreField& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("rounding", storeFieldKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.values), arrays.out->surface(), items);
}

}  // namespace vxs::cuda
