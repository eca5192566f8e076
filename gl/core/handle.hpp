#pragma once

#include <glad/gl.h>

#include <utility>
#include <vector>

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
using Renderbuffer = Handle<glCreateRenderbuffers, glDeleteRenderbuffers>;
using VertexArray = Handle<glCreateVertexArrays, glDeleteVertexArrays>;

/// Replaces the contents of `buffer` with `items`.
template <typename Item>
void fillBuffer(const Buffer& buffer, const std::vector<Item>& items, GLenum usage) {
  glNamedBufferData(buffer.id(), std::ssize(items) * GLsizeiptr{sizeof(Item)}, items.data(), usage);
}

/// Makes the vertex attribute at `location` read floats from `offset` in the layout's buffer 0.
inline void addAttribute(const VertexArray& layout, GLuint location, GLint floats, GLuint offset) {
  glEnableVertexArrayAttrib(layout.id(), location);
  glVertexArrayAttribFormat(layout.id(), location, floats, GL_FLOAT, GL_FALSE, offset);
  glVertexArrayAttribBinding(layout.id(), location, 0);
}

}  // namespace vxs::gl
