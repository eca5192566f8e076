#include "cuda/runtime/array.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/model/values.hpp"

namespace vxs::cuda {
namespace {

cudaResourceDesc resourceOf(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

cudaArray_t allocateArray(Int3 size, VoxelType type) {
  constexpr int kMaxArraySide = 16384;  // the limit of every supported GPU
  if (largestOf(size) > kMaxArraySide) {
    throw Error(
        fmt::format("a volume of {} voxels exceeds CUDA's limit of {} a side; use --engine cpu",
                    formatSize(size), kMaxArraySide));
  }
  const cudaChannelFormatDesc format{
      8 * static_cast<int>(bytesOf(type)), 0, 0, 0,
      type == VoxelType::Float32 ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  const cudaExtent extent{static_cast<std::size_t>(size.x), static_cast<std::size_t>(size.y),
                          static_cast<std::size_t>(size.z)};
  cudaArray_t handle = nullptr;
  check(cudaMalloc3DArray(&handle, &format, extent, cudaArraySurfaceLoadStore),
        fmt::format("allocate {} voxels ({})", formatSize(size),
                    formatBytes(voxelCount(size) * bytesOf(type))));
  return handle;
}

}  // namespace

Array::SurfaceObject::SurfaceObject(cudaArray_t array) {
  const cudaResourceDesc resource = resourceOf(array);
  check(cudaCreateSurfaceObject(&handle, &resource), "make a surface object");
}

Array::SurfaceObject::~SurfaceObject() { cudaDestroySurfaceObject(handle); }

Array::TextureObject::TextureObject(cudaArray_t array) {
  const cudaResourceDesc resource = resourceOf(array);
  cudaTextureDesc sampling{};
  std::ranges::fill(sampling.addressMode, cudaAddressModeClamp);
  sampling.filterMode = cudaFilterModePoint;
  sampling.readMode = cudaReadModeElementType;
  check(cudaCreateTextureObject(&handle, &resource, &sampling, nullptr), "make a texture object");
}

Array::TextureObject::~TextureObject() { cudaDestroyTextureObject(handle); }

SurfaceView Array::surface() const {
  if (!surface_) surface_.emplace(handle_);
  return {surface_->handle, size_};
}

TextureView Array::texture() const {
  if (!texture_) texture_.emplace(handle_);
  return {texture_->handle, size_};
}

OwnedArray::OwnedArray(Int3 size, VoxelType type)
    : handle_(allocateArray(size, type)), array_(Array::Key(), handle_.get(), size, type) {}

// Synchronise first, because a running kernel may still use the array's surface or texture.
OwnedArray::~OwnedArray() { cudaDeviceSynchronize(); }

}  // namespace vxs::cuda
