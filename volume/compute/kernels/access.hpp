#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <type_traits>

#include "volume/core/box.hpp"
#include "volume/model/values.hpp"

// A kernel is a small struct whose call operator handles one item, such as a voxel, a 32-bit word
// of a mask or a line. That operator is the reference implementation, and is compiled for the CPU
// and for CUDA. An engine may declare a faster version in its `KernelTable`. Items run concurrently
// in any order, so they change shared data only through the atomic functions below. Those work on
// integers or on compensated sums, which makes the results independent of the order.
namespace vxs::kernels {

using Count = unsigned long long;

/// Rounds to the nearest grey level, clamped to the range from 0 to 65535.
VXS_HOST_DEVICE Level nearestLevel(float level) {
  return static_cast<Level>(::rintf(level > 0 ? (level < 65535.F ? level : 65535.F) : 0));
}

/// A kernel's view of a volume: host memory, or a CUDA surface. An absent volume reads as 0.
struct VoxelView {
  Int3 size;
  bool isFloat = false;
  void* memory = nullptr;
  unsigned long long surface = 0;

  // These accessors require that `Voxel` is the volume's type.
  template <typename Voxel>
  VXS_HOST_DEVICE Voxel read(Int3 at) const {
    if (size.x == 0) return 0;
#ifdef __CUDA_ARCH__
    return surf3Dread<Voxel>(surface, at.x * sizeof(Voxel), at.y, at.z);
#else
    return static_cast<const Voxel*>(memory)[linearIndex(at, size)];
#endif
  }
  VXS_HOST_DEVICE Level operator[](Int3 at) const { return read<Level>(at); }
  template <typename Voxel = Level>
  VXS_HOST_DEVICE Voxel nearest(Int3 at) const {
    return read<Voxel>(clampIndex(at, size));
  }
  template <typename Voxel = Level>
  VXS_HOST_DEVICE void write(Int3 at, std::type_identity_t<Voxel> voxel) const {
#ifdef __CUDA_ARCH__
    surf3Dwrite(voxel, surface, at.x * sizeof(Voxel), at.y, at.z);
#else
    static_cast<Voxel*>(memory)[linearIndex(at, size)] = voxel;
#endif
  }

  // These accessors suit either type. A grey level reads as its own number, and is written rounded.
  VXS_HOST_DEVICE float number(Int3 at) const {
    return isFloat ? read<float>(at) : static_cast<float>(read<Level>(at));
  }
  VXS_HOST_DEVICE float nearestNumber(Int3 at) const { return number(clampIndex(at, size)); }
  VXS_HOST_DEVICE void writeNumber(Int3 at, float number) const {
    isFloat ? write<float>(at, number) : write(at, nearestLevel(number));
  }
};

/// The volumes of a launch. The engine fills them in, as a surface is valid only while mapped.
struct Volumes {
  VoxelView values;
  VoxelView labels;
  VoxelView out;
};

/// Scratch memory with an element for each voxel.
template <typename Element>
struct FieldView {
  Element* elements = nullptr;
  Int3 size;

  VXS_HOST_DEVICE Element& operator[](Int3 at) const { return elements[linearIndex(at, size)]; }
  VXS_HOST_DEVICE Element nearest(Int3 at) const { return (*this)[clampIndex(at, size)]; }
};

using Floats = FieldView<float>;

template <typename Number>
struct Triple {
  Number x = {};
  Number y = {};
  Number z = {};

  VXS_HOST_DEVICE Number operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
};

/// Maps kernel items to whole lines of voxels along `axis`. Adjacent items are adjacent lines.
struct Lines {
  Int3 size;
  int axis = 0;

  Int3 items() const { return {axis == 0 ? size.y : size.x, axis == 2 ? size.y : size.z, 1}; }
  VXS_HOST_DEVICE int length() const { return size[axis]; }
  VXS_HOST_DEVICE Int3 voxel(Int3 item, int along) const {
    if (axis == 0) return {along, item.x, item.y};
    return axis == 1 ? Int3{item.x, along, item.y} : Int3{item.x, item.y, along};
  }
  VXS_HOST_DEVICE Int3 itemOf(Int3 voxel) const {
    return {axis == 0 ? voxel.y : voxel.x, axis == 2 ? voxel.y : voxel.z, 0};
  }
};

/// Maps kernel items to the elements of a list. The last row of items may run past the list's end.
struct List {
  static constexpr int kWidth = 1024;
  std::int64_t length = 0;

