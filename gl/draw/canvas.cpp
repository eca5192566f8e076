#include "gl/draw/canvas.hpp"

#include <fmt/core.h>
#include <spng.h>

#include <algorithm>

#include "gl/core/context.hpp"
#include "gl/core/textures.hpp"

namespace vxs::gl {

void writePng(const Picture& picture, ByteSink& file) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  const auto check = [](int code) {
    if (code != 0)
      throw Error(fmt::format("could not encode the picture: {}", spng_strerror(code)));
  };
  spng_ihdr header{};
  header.width = picture.width;
  header.height = picture.height;
  header.bit_depth = 8;
  header.color_type =
      picture.transparent ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR;
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(encoder.get(), &header));
  check(spng_set_srgb(encoder.get(), 0));
  if (picture.dpi) {
    constexpr double kMetresPerInch = 0.0254;
    const auto perMetre = static_cast<std::uint32_t>(std::lround(*picture.dpi / kMetresPerInch));
    spng_phys resolution{perMetre, perMetre, 1};
    check(spng_set_phys(encoder.get(), &resolution));
  }
  std::vector<std::array<std::uint8_t, 3>> opaque;
  std::span<const std::byte> pixels = std::as_bytes(std::span(picture.pixels));
  if (!picture.transparent) {
    opaque.reserve(picture.pixels.size());
    for (const Pixel& pixel : picture.pixels)
      opaque.push_back({pixel.red, pixel.green, pixel.blue});
    pixels = std::as_bytes(std::span(opaque));
  }
  check(spng_encode_image(encoder.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE));
  std::size_t length = 0;
  int code = 0;
  const std::unique_ptr<std::byte, void (*)(void*)> encoded(
      static_cast<std::byte*>(spng_get_png_buffer(encoder.get(), &length, &code)), std::free);
  check(code);
  file.write({encoded.get(), length});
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
