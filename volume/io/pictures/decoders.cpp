#include "volume/io/pictures/decoders.hpp"

#include <fmt/format.h>
#include <spng.h>
#include <turbojpeg.h>

#include "volume/io/common/array_axes.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

using Bytes = std::span<const std::byte>;

/// Checks the size that a header claims, and only then allocates the rows.
DecodedPicture blankPicture(const Path& path, Bytes file, std::int64_t width, std::int64_t height,
                            const PixelPacking& packing) {
  DecodedPicture picture{checkedSize(width, height, 1, path), packing};
  picture.rowBytes = packing.bytesOfRow(width);
  limits::requirePlausibleSize(path, file.size(), true, picture.rowBytes * height);
  picture.rows.resize(picture.rowBytes * height);
  return picture;
}

DecodedPicture decodePng(const Path& path, Bytes file) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(0), spng_ctx_free);
  const auto check = [&](int status) {
    if (status != 0)
      throw FileError(
          path, fmt::format("the PNG file is truncated or damaged ({})", spng_strerror(status)));
  };
  check(spng_set_chunk_limits(png.get(), limits::kTextBytes, limits::kTextBytes));
  check(spng_set_png_buffer(png.get(), file.data(), file.size()));
  spng_ihdr header{};
  check(spng_get_ihdr(png.get(), &header));
  const bool isIndexed = header.color_type == SPNG_COLOR_TYPE_INDEXED;
  const bool isRgb = !isIndexed && (header.color_type & SPNG_COLOR_TYPE_TRUECOLOR) != 0;
  const bool hasAlpha = (header.color_type & SPNG_COLOR_TYPE_GRAYSCALE_ALPHA) != 0;
  DecodedPicture picture =
      blankPicture(path, file, header.width, header.height,
                   {header.bit_depth, (isRgb ? 3 : 1) + (hasAlpha ? 1 : 0), isRgb});
  check(spng_decode_image(png.get(), picture.rows.data(), picture.rows.size(), SPNG_FMT_PNG, 0));
  if (!isIndexed) return picture;
  spng_plte palette{};
  check(spng_get_plte(png.get(), &palette));
  for (const spng_plte_entry& entry : std::span(palette.entries).first(palette.n_entries))
    picture.palette.push_back({entry.red, entry.green, entry.blue});
  return picture;
}

DecodedPicture decodeJpeg(const Path& path, Bytes file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> jpeg(tjInitDecompress(), tjDestroy);
  const auto check = [&](int status) {
    if (status != 0)
      throw FileError(path, fmt::format("the JPEG file cannot be decoded ({})",
                                        printable(tjGetErrorStr2(jpeg.get()))));
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  check(
      tjDecompressHeader3(jpeg.get(), bytes, file.size(), &width, &height, &subsampling, &colours));
  const bool isRgb = colours != TJCS_GRAY;
  DecodedPicture picture = blankPicture(path, file, width, height, {8, isRgb ? 3 : 1, isRgb});
  check(tjDecompress2(jpeg.get(), bytes, file.size(),
                      reinterpret_cast<unsigned char*>(picture.rows.data()), width, 0, height,
                      isRgb ? TJPF_RGB : TJPF_GRAY,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS));
  return picture;
}

/// Libraries for BMP return colours in place of the palette's indices, which are the values.
DecodedPicture decodeBmp(const Path& path, Bytes file) {
  const auto part = [&](std::uint64_t offset, std::uint64_t length) {
    if (offset + length > file.size()) throw FileError(path, "the BMP file is truncated");
    return file.subspan(offset, length);
  };
  const auto number = [&](std::uint64_t offset, std::size_t length) {
    std::uint32_t value = 0;
    std::memcpy(&value, part(offset, length).data(), length);
    return value;
  };
  constexpr std::uint32_t kColourMasks = 3;
  const std::uint64_t infoBytes = number(14, 4);
  const auto bits = static_cast<int>(number(28, 2));
  const std::uint32_t compression = number(30, 4);
  if (infoBytes < 40 ||
      (compression != 0 && (compression != kColourMasks || bits != 32 || number(58, 4) != 0xFF00)))
    throw FileError(
        path, "a BMP file that is run-length encoded or from OS/2; save it again uncompressed");
  if (bits != 1 && bits != 4 && bits != 8 && bits != 24 && bits != 32)
    throw FileError(path, kColourPicture);
  const std::int64_t height = static_cast<std::int32_t>(number(22, 4));
  DecodedPicture picture{checkedSize(number(18, 4), std::abs(height), 1, path),
                         {std::min(bits, 8), std::max(bits / 8, 1), bits > 8}};
  picture.isBottomUp = height > 0;
  picture.rowBytes = (picture.packing.bytesOfRow(picture.size.x) + 3) / 4 * 4;
  const Bytes rows = part(number(10, 4), picture.rowBytes * picture.size.y);
  picture.rows.assign(rows.begin(), rows.end());
  const std::uint64_t colours = bits > 8 ? 0 : std::min(number(46, 4) - 1, (1U << bits) - 1) + 1;
  for (std::uint64_t i = 0; i < colours; ++i) {
    const Bytes bgr = part(14 + infoBytes + 4 * i, 3);
    picture.palette.push_back({std::to_integer<std::uint8_t>(bgr[2]),
                               std::to_integer<std::uint8_t>(bgr[1]),
                               std::to_integer<std::uint8_t>(bgr[0])});
  }
  return picture;
}

}  // namespace

DecodedPicture decodePicture(const Path& path) {
  InputFile file(path);
  const std::string contents = file.head(file.size());
  const Bytes bytes = std::as_bytes(std::span(contents));
  if (contents.starts_with("\x89PNG")) return decodePng(path, bytes);
  if (contents.starts_with("\xFF\xD8")) return decodeJpeg(path, bytes);
  if (contents.starts_with("BM")) return decodeBmp(path, bytes);
  throw FileError(path, contents.empty() ? "the file is empty" : "not a PNG, BMP or JPEG file");
}

}  // namespace vxs
