#pragma once

#include <glad/gl.h>

#include <utility>

namespace vxs::gl {

/// Owns one OpenGL object. A context that shares the object must be current at destruction.
template <typename Kind>
class Handle {
 public:
  using Id = typename Kind::Id;

  Handle() = default;
  explicit Handle(Id id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, Id{})) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ != Id{}) Kind::destroy(id_);
  }

  /// Creates an object. Textures take their `target` and shaders their stage; others take nothing.
  template <typename... Target>
  static Handle create(Target... target) {
    Id id{};
    Kind::create(id, target...);
    return Handle(id);
  }

  Id id() const { return id_; }
  explicit operator bool() const { return id_ != Id{}; }

 private:
  Id id_{};
};

namespace kinds {

struct Named {
  using Id = GLuint;
};
struct Texture : Named {
  static void create(Id& id, int target) { glCreateTextures(target, 1, &id); }
  static void destroy(Id id) { glDeleteTextures(1, &id); }
};
struct Buffer : Named {
  static void create(Id& id) { glCreateBuffers(1, &id); }
  static void destroy(Id id) { glDeleteBuffers(1, &id); }
};
struct Framebuffer : Named {
  static void create(Id& id) { glCreateFramebuffers(1, &id); }
  static void destroy(Id id) { glDeleteFramebuffers(1, &id); }
};
struct VertexArray : Named {
  static void create(Id& id) { glCreateVertexArrays(1, &id); }
  static void destroy(Id id) { glDeleteVertexArrays(1, &id); }
};
struct Shader : Named {
  static void create(Id& id, GLenum stage) { id = glCreateShader(stage); }
  static void destroy(Id id) { glDeleteShader(id); }
};
struct Program : Named {
  static void create(Id& id) { id = glCreateProgram(); }
  static void destroy(Id id) { glDeleteProgram(id); }
};
struct Fence {
  using Id = GLsync;
  static void create(Id& id) { id = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0); }
  static void destroy(Id id) { glDeleteSync(id); }
};

}  // namespace kinds

using Texture = Handle<kinds::Texture>;
using Buffer = Handle<kinds::Buffer>;
using Framebuffer = Handle<kinds::Framebuffer>;
using VertexArray = Handle<kinds::VertexArray>;
using Fence = Handle<kinds::Fence>;

}  // namespace vxs::gl
