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
  /// Takes names of files in `gl/shaders/`, whose endings give their stages, and which may
  /// `#include` ones that include no others. Each starts with `defines`, such as `SHADOWS BRICK=8`.
  Program(std::initializer_list<std::string_view> files, std::string_view defines = {});

  void use() const { glUseProgram(handle_.id()); }
  /// Runs a compute shader once for each item of a box, and orders later work after its writes.
  void dispatch(glm::ivec3 items) const;
  void dispatch(glm::ivec2 pixels) const { dispatch(glm::ivec3(pixels, 1)); }

  // Uniforms, which the shader has in single precision. One that it does not use is ignored.
  void set(const char* name, bool value) const { set(name, value ? 1 : 0); }
  void set(const char* name, int value) const;
  void set(const char* name, double value) const;
  void set(const char* name, glm::ivec2 value) const;
  void set(const char* name, glm::ivec3 value) const;
  void set(const char* name, glm::dvec2 value) const;
  void set(const char* name, const glm::dvec3& value) const;
  void set(const char* name, const glm::dvec4& value) const;
  void set(const char* name, const glm::dmat4& value) const;
  void set(const char* name, std::span<const glm::vec3> values) const;

 private:
  GLint location(const char* name) const { return glGetUniformLocation(handle_.id(), name); }

  Handle<kinds::Program> handle_ = Handle<kinds::Program>::create();
};

/// Compute shaders, each compiled when it is first needed.
class Programs {
 public:
  const Program& get(std::string_view file, const std::string& defines = {});

 private:
  std::map<std::string, Program> compiled_;
};

}  // namespace vxs::gl
