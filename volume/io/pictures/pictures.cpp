#include "volume/io/pictures/pictures.hpp"

#include "volume/io/pictures/decoders.hpp"

namespace vxs {
namespace {

SampleType typeOf(const DecodedPicture& picture) {
  return picture.packing.bits > 8 ? SampleType::Uint16 : SampleType::Uint8;
}

/// A palette of greys gives the values, which for single bits are 0 and 1. Any other only colours
/// them, as in a mask.
void applyGreyPalette(const DecodedPicture& picture, std::span<std::byte> pixels) {
  const std::vector<Colour>& palette = picture.palette;
  if (palette.empty() || !std::ranges::all_of(palette, [](const Colour& own) {
        return own[0] == own[1] && own[1] == own[2];
      }))
    return;
  std::array<std::byte, 256> greys{};
  std::ranges::transform(palette, greys.begin(), [&](const Colour& own) {
    return std::byte{own[0]} >> (picture.packing.bits == 1 ? 7 : 0);
  });
  for (std::byte& pixel : pixels) pixel = greys[std::to_integer<std::size_t>(pixel)];
}

void readSlice(const VolumeHeader& header, int z, std::span<std::byte> out) {
  const Path& path = header.files[z];
  const DecodedPicture picture = decodePicture(path);
  const Int3 size = picture.size;
  requireLikeFirstSlice(header, z, path, size, typeOf(picture));
  for (int y = 0; y < size.y; ++y) {
    const std::byte* row =
        &picture.rows[picture.rowBytes * (picture.isBottomUp ? size.y - 1 - y : y)];
    if (!unpackRow(row, picture.packing, 0, size.x, &out[out.size() / size.y * y]))
      throw FileError(path, kColourPicture);
  }
  applyGreyPalette(picture, out);
}

std::shared_ptr<VolumeReader> openPictureStack(const NumberedRun& run) {
  const DecodedPicture first = decodePicture(run.first());
  VolumeHeader header;
  header.grid = {.size = first.size, .spacingKnown = false};
  header.type = typeOf(first);
  return makeSliceReader(headerOfStack(std::move(header), run), readSlice);
}

}  // namespace

Format picturesFormat() {
  return {.name = "PNG, BMP, JPEG",
          .suffixes = {".png", ".bmp", ".jpg", ".jpeg"},
          .openStack = openPictureStack,
          .isGeneral = true,
          .reads =
              "[Stacks](#stacks-of-slices) of numbered greyscale slices of 1 to 16 bits. RGB with "
              "three equal channels is read as grey, and opacity is ignored. With a palette of "
              "greys, the greys are the values; with any other palette, its indices are.",
          .refuses = "Colour, run-length encoded BMP, and JPEG of 12 bits."};
}

}  // namespace vxs
