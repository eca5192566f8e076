#include "gl/draw/picture.hpp"

#include <fmt/core.h>
#include <png.h>

namespace vxs::gl {

void writePng(const Picture& picture, ByteSink& file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width;
  image.height = picture.height;
  image.format = picture.transparent ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  std::vector<std::array<std::uint8_t, 3>> opaque;
  const void* pixels = picture.pixels.data();
  if (!picture.transparent) {
    opaque.reserve(picture.pixels.size());
    for (const Pixel& pixel : picture.pixels)
      opaque.push_back({pixel.red, pixel.green, pixel.blue});
    pixels = opaque.data();
  }
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::byte> encoded(length);
  if (png_image_write_to_memory(&image, encoded.data(), &length, 0, pixels, 0, nullptr) == 0) {
    throw Error(fmt::format("could not encode the picture: {}", std::string_view(image.message)));
  }
  file.write(std::span(encoded).first(length));
}

}  // namespace vxs::gl
