#pragma once

#include <memory>
#include <optional>

#include "cuda/runtime/check.hpp"
#include "volume/core/box.hpp"
#include "volume/model/values.hpp"

namespace vxs::cuda {

/// A kernel argument for reading and writing a CUDA array, up to 16 bytes at a time.
struct SurfaceView {
  cudaSurfaceObject_t object = 0;
  Int3 size;
};

/// A kernel argument for reading single voxels, with coordinates clamped by the hardware.
struct TextureView {
  cudaTextureObject_t object = 0;
  Int3 size;
};

/// A 3D CUDA array of `uint16` or `float`, on loan from an `OwnedArray` or a `Mapping`.
///
/// An array is tiled and has no address, so this converts to nothing, and hides its handle from all
/// but `copy`. It can be neither copied nor moved out of its owner, and it owns its surface and
/// texture objects, so none of the three can outlive a mapping.
class Array {
 public:
  /// A passkey that lets only `OwnedArray` and `Mapping` construct an `Array`.
  class Key {
    friend class OwnedArray;
    friend class Mapping;
    explicit Key() = default;
  };

  Array(Key /*key*/, cudaArray_t handle, Int3 size, VoxelType type)
      : handle_(handle), size_(size), type_(type) {}
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  Int3 size() const { return size_; }
  VoxelType type() const { return type_; }
  /// Pass these views straight to a kernel launch. Do not store them.
  SurfaceView surface() const;
  TextureView texture() const;

 private:
  friend struct ArrayCorner;

  struct SurfaceObject {
    explicit SurfaceObject(cudaArray_t array);
    SurfaceObject(const SurfaceObject&) = delete;
    SurfaceObject& operator=(const SurfaceObject&) = delete;
    ~SurfaceObject();
    cudaSurfaceObject_t handle = 0;
  };
  struct TextureObject {
    explicit TextureObject(cudaArray_t array);
    TextureObject(const TextureObject&) = delete;
    TextureObject& operator=(const TextureObject&) = delete;
    ~TextureObject();
    cudaTextureObject_t handle = 0;
  };

  cudaArray_t handle_;
  Int3 size_;
  VoxelType type_;
  mutable std::optional<SurfaceObject> surface_;
  mutable std::optional<TextureObject> texture_;
};

/// Owns a CUDA array from `cudaMalloc3DArray`, as opposed to a mapped OpenGL texture.
class OwnedArray {
 public:
  /// Throws `OutOfMemory`, or an `Error` past the device's size limit.
  explicit OwnedArray(Int3 size, VoxelType type = VoxelType::Uint16);
  ~OwnedArray();

  const Array& array() const& { return array_; }
  const Array& array() const&& = delete;

 private:
  struct Free {
    void operator()(cudaArray_t handle) const { cudaFreeArray(handle); }
  };

  std::unique_ptr<cudaArray, Free> handle_;
  Array array_;
};

}  // namespace vxs::cuda
