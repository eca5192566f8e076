#pragma once

#include <glad/gl.h>

#include <utility>

namespace vxs::gl {

/// Owns one OpenGL object. A context that shares the object must be current at destruction.
/// `Create` and `Delete` are a pair of functions such as `glCreateBuffers` and `glDeleteBuffers`.
template <auto& Create, auto& Delete>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ != 0) Delete(1, &id_);
  }

  /// Creates an object. Textures take their `target`; others take nothing.
  template <typename... Target>
  static Handle create(Target... target) {
    Handle handle;
    Create(target..., 1, &handle.id_);
    return handle;
  }

  GLuint id() const { return id_; }

 private:
  GLuint id_ = 0;
};

using Texture = Handle<glCreateTextures, glDeleteTextures>;
using Buffer = Handle<glCreateBuffers, glDeleteBuffers>;
using Framebuffer = Handle<glCreateFramebuffers, glDeleteFramebuffers>;
using VertexArray = Handle<glCreateVertexArrays, glDeleteVertexArrays>;

}  // namespace vxs::gl
