#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "gl/core/handle.hpp"

namespace vxs::gl {

/// A linked shader program.
class Program {
 public:
  /// Compiles and links `files` from `gl/shaders/`; each extension gives the stage. They may
  /// `#include` others. `defines`, such as `SHADOWS BRICK=8`, become macros in every stage.
  Program(std::initializer_list<std::string_view> files, std::string_view defines = {});

  void use() const { glUseProgram(handle_.id()); }
  /// Runs the compute shader over a grid of `items` invocations, then issues a memory barrier.
  void dispatch(glm::ivec3 items) const;
  void dispatch(glm::ivec2 pixels) const { dispatch(glm::ivec3(pixels, 1)); }

  // Each `set` sets a uniform. Doubles become floats, and a name that the shader lacks is ignored.
  void set(const char* name, bool value) const { set(name, value ? 1 : 0); }
  void set(const char* name, int value) const;
  void set(const char* name, double value) const;
  void set(const char* name, glm::ivec2 value) const;
  void set(const char* name, glm::ivec3 value) const;
  void set(const char* name, glm::dvec2 value) const;
  void set(const char* name, const glm::dvec3& value) const;
  void set(const char* name, const glm::dvec4& value) const;
  void set(const char* name, const glm::dmat4& value) const;
  void set(const char* name, std::span<const glm::uvec4> values) const;

 private:
  static void create(GLsizei /*count*/, GLuint* id) { *id = glCreateProgram(); }
  static void destroy(GLsizei /*count*/, const GLuint* id) { glDeleteProgram(*id); }

  GLint location(const char* name) const { return glGetUniformLocation(handle_.id(), name); }

  Handle<create, destroy> handle_ = Handle<create, destroy>::create();
};

/// A cache of compute shaders, each compiled on first use.
class Programs {
 public:
  const Program& get(std::string_view file, const std::string& defines = {});

 private:
  std::map<std::string, Program> compiled_;
};

}  // namespace vxs::gl
