// Optimised CUDA versions of the portable mask and conversion kernels, mostly with eight voxels (a
// `Run`) per thread. Compiled without fused multiply-adds, so that they round as on the CPU.

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/optimised.hpp"
#include "cuda/kernels/voxel_access.cuh"
#include "cuda/kernels/warps.cuh"

namespace vxs::cuda {
namespace {

using kernels::kWordBits;

constexpr Int3 kThreads{8, 8, 4};
constexpr int kRunsInAWord = kWordBits / kRun;

/// Converts a box of mask words to voxels, including the padding of each row's last word.
Box voxelsOf(const Box& words) {
  return {words.origin, {words.size.x * kWordBits, words.size.y, words.size.z}};
}

/// Returns the byte of `mask` that holds the eight voxels from `at`.
__device__ std::uint8_t& bitsOfRun(const kernels::MaskView& mask, Int3 at) {
  return reinterpret_cast<std::uint8_t*>(
      &mask.words[kernels::wordOf(at)])[at.x / kRun % kRunsInAWord];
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

__global__ void labelComponentsKernel(kernels::LabelComponents kernel, Input labels,
                                      SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.components.runs.mask, at);
  // Look up a label only where a run of mask voxels starts, or continues from the left.
  const unsigned starts =
      bits != 0 ? (bitsOfRun(kernel.components.runs.starts, at) | 1U) & bits : 0;
  Level found[kRun];
  Level label = 0;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if ((starts >> i & 1U) != 0)
      label = kernel.labels[kernel.components.componentAt(at + Int3{i, 0, 0})];
    found[i] = (bits >> i & 1U) != 0 ? label : old[i];
  }
  writeRun(out, at, makeRun([&](int i) { return found[i]; }), box);
}

__global__ void mapLevelsKernel(kernels::MapLevels kernel, SurfaceView values, Input labels,
                                SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = readRun(values, at);
  const unsigned kept = passing(labels.runAt(at), kernel.kept);
  writeRun(out, at, makeRun([&](int i) {
             return (kept >> i & 1U) != 0 ? __ldg(kernel.table + levels[i]) : kernel.outside;
           }),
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

/// A warp reads eight voxels per thread, and transposes them so that its float writes coalesce.
__global__ void loadFieldKernel(kernels::LoadField kernel, SurfaceView values, Box box) {
  constexpr int kRows = kLanes / kThreads.x;
  __shared__ Run runs[voxelCount(kThreads) / kLanes][kLanes];
  const int lane = threadInBlock() % kLanes;
  Run* own = runs[threadInBlock() / kLanes];
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (isBeforeEnd(at, box)) own[lane] = readRun(values, at);
  __syncwarp();
  const Int3 corner = at - Int3{lane % kThreads.x * kRun, lane / kThreads.x, 0};
#pragma unroll
  for (int first = 0; first < kLanes * kRun; first += kLanes) {
    constexpr int kWidth = kLanes * kRun / kRows;
    if (const Int3 voxel = corner + Int3{first % kWidth + lane, first / kWidth, 0};
        isBeforeEnd(voxel, box))
      kernel.out[voxel] =
          static_cast<float>(reinterpret_cast<const Level*>(own)[first + lane]) - kernel.base;
  }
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

void launchOptimised(const kernels::Select<kernels::HasLevel>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream) {
  const Box box = voxelsOf(items);
  launch("selection", selectKernel, covering(runsOf(box), kThreads), stream, kernel.out,
         kernel.test, Input(arrays.values), Input(arrays.labels), box);
}

void launchOptimised(const kernels::Select<kernels::HasLabel>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream) {
  launchOptimised(
      kernels::Select<kernels::HasLevel>{kernel.out, {{0, kMaxLevel}, kernel.test.labels}},
      {nullptr, arrays.labels}, items, stream);
}

void launchOptimised(const kernels::AssignLabel& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  launch("label assignment", assignLabelKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.labels), arrays.out->surface(), items);
}

void launchOptimised(const kernels::LabelComponents& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  launch("component labelling", labelComponentsKernel, covering(runsOf(items), kThreads), stream,
         kernel, Input(arrays.labels), arrays.out->surface(), items);
}

void launchOptimised(const kernels::MapLevels& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  launch("lookup table", mapLevelsKernel, covering(runsOf(items), kThreads), stream, kernel,
         arrays.values->surface(), Input(arrays.labels), arrays.out->surface(), items);
}

void launchOptimised(const kernels::DilateByChords& kernel, const Arrays& /*arrays*/,
                     const Box& items, const Stream& stream) {
  const int warps = ceilDiv(static_cast<int>(voxelCount(items.size)), kDilatedByAWarp);
  constexpr int kWarps = 8;
  launch("dilation", dilateKernel, {{ceilDiv(warps, kWarps), 1, 1}, {kLanes, kWarps, 1}}, stream,
         kernel, items);
}

void launchOptimised(const kernels::LoadField& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  launch("loading of a field", loadFieldKernel, covering(runsOf(items), kThreads), stream, kernel,
         arrays.values->surface(), items);
}

void launchOptimised(const kernels::StoreField& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  launch("rounding", storeFieldKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.values), arrays.out->surface(), items);
}

}  // namespace vxs::cuda