  Int3 items() const { return {kWidth, static_cast<int>((length + kWidth - 1) / kWidth), 1}; }
  VXS_HOST_DEVICE static std::int64_t indexOf(Int3 item) {
    return std::int64_t{item.y} * kWidth + item.x;
  }
};

/// Mirror boundary condition: reflects `index` about the end voxels of a line of `length`.
VXS_HOST_DEVICE int mirrorIndex(int index, int length) {
  if (length == 1) return 0;
  const int folded = (index < 0 ? -index : index) % (2 * length - 2);
  return folded < length ? folded : 2 * length - 2 - folded;
}

inline constexpr int kNeighbours = 27;
/// The offset of neighbour `number` (0 to 26, x fastest) in a 3x3x3 box. Number 13 is the centre.
VXS_HOST_DEVICE Int3 neighbourOffset(int number) {
  return {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
}

/// Returns a float's bit pattern. For non-negative floats, the patterns sort as the values do.
VXS_HOST_DEVICE std::uint32_t bitsOf(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(std::uint32_t, value);
#endif
}

VXS_HOST_DEVICE float floatOf(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

/// Maps a float to an integer key that sorts as the float does. No number has the key 0.
VXS_HOST_DEVICE std::uint32_t keyOf(float value) {
  const std::uint32_t bits = bitsOf(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

VXS_HOST_DEVICE float floatOfKey(std::uint32_t key) {
  return floatOf(key >> 31 != 0 ? key & ~(1U << 31) : ~key);
}

/// Prefetches `element` into the GPU's L2 cache. Does nothing on the CPU.
VXS_HOST_DEVICE void prefetch([[maybe_unused]] const float* element) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(element));
#endif
}

template <typename Integer>
VXS_HOST_DEVICE Integer atomicLoad(const Integer& target) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile Integer*>(&target);
#else
  return __atomic_load_n(&target, __ATOMIC_RELAXED);
#endif
}

/// Returns a possibly stale value of `target` from this launch, so the GPU's L1 cache may answer.
VXS_HOST_DEVICE std::uint32_t atomicLoadCached(const std::uint32_t& target) {
#ifdef __CUDA_ARCH__
  return __ldca(&target);
#else
  return atomicLoad(target);
#endif
}

template <typename Integer>
VXS_HOST_DEVICE void atomicStore(Integer& target, Integer value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile Integer*>(&target) = value;
#else
  __atomic_store_n(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Atomic compare-and-swap. Returns whether `target` held `expected` and was set to `value`.
template <typename Integer>
VXS_HOST_DEVICE bool atomicCas(Integer& target, Integer expected, Integer value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&target, expected, value) == expected;
#else
  return __atomic_compare_exchange_n(&target, &expected, value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
#endif
}

/// Atomically adds `amount` to `target`, and returns the previous value.
VXS_HOST_DEVICE Count atomicFetchAdd(Count& target, Count amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, amount);
#else
  return __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
#endif
}

VXS_HOST_DEVICE std::uint32_t atomicFetchAdd(std::uint32_t& target, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, amount);
#else
  return __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
#endif
}

VXS_HOST_DEVICE double atomicFetchAdd(double& target, double amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, amount);
#else
  return std::atomic_ref(target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

/// Atomically ORs `bits` into `target`, and returns whether `target` was 0 before. If the bits are
/// already set, it costs only a read.
VXS_HOST_DEVICE bool atomicSetBits(std::uint32_t& target, std::uint32_t bits) {
  if ((atomicLoad(target) & bits) == bits) return false;
#ifdef __CUDA_ARCH__
  return atomicOr(&target, bits) == 0;
#else
  return __atomic_fetch_or(&target, bits, __ATOMIC_RELAXED) == 0;
#endif
}

/// Atomically raises `target` to at least `value`. Most calls change nothing and cost only a read.
template <typename Integer>
VXS_HOST_DEVICE void atomicFetchMax(Integer& target, Integer value) {
#ifdef __CUDA_ARCH__
  if (atomicLoad(target) < value) atomicMax(&target, value);
#else
  for (Integer seen = atomicLoad(target); seen < value && !atomicCas(target, seen, value);)
    seen = atomicLoad(target);
#endif
}

/// `atomicFetchMax` for a target that all items of a launch share. A GPU's threads would otherwise
/// queue to read it.
VXS_HOST_DEVICE void raiseRarely(std::uint32_t& target, std::uint32_t value) {
  if (atomicLoadCached(target) < value) atomicFetchMax(target, value);
}

/// Atomically clears `bits` in `target`.
VXS_HOST_DEVICE void atomicClearBits(std::uint32_t& target, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicAnd(&target, ~bits);
#else
  __atomic_fetch_and(&target, ~bits, __ATOMIC_RELAXED);
#endif
}

}  // namespace vxs::kernels
