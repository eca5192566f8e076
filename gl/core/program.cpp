#include "gl/core/program.hpp"

#include <fmt/format.h>

#include <array>
#include <glm/gtc/type_ptr.hpp>

#include "gl/core/embedded.hpp"
#include "volume/core/box.hpp"
#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

using Log = std::array<char, 2048>;

std::string withIncludes(std::string_view file) {
  constexpr std::string_view kInclude = "#include \"";
  std::string source(embeddedFiles().at(file));
  for (auto start = source.find(kInclude); start != std::string::npos;
       start = source.find(kInclude, start)) {
    const std::size_t name = start + kInclude.size();
    const std::size_t end = source.find('"', name);
    source.replace(start, end + 1 - start, embeddedFiles().at(source.substr(name, end - name)));
  }
  return source;
}

void addShader(GLuint program, std::string_view file, std::string_view defines) {
  const GLenum stage = file.ends_with(".comp")
                           ? GL_COMPUTE_SHADER
                           : (file.ends_with(".vert") ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
  std::string source = "#version 450\n";
  for (const std::string_view define : split(defines, " ")) {
    if (!define.empty()) source += fmt::format("#define {}\n", fmt::join(split(define, "="), " "));
  }
  source += withIncludes(file);
  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // it lives on until the program is deleted
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) {
    Log log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    throw Error(fmt::format("the graphics driver rejected the shader {}: {}", file, log.data()));
  }
}

}  // namespace

Program::Program(std::initializer_list<std::string_view> files, std::string_view defines) {
  for (const std::string_view file : files) addShader(handle_.id(), file, defines);
  glLinkProgram(handle_.id());
  GLint linked = GL_FALSE;
  glGetProgramiv(handle_.id(), GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) {
    Log log{};
    glGetProgramInfoLog(handle_.id(), log.size(), nullptr, log.data());
    throw Error(
        fmt::format("the graphics driver could not link {}: {}", *files.begin(), log.data()));
  }
}

void Program::dispatch(glm::ivec3 items) const {
  std::array<GLint, 3> group{};
  glGetProgramiv(handle_.id(), GL_COMPUTE_WORK_GROUP_SIZE, group.data());
  use();
  glDispatchCompute(ceilDiv(items.x, group[0]), ceilDiv(items.y, group[1]),
                    ceilDiv(items.z, group[2]));
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

void Program::set(const char* name, int value) const {
  glProgramUniform1i(handle_.id(), location(name), value);
}

void Program::set(const char* name, glm::ivec3 value) const {
  glProgramUniform3i(handle_.id(), location(name), value.x, value.y, value.z);
}

void Program::set(const char* name, double value) const {
  glProgramUniform1f(handle_.id(), location(name), static_cast<float>(value));
}

void Program::set(const char* name, glm::ivec2 value) const {
  glProgramUniform2i(handle_.id(), location(name), value.x, value.y);
}

void Program::set(const char* name, glm::dvec2 value) const {
  glProgramUniform2fv(handle_.id(), location(name), 1, glm::value_ptr(glm::vec2(value)));
}

void Program::set(const char* name, const glm::dvec3& value) const {
  glProgramUniform3fv(handle_.id(), location(name), 1, glm::value_ptr(glm::vec3(value)));
}

void Program::set(const char* name, const glm::dvec4& value) const {
  glProgramUniform4fv(handle_.id(), location(name), 1, glm::value_ptr(glm::vec4(value)));
}

void Program::set(const char* name, const glm::dmat4& value) const {
  glProgramUniformMatrix4fv(handle_.id(), location(name), 1, GL_FALSE,
                            glm::value_ptr(glm::mat4(value)));
}

void Program::set(const char* name, std::span<const glm::uvec4> values) const {
  glProgramUniform4uiv(handle_.id(), location(name), static_cast<GLsizei>(values.size()),
                       glm::value_ptr(values.front()));
}

const Program& Programs::get(std::string_view file, const std::string& defines) {
  return compiled_
      .try_emplace(fmt::format("{} {}", file, defines), std::initializer_list{file}, defines)
      .first->second;
}

}  // namespace vxs::gl
