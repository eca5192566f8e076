#pragma once

#include <algorithm>
#include <cstdint>

#include "volume/core/host_device.hpp"

namespace vxs {

/// A voxel's index, or a size or radius in voxels.
struct Int3 {
  int x = 0;
  int y = 0;
  int z = 0;

  VXS_HOST_DEVICE constexpr int operator[](int axis) const {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
  friend constexpr bool operator==(const Int3&, const Int3&) = default;
};

VXS_HOST_DEVICE constexpr Int3 operator+(Int3 a, Int3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
VXS_HOST_DEVICE constexpr Int3 operator-(Int3 a, Int3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

VXS_HOST_DEVICE constexpr std::int64_t voxelCount(Int3 size) {
  return std::int64_t{size.x} * size.y * size.z;
}

/// The maximum and minimum of the x, y and z components of an `Int3` or a vector.
constexpr auto largestOf(const auto& triple) { return std::max({triple.x, triple.y, triple.z}); }
constexpr auto smallestOf(const auto& triple) { return std::min({triple.x, triple.y, triple.z}); }

/// Where `index` lies in a dense array of `size`, x fastest.
VXS_HOST_DEVICE constexpr std::int64_t linearIndex(Int3 index, Int3 size) {
  return (std::int64_t{index.z} * size.y + index.y) * size.x + index.x;
}

/// Clamps an index to an axis of `length` voxels, so that filters replicate the edge voxel.
VXS_HOST_DEVICE constexpr int clampIndex(int index, int length) {
  return index < 0 ? 0 : (index >= length ? length - 1 : index);
}

VXS_HOST_DEVICE constexpr Int3 clampIndex(Int3 index, Int3 size) {
  return {clampIndex(index.x, size.x), clampIndex(index.y, size.y), clampIndex(index.z, size.z)};
}

VXS_HOST_DEVICE constexpr bool isInside(Int3 index, Int3 size) {
  return index.x >= 0 && index.y >= 0 && index.z >= 0 && index.x < size.x && index.y < size.y &&
         index.z < size.z;
}

VXS_HOST_DEVICE constexpr Int3 alongAxis(int axis, int length) {
  return {axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

VXS_HOST_DEVICE constexpr int ceilDiv(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

/// The size of the box that reaches `radius` to each side of a voxel.
VXS_HOST_DEVICE constexpr Int3 windowSize(Int3 radius) { return radius + radius + Int3{1, 1, 1}; }

/// The voxels from `origin` up to, but without, `origin + size`.
struct Box {
  Int3 origin;
  Int3 size;

  VXS_HOST_DEVICE constexpr Int3 end() const { return origin + size; }
  friend constexpr bool operator==(const Box&, const Box&) = default;
};

constexpr Box wholeBox(Int3 size) { return {{}, size}; }

constexpr bool fitsIn(const Box& box, Int3 size) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.origin[axis] < 0 || box.size[axis] < 1 || box.end()[axis] > size[axis]) return false;
  }
  return true;
}

/// A run of whole slices along z: the unit that readers, writers and downloads move.
struct Slices {
  int first = 0;
  int count = 0;

  constexpr int end() const { return first + count; }
};

constexpr Box boxOf(Slices slices, Int3 size) {
  return {{0, 0, slices.first}, {size.x, size.y, slices.count}};
}

/// Calls `visit` with consecutive slabs of a volume, each of at most `maxVoxels` or one slice.
template <typename Visit>
void forEachSlab(Int3 size, std::int64_t maxVoxels, const Visit& visit) {
  const std::int64_t fitting = maxVoxels / (std::int64_t{size.x} * size.y);
  const int depth = fitting < 1 ? 1 : (fitting < size.z ? static_cast<int>(fitting) : size.z);
  for (int first = 0; first < size.z; first += depth) {
    visit(Slices{first, depth < size.z - first ? depth : size.z - first});
  }
}

}  // namespace vxs
