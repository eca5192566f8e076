#pragma once

#include <span>
#include <stdexcept>

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/stream.hpp"
#include "volume/model/values.hpp"

// Copies between a CUDA array and any addressable memory. `cudaMemcpy3D` mixes elements and bytes;
// here, everything is in voxels.
namespace vxs::cuda {

/// A voxel of an array, at which a copied box starts.
struct ArrayCorner {
  const Array& array;
  Int3 origin = {};

 private:
  friend class CopyPlan;
  friend void copy(const ArrayCorner& from, const ArrayCorner& to, Int3 extent,
                   const Stream& stream);
  cudaArray_t handle() const { return array.handle_; }
};

/// A voxel of a volume in host, linear or pitched memory, at which a copied box starts. `Voxel` is
/// the array's type or `std::byte`, and is constant for a source.
template <typename Voxel>
struct MemoryCorner {
  Voxel* voxels = nullptr;
  Int3 size;
  std::size_t rowBytes = 0;
  Int3 origin = {};
};

/// Describes a volume without row padding, on the host or in linear device memory.
template <typename Voxel>
MemoryCorner<Voxel> dense(std::span<Voxel> voxels, Int3 size, Int3 origin = {}) {
  if (voxels.empty() || std::ssize(voxels) % voxelCount(size) != 0)
    throw std::logic_error("a span does not match its volume's size");
  return {voxels.data(), size, voxels.size_bytes() / size.y / size.z, origin};
}

/// Describes a volume from `cudaMalloc3D`, whose pointer does not record its `depth`.
inline MemoryCorner<Level> pitched(const cudaPitchedPtr& memory, int depth, Int3 origin = {}) {
  const Int3 size{static_cast<int>(memory.xsize / sizeof(Level)), static_cast<int>(memory.ysize),
                  depth};
  return {static_cast<Level*>(memory.ptr), size, memory.pitch, origin};
}

/// The non-template implementation of `copy`.
class CopyPlan {
 public:
  CopyPlan(const ArrayCorner& array, const MemoryCorner<const void>& memory, Int3 extent);
  void toArray(const Stream& stream) const;
  void toMemory(const Stream& stream) const;

 private:
  cudaArray_t array_;
  cudaPos arrayPosition_;
  cudaPitchedPtr memory_{};
  cudaExtent extent_;
};

/// Copies a box of `extent` voxels in the order of `stream`. Throws `std::out_of_range` if it does
/// not fit on either side.
template <typename Voxel>
void copy(const MemoryCorner<Voxel>& from, const ArrayCorner& to, Int3 extent,
          const Stream& stream) {
  CopyPlan(to, {from.voxels, from.size, from.rowBytes, from.origin}, extent).toArray(stream);
}

template <typename Voxel>
requires(!std::is_const_v<Voxel>) void copy(const ArrayCorner& from, const MemoryCorner<Voxel>& to,
                                            Int3 extent, const Stream& stream) {
  CopyPlan(from, {to.voxels, to.size, to.rowBytes, to.origin}, extent).toMemory(stream);
}

void copy(const ArrayCorner& from, const ArrayCorner& to, Int3 extent, const Stream& stream);

}  // namespace vxs::cuda
