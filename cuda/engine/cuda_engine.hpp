#pragma once

#include <initializer_list>

#include "cuda/engine/cuda.hpp"
#include "cuda/runtime/array.hpp"
#include "cuda/runtime/stream.hpp"

namespace vxs::cuda {

/// Where the CUDA engine's volumes live: in arrays of its own, or in OpenGL textures. The kernels
/// are the same for both.
class ArrayStore {
 public:
  virtual ~ArrayStore() = default;

  /// The stream on which all work on the store's arrays must be queued.
  const Stream& stream() const { return stream_; }

  /// Allocates or reuses a volume, with the contract of `Engine::recycle`.
  virtual std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) = 0;
  /// Makes the arrays of `volumes` available, after letting any waiting view draw from their
  /// textures. Null entries are ignored.
  virtual void prepare(std::initializer_list<const Voxels*> volumes) = 0;
  /// Returns the array of a prepared volume. It is valid until another method is called.
  virtual const Array& array(const Voxels& voxels) const = 0;
  /// Returns an array that any thread may use for the volume's lifetime. Throws for a texture.
  virtual const Array& persistentArray(const Voxels& /*voxels*/) const {
    throw std::logic_error("a texture cannot be streamed");
  }
  /// Destroys the pooled volumes that are not in use.
  virtual void trim() = 0;
  /// Hands all textures back to OpenGL.
  virtual void release() = 0;

 private:
  Stream stream_;
};

/// `device` must be the calling thread's current device, and the one on which `store` was made.
std::unique_ptr<Engine> makeEngine(const Device& device, std::unique_ptr<ArrayStore> store);

}  // namespace vxs::cuda
