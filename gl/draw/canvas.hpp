#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <vector>

#include "gl/core/handle.hpp"
#include "volume/io/files/output_files.hpp"

namespace vxs::gl {

struct Pixel {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t opacity = 255;  ///< Straight (not premultiplied) alpha.

  friend bool operator==(const Pixel&, const Pixel&) = default;
};

/// An sRGB picture in host memory, from the top row down.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;
  bool transparent = false;  ///< Whether `writePng` keeps the alpha channel.
  std::optional<int> dpi = {};
  std::vector<glm::vec3> light = {};  ///< The linear light before tone mapping, if it was kept.

  Pixel at(int x, int y) const { return pixels.at(static_cast<std::size_t>(y) * width + x); }
};

void writePng(const Picture& picture, ByteSink& file);

inline double area(glm::ivec2 size) { return static_cast<double>(size.x) * size.y; }

/// A framebuffer to draw into, which may be a window's. Pixels count from the lower left corner.
struct Target {
  GLuint framebuffer = 0;
  glm::ivec2 size{0};
};

/// A rectangle within a picture, in pixels from the picture's lower left corner.
struct Region {
  glm::ivec2 origin{0};
  glm::ivec2 size{0};
  glm::ivec2 pictureSize{0};

  static Region whole(glm::ivec2 size) { return {{0, 0}, size, size}; }
};

/// An 8-bit sRGB render target with premultiplied alpha, which compute shaders write. It must be
/// used in a single OpenGL context.
class Canvas {
 public:
  /// Keeps the contents if the size is the same, and otherwise leaves them undefined.
  void resize(glm::ivec2 size);

  glm::ivec2 size() const { return size_; }
  Target target() const { return {framebuffer_.id(), size_}; }
  /// Binds the canvas to the image uniform `picture` of the compute shaders.
  void bindForWriting() const;
  /// Stretches the picture over `other`.
  void copyTo(const Target& other) const;
  Picture read() const;

 private:
  glm::ivec2 size_{0};
  Texture texture_;
  Framebuffer framebuffer_;
};

}  // namespace vxs::gl
