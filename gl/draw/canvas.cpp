#include "gl/draw/canvas.hpp"

#include <algorithm>

#include "gl/core/context.hpp"
#include "gl/core/textures.hpp"
#include "volume/io/files/png.hpp"

namespace vxs::gl {

void writePng(const Picture& picture, ByteSink& file) {
  std::vector<std::array<std::uint8_t, 3>> opaque;
  std::span<const std::byte> pixels = std::as_bytes(std::span(picture.pixels));
  if (!picture.transparent) {
    opaque.reserve(picture.pixels.size());
    for (const Pixel& pixel : picture.pixels)
      opaque.push_back({pixel.red, pixel.green, pixel.blue});
    pixels = std::as_bytes(std::span(opaque));
  }
  file.writeText(encodePng(picture.width, picture.height, pixels, picture.dpi));
}

void Canvas::resize(glm::ivec2 size) {
  if (size == size_) return;
  Texture texture = makeTexture(GL_RGBA8, size);
  framebuffer_ = Framebuffer::create();
  glNamedFramebufferTexture(framebuffer_.id(), GL_COLOR_ATTACHMENT0, texture.id(), 0);
  texture_ = std::move(texture);
  size_ = size;
}

void Canvas::bindForWriting() const {
  glBindImageTexture(2, texture_.id(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
}

void Canvas::copyTo(const Target& other) const {
  glBlitNamedFramebuffer(framebuffer_.id(), other.framebuffer, 0, 0, size_.x, size_.y, 0, 0,
                         other.size.x, other.size.y, GL_COLOR_BUFFER_BIT,
                         other.size == size_ ? GL_NEAREST : GL_LINEAR);
}

Picture Canvas::read() const {
  Picture picture{size_.x, size_.y, {}};
  auto& pixels = picture.pixels;
  pixels.resize(static_cast<std::size_t>(size_.x) * size_.y);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glGetTextureImage(texture_.id(), 0, GL_RGBA, GL_UNSIGNED_BYTE,
                    static_cast<GLsizei>(pixels.size() * sizeof(Pixel)), pixels.data());
  checkErrors("draw the picture");
  for (Pixel& pixel : pixels) {
    if (pixel.opacity == 0 || pixel.opacity == 255) continue;
    for (std::uint8_t* part : {&pixel.red, &pixel.green, &pixel.blue})
      *part = static_cast<std::uint8_t>(
          std::min((*part * 255 + pixel.opacity / 2) / pixel.opacity, 255));
  }
  const auto row = [&](int y) { return pixels.begin() + std::ptrdiff_t{y} * size_.x; };
  for (int y = 0; y < size_.y / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(size_.y - 1 - y));
  return picture;
}

}  // namespace vxs::gl
