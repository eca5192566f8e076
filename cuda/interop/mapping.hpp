#pragma once

#include <deque>
#include <vector>

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/stream.hpp"
#include "gl/textures/volume_texture.hpp"

// `GraphicsRegistration` and `Mapping` need the same OpenGL context current on their thread for
// life.
namespace vxs::cuda {

/// Registers an OpenGL texture with CUDA for this object's lifetime. Registering is slow: reuse it.
class GraphicsRegistration {
 public:
  explicit GraphicsRegistration(gl::VolumeTexture& texture);
  GraphicsRegistration(const GraphicsRegistration&) = delete;
  GraphicsRegistration& operator=(const GraphicsRegistration&) = delete;
  ~GraphicsRegistration();

 private:
  friend class Mapping;

  gl::VolumeTexture& texture_;
  cudaGraphicsResource_t resource_ = nullptr;
};

/// Maps OpenGL textures as CUDA arrays for one scope. Views that want to draw one of them block
/// until the scope ends. Work on the arrays must be queued on `stream`.
class Mapping {
 public:
  /// The registrations must be distinct, and must outlive the mapping.
  Mapping(std::vector<const GraphicsRegistration*> registrations, const Stream& stream);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  const std::vector<const GraphicsRegistration*>& registrations() const { return registrations_; }
  /// Whether a view waits for one of the textures.
  bool isWanted() const { return access_.isWanted(); }

  const Array& array(const GraphicsRegistration& registration) const&;
  const Array& array(const GraphicsRegistration& registration) const&& = delete;

 private:
  void unmap();

  std::vector<const GraphicsRegistration*> registrations_;
  std::vector<cudaGraphicsResource_t> resources_;
  const Stream& stream_;
  gl::TextureAccess access_;
  std::deque<Array> arrays_;
};

/// Copies device memory into an OpenGL buffer of `bytes`, without leaving the GPU.
void copyIntoBuffer(GLuint buffer, const void* source, std::size_t bytes);

}  // namespace vxs::cuda
