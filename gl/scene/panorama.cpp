#include "gl/scene/panorama.hpp"

#include <OpenEXR/ImfRgbaFile.h>
#include <fmt/core.h>
#include <stb/stb_image.h>

#include <algorithm>

#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

/// The size of the largest panoramas that are published, 16,384 by 8,192.
constexpr std::int64_t kMostPanoramaPixels = std::int64_t{1} << 27;

Panorama blankPanorama(const Path& path, std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > kMostPanoramaPixels / height)
    throw FileError(path, fmt::format("a panorama has from 1 to {} pixels, and this is {}x{}",
                                      kMostPanoramaPixels, width, height));
  return {static_cast<int>(width), static_cast<int>(height), {}};
}

/// The bytes for stb_image. It does not notice a file's end, and can loop on the zeros that it then
/// makes up. So this records reaching the end, and goes on with bytes that end any row.
struct RadianceSource {
  std::string_view rest;
  bool ranOut = false;
};

constexpr stbi_io_callbacks kRadianceCallbacks{
    [](void* user, char* out, int size) {
      auto& source = *static_cast<RadianceSource*>(user);
      if (source.rest.empty()) {
        source.ranOut = true;
        source.rest = "\xFF";
      }
      const std::size_t count = source.rest.copy(out, size);
      source.rest.remove_prefix(count);
      return static_cast<int>(count);
    },
    [](void* /*user*/, int /*count*/) {},
    [](void* user) { return static_cast<RadianceSource*>(user)->rest.empty() ? 1 : 0; }};

Panorama readRadiance(const Path& path, const std::string& bytes) {
  int width = 0;
  int height = 0;
  int channels = 0;
  RadianceSource source{bytes};
  if (stbi_info_from_callbacks(&kRadianceCallbacks, &source, &width, &height, &channels) == 0)
    throw FileError(path, "its Radiance header is damaged, or is not for RGBE rows from the top");
  Panorama panorama = blankPanorama(path, width, height);
  source = {bytes};
  const std::unique_ptr<float, void (*)(void*)> values(
      stbi_loadf_from_callbacks(&kRadianceCallbacks, &source, &width, &height, &channels, 3),
      stbi_image_free);
  if (!values || source.ranOut) throw FileError(path, "its pixels are damaged or cut short");
  for (std::size_t i = 0; i < std::size_t{3} * width * height; i += 3)
    panorama.pixels.emplace_back(values.get()[i], values.get()[i + 1], values.get()[i + 2]);
  return panorama;
}

Panorama readOpenExr(const Path& path) {
  try {
    Imf::RgbaInputFile file(path.c_str());
    const Imath::Box2i box = file.dataWindow();
    Panorama panorama = blankPanorama(path, std::int64_t{box.max.x} - box.min.x + 1,
                                      std::int64_t{box.max.y} - box.min.y + 1);
    std::vector<Imf::Rgba> row(panorama.width);
    file.setFrameBuffer(row.data() - box.min.x, 1, 0);
    for (int y = box.min.y; y <= box.max.y; ++y) {
      file.readPixels(y);
      // A sun in a file of floats can exceed the largest half, and is then read as infinite.
      const auto finite = [](float value) { return std::min(value, float{HALF_MAX}); };
      for (const Imf::Rgba& pixel : row)
        panorama.pixels.emplace_back(finite(pixel.r), finite(pixel.g), finite(pixel.b));
    }
    return panorama;
  } catch (const Iex::BaseExc& error) {
    throw FileError(path, fmt::format("OpenEXR cannot read it: {}", printable(error.what())));
  } catch (const std::bad_alloc&) {
    // OpenEXR allocates whatever size an attribute declares, before it finds the file too short.
    throw FileError(path, "it is damaged, or too large for the memory");
  }
}

}  // namespace

Panorama readPanorama(const Path& path) {
  InputFile file(path);
  const std::string start = file.head(4);
  if (start == "v/1\x01") return readOpenExr(path);
  if (start.starts_with("#?")) return readRadiance(path, file.head(file.size()));
  throw FileError(path, "a panorama must be a Radiance (.hdr) or an OpenEXR (.exr) file");
}

}  // namespace vxs::gl
