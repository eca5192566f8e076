// Copies between volumes and other libraries' arrays, in which each thread moves 16 bytes of a
// volume.

#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/arrays.hpp"

namespace vxs::cuda {
namespace {

template <typename Voxel>
constexpr int kVoxelsOfAThread = 16 / sizeof(Voxel);

/// Elements that move as one vector, if they are adjacent and aligned.
template <typename Element, int Length>
struct alignas(Length * sizeof(Element) < 16 ? Length * sizeof(Element) : 16) Packet {
  Element at[Length];

  /// The packet at `first`, or null if the array has no whole one there.
  __device__ static Packet* in(const kernels::ArrayView& array, Int3 first) {
    Element* address = array.addressOf<Element>(first);
    const bool isWhole = array.strides.x == 1 && first.x + Length <= array.size.x &&
                         reinterpret_cast<std::uintptr_t>(address) % alignof(Packet) == 0;
    return isWhole ? reinterpret_cast<Packet*>(address) : nullptr;
  }
};

template <typename Voxel>
__device__ Int3 firstVoxelOfThread(const Box& box) {
  const Int3 item = threadItem();
  return box.origin + Int3{item.x * kVoxelsOfAThread<Voxel>, item.y, item.z};
}

template <typename Element, typename Voxel>
__global__ void loadArrayKernel(kernels::LoadArray kernel, SurfaceView out, Box box) {
  using Elements = Packet<Element, kVoxelsOfAThread<Voxel>>;
  const Int3 at = firstVoxelOfThread<Voxel>(box);
  if (!isBeforeEnd(at, box)) return;
  Elements own;
  if (const Elements* whole = Elements::in(kernel.array, at)) {
    own = *whole;
  } else {
#pragma unroll
    for (int i = 0; i < kVoxelsOfAThread<Voxel>; ++i)
      own.at[i] = *kernel.array.addressOf<Element>({min(at.x + i, out.size.x - 1), at.y, at.z});
  }
  const auto voxel = [&](int i) { return kernel.voxelOf<Voxel>(own.at[i]); };
  if constexpr (std::is_same_v<Voxel, float>) {
    writeFloats(out, at, {voxel(0), voxel(1), voxel(2), voxel(3)}, box);
  } else {
    writeRun(out, at, makeRun(voxel), box);
  }
}

template <typename Element, typename Voxel>
__global__ void storeArrayKernel(kernels::StoreArray kernel, std::int64_t shift, SurfaceView values,
                                 Box box) {
  using Elements = Packet<Element, kVoxelsOfAThread<Voxel>>;
  const Int3 at = firstVoxelOfThread<Voxel>(box);
  if (!isBeforeEnd(at, box)) return;
  Elements own;
  if constexpr (std::is_same_v<Voxel, float>) {
    const float4 four = readFloats(values, at);
    const float floats[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) own.at[i] = kernel.elementOf<Element>(floats[i], shift);
  } else {
    const Run run = readRun(values, at);
#pragma unroll
    for (int i = 0; i < kRun; ++i) own.at[i] = kernel.elementOf<Element>(run[i], shift);
  }
  if (Elements* whole = Elements::in(kernel.array, at)) {
    *whole = own;
    return;
  }
#pragma unroll
  for (int i = 0; i < kVoxelsOfAThread<Voxel>; ++i) {
    if (at.x + i < values.size.x) *kernel.array.addressOf<Element>(at + Int3{i, 0, 0}) = own.at[i];
  }
}

/// A warp takes an item, and reports once.
template <typename Element>
__global__ void findExtremesKernel(kernels::FindArrayExtremes kernel, Box items) {
  constexpr int kLength = kVoxelsOfAThread<Element>;
  constexpr int kRows = kernels::FindArrayExtremes::kRows;
  const kernels::ArrayView& array = kernel.array;
  const Int3 item = items.origin + Int3{0, threadItem().y, threadItem().z};
  if (!isBeforeEnd(item, items)) return;
  kernels::RunningExtremes<Element> own;
  for (int x = static_cast<int>(threadIdx.x) * kLength; x < array.size.x; x += kLanes * kLength) {
#pragma unroll 4
    for (int y = item.y * kRows; y < min((item.y + 1) * kRows, array.size.y); ++y) {
      if (const auto* whole = Packet<Element, kLength>::in(array, {x, y, item.z})) {
        const auto packet = *whole;
#pragma unroll
        for (int i = 0; i < kLength; ++i) own.include(packet.at[i]);
      } else {
        for (int i = x; i < min(x + kLength, array.size.x); ++i)
          own.include(*array.addressOf<Element>({i, y, item.z}));
      }
    }
  }
  using Number = decltype(own.low);
  for (int reach = 1; reach < kLanes; reach *= 2) {
    own.low = std::min(own.low, static_cast<Number>(__shfl_xor_sync(~0U, +own.low, reach)));
    own.high = std::max(own.high, static_cast<Number>(__shfl_xor_sync(~0U, +own.high, reach)));
  }
  own.nonFinite = warpSum(own.nonFinite);
  if (threadIdx.x == 0) own.addTo(*kernel.extremes);
}

void launchChunk(const kernels::FindArrayExtremes& kernel, const Arrays& /*arrays*/,
                 const Box& items, const Stream& stream) {
  kernels::withElementType(kernel.array.type, [&]<typename Element>(Element) {
    launch("extremes of an array", findExtremesKernel<Element>,
           covering({kLanes, items.size.y, items.size.z}, {kLanes, 4, 1}), stream, kernel, items);
  });
}

template <typename Voxel>
LaunchShape coveringPackets(const Box& box) {
  return covering({ceilDiv(box.size.x, kVoxelsOfAThread<Voxel>), box.size.y, box.size.z},
                  kRunThreads);
}

void launchChunk(const kernels::LoadArray& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  kernels::withElementType(kernel.array.type, [&]<typename Element>(Element) {
    withVoxelType(arrays.out->type(), [&]<typename Voxel>(Voxel) {
      launch("loading of an array", loadArrayKernel<Element, Voxel>, coveringPackets<Voxel>(items),
             stream, kernel, arrays.out->surface(), items);
    });
  });
}

void launchChunk(const kernels::StoreArray& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  kernels::withElementType(kernel.array.type, [&]<typename Element>(Element) {
    if constexpr (std::is_arithmetic_v<Element>) {
      withVoxelType(arrays.values->type(), [&]<typename Voxel>(Voxel) {
        launch("storing of an array", storeArrayKernel<Element, Voxel>,
               coveringPackets<Voxel>(items), stream, kernel, kernel.shift(),
               arrays.values->surface(), items);
      });
    }
  });
}

}  // namespace

void addArrayKernels(KernelTable& table) {
  using namespace kernels;
  table.specialise<FindArrayExtremes>(launchChunk);
  table.specialise<LoadArray>(launchChunk);
  table.specialise<StoreArray>(launchChunk);
}

}  // namespace vxs::cuda
