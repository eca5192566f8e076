#pragma once

#include <memory>
#include <span>

#include "volume/core/box.hpp"
#include "volume/model/values.hpp"

namespace vxs {

/// Allocates voxel memory, on huge pages if large. Free it with `std::free`. Null on failure.
void* allocateAligned(std::size_t bytes);

/// Pre-faults the memory, one huge page per core, overwriting some of its bytes. Otherwise cores
/// that first touch the same huge page together would each clear one.
void prefaultPages(std::span<std::byte> memory);

/// Copies between equally long spans in parallel, as one core cannot saturate memory bandwidth.
void copyBytes(std::span<const std::byte> from, std::span<std::byte> to);

/// Views suitably aligned bytes as voxels.
template <typename Voxel>
std::span<Voxel> spanOf(std::span<std::byte> bytes) {
  return {reinterpret_cast<Voxel*>(bytes.data()), bytes.size() / sizeof(Voxel)};
}
template <typename Voxel>
std::span<const Voxel> spanOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const Voxel*>(bytes.data()), bytes.size() / sizeof(Voxel)};
}

/// A dense array of voxels in host memory, x fastest. The template argument `Voxel` of an accessor
/// must match `type()`.
class HostVolume {
 public:
  /// The voxels start uninitialised. Throws `OutOfMemory`.
  explicit HostVolume(Int3 size, VoxelType type = VoxelType::Uint16);

  Int3 size() const { return size_; }
  VoxelType type() const { return type_; }

  std::span<std::byte> bytes(Slices range) { return all().subspan(start(range), length(range)); }
  std::span<const std::byte> bytes(Slices range) const {
    return all().subspan(start(range), length(range));
  }
  std::span<std::byte> bytes() { return all(); }
  std::span<const std::byte> bytes() const { return all(); }

  template <typename Voxel = Level>
  std::span<Voxel> voxels() {
    return spanOf<Voxel>(bytes());
  }
  template <typename Voxel = Level>
  std::span<const Voxel> voxels() const {
    return spanOf<Voxel>(bytes());
  }
  template <typename Voxel = Level>
  Voxel* row(int y, int z) {
    return reinterpret_cast<Voxel*>(memory_.get()) + linearIndex({0, y, z}, size_);
  }
  template <typename Voxel = Level>
  const Voxel* row(int y, int z) const {
    return reinterpret_cast<const Voxel*>(memory_.get()) + linearIndex({0, y, z}, size_);
  }
  /// The row nearest to `y`, `z`, which may lie outside the volume.
  template <typename Voxel = Level>
  const Voxel* nearestRow(int y, int z) const {
    return row<Voxel>(clampIndex(y, size_.y), clampIndex(z, size_.z));
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const;
  };

  std::size_t length(Slices range) const {
    return voxelCount(boxOf(range, size_).size) * bytesOf(type_);
  }
  std::size_t start(Slices range) const { return length({0, range.first}); }
  std::span<std::byte> all() const { return {memory_.get(), length({0, size_.z})}; }

  Int3 size_;
  VoxelType type_;
  std::unique_ptr<std::byte, Free> memory_;
};

}  // namespace vxs
