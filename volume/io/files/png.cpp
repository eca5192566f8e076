#include "volume/io/files/png.hpp"

#include <dcmtk/ofstd/ofstd.h>
#include <fmt/core.h>
#include <spng.h>

#include <cmath>
#include <memory>

#include "volume/core/error.hpp"

namespace vxs {

std::string encodePng(int width, int height, std::span<const std::byte> pixels,
                      std::optional<int> dpi) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                               spng_ctx_free);
  const auto check = [](int code) {
    if (code != 0)
      throw Error(fmt::format("could not encode the picture: {}", spng_strerror(code)));
  };
  spng_ihdr header{};
  header.width = width;
  header.height = height;
  header.bit_depth = 8;
  header.color_type = pixels.size() == std::size_t{4} * width * height
                          ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA
                          : SPNG_COLOR_TYPE_TRUECOLOR;
  check(spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_ihdr(encoder.get(), &header));
  check(spng_set_srgb(encoder.get(), 0));
  if (dpi) {
    constexpr double kMetresPerInch = 0.0254;
    const auto perMetre = static_cast<std::uint32_t>(std::lround(*dpi / kMetresPerInch));
    spng_phys resolution{perMetre, perMetre, 1};
    check(spng_set_phys(encoder.get(), &resolution));
  }
  check(spng_encode_image(encoder.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE));
  std::size_t length = 0;
  int code = 0;
  const std::unique_ptr<char, void (*)(void*)> encoded(
      static_cast<char*>(spng_get_png_buffer(encoder.get(), &length, &code)), std::free);
  check(code);
  return {encoded.get(), length};
}

std::string dataUrlOfPng(const std::string& png) {
  OFString base64;
  OFStandard::encodeBase64(reinterpret_cast<const unsigned char*>(png.data()), png.size(), base64);
  return fmt::format("data:image/png;base64,{}", base64.c_str());
}

}  // namespace vxs
