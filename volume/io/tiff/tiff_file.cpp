#include "volume/io/tiff/tiff_file.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

constexpr std::string_view kColour = "a colour picture, not a greyscale slice";

template <typename Value>
Value field(TIFF* file, ttag_t tag, Value absent = {}) {
  TIFFGetField(file, tag, &absent);
  return absent;
}

/// Keeps libtiff's message in the string at `target`, if there is one, and off the terminal.
int record(TIFF* /*file*/, void* target, const char* /*module*/, const char* format,
           va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (target != nullptr) *static_cast<std::string*>(target) = text.data();
  return 1;
}

bool endsInOpacity(TIFF* file) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && kinds[count - 1] != EXTRASAMPLE_UNSPECIFIED;
}

/// Copies the first channel of `pixels` pixels, and tells whether the other colours equal it.
bool takeGrey(const std::byte* from, std::byte* to, int pixels, const TiffFile::Page& page) {
  const std::size_t bytes = bytesOf(page.type);
  if (page.channels == 1) {
    std::memcpy(to, from, pixels * bytes);
    return true;
  }
  for (int x = 0; x < pixels; ++x, from += page.channels * bytes, to += bytes) {
    // Only RGB is compared: a fourth channel, or the second of two, is alpha and is ignored.
    if (page.channels >= 3 && std::memcmp(from, from + bytes, 2 * bytes) != 0) return false;
    std::memcpy(to, from, bytes);
  }
  return true;
}

}  // namespace

// Opening the path as an `InputFile` first gives a clearer error than libtiff for a missing file.
TiffFile::TiffFile(const Path& path) : path_(path), length_(InputFile(path).size()) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), record, &lastError_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), record, nullptr);
  file_ =
      TIFFOpenExt(path.c_str(), "rm", options.get());  // "m" avoids mmap, as the file may shrink
  if (file_ == nullptr) fail();
}

TiffFile::~TiffFile() { TIFFClose(file_); }

std::uint64_t TiffFile::directoryOffset() const { return TIFFCurrentDirOffset(file_); }

void TiffFile::goTo(std::uint64_t directoryOffset) {
  if (directoryOffset != this->directoryOffset() &&
      TIFFSetSubDirectory(file_, directoryOffset) == 0)
    fail();
}

bool TiffFile::nextPage() {
  while (TIFFLastDirectory(file_) == 0) {
    if (TIFFReadDirectory(file_) == 0) fail();
    if ((field<std::uint32_t>(file_, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
      return true;
  }
  return false;
}

TiffFile::Page TiffFile::page() const {
  const int channels = field<std::uint16_t>(file_, TIFFTAG_SAMPLESPERPIXEL, 1);
  const int colours = field<std::uint16_t>(file_, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool interleaved =
      field<std::uint16_t>(file_, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_CONTIG;
  // Palette images are accepted, as ImageJ stores a greyscale picture's colour map that way. The
  // palette indices are the values.
  if (colours > PHOTOMETRIC_PALETTE || channels > 4 || (channels > 1 && !interleaved))
    throw FileError(path_, kColour);
  if (channels == 2 && !endsInOpacity(file_))
    throw FileError(path_, "it has several channels; save each as a stack of its own");

  if (field<std::uint32_t>(file_, TIFFTAG_IMAGEDEPTH, 1) > 1)
    throw FileError(
        path_,
        "a page holds several slices, by its ImageDepth tag; save it with a page for each slice");
  const int bits = field<std::uint16_t>(file_, TIFFTAG_BITSPERSAMPLE, 1);
  const int format = field<std::uint16_t>(file_, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const char* kind =
      format == SAMPLEFORMAT_IEEEFP ? "float" : (format == SAMPLEFORMAT_INT ? "int" : "uint");
  const auto type =
      format <= SAMPLEFORMAT_VOID ? sampleTypeNamed(fmt::format("{}{}", kind, bits)) : std::nullopt;
  if (!type)
    throw FileError(path_,
                    fmt::format("its pixels of {} bits are of no type that can be read", bits));
  const Int3 size = checkedSize(field<std::uint32_t>(file_, TIFFTAG_IMAGEWIDTH),
                                field<std::uint32_t>(file_, TIFFTAG_IMAGELENGTH), 1, path_);
  requirePlausibleSize(voxelCount(size) * channels * bytesOf(*type));
  return {size.x, size.y, *type, channels};
}

void TiffFile::requirePlausibleSize(std::uint64_t bytes) const {
  limits::requirePlausibleSize(
      path_, length_,
      field<std::uint16_t>(file_, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE,
      bytes);
}

std::string TiffFile::description() const {
  return field<const char*>(file_, TIFFTAG_IMAGEDESCRIPTION, "");
}

glm::dvec2 TiffFile::pixelsPerUnit() const {
  return {field<float>(file_, TIFFTAG_XRESOLUTION), field<float>(file_, TIFFTAG_YRESOLUTION)};
}

bool TiffFile::unitIsCentimetre() const {
  return field<std::uint16_t>(file_, TIFFTAG_RESOLUTIONUNIT) == RESUNIT_CENTIMETER;
}

std::optional<std::uint64_t> TiffFile::uncompressedStart() const {
  const bool plain =
      field<std::uint16_t>(file_, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
      TIFFIsTiled(file_) == 0;
  return plain ? std::optional(TIFFGetStrileOffset(file_, 0)) : std::nullopt;
}

std::endian TiffFile::order() const {
  return TIFFIsBigEndian(file_) != 0 ? std::endian::big : std::endian::little;
}

void TiffFile::read(std::span<std::byte> out) {
  const Page shape = page();
  const std::size_t bytes = bytesOf(shape.type);
  // A strip is a tile as wide as the page.
  const bool tiled = TIFFIsTiled(file_) != 0;
  const auto rowsPerStrip = std::min<std::uint32_t>(
      field<std::uint32_t>(file_, TIFFTAG_ROWSPERSTRIP, shape.height), shape.height);
  const Int3 tile = tiled ? checkedSize(field<std::uint32_t>(file_, TIFFTAG_TILEWIDTH),
                                        field<std::uint32_t>(file_, TIFFTAG_TILELENGTH), 1, path_)
                          : checkedSize(shape.width, rowsPerStrip, 1, path_);
  const std::size_t tileRowBytes = bytes * shape.channels * tile.x;
  requirePlausibleSize(tileRowBytes * tile.y);
  std::vector<std::byte> buffer(tileRowBytes * tile.y);
  std::uint32_t number = 0;
  for (int top = 0; top < shape.height; top += tile.y) {
    const int rows = std::min(tile.y, shape.height - top);
    for (int left = 0; left < shape.width; left += tile.x) {
      const tmsize_t decoded = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
          file_, number++, buffer.data(), std::ssize(buffer));
      if (decoded < static_cast<tmsize_t>(tileRowBytes * rows)) fail();
      for (int y = 0; y < rows; ++y) {
        std::byte* to =
            &out[bytes * linearIndex({left, top + y, 0}, {shape.width, shape.height, 1})];
        if (!takeGrey(&buffer[tileRowBytes * y], to, std::min(tile.x, shape.width - left), shape))
          throw FileError(path_, kColour);
      }
    }
  }
}

void TiffFile::fail() const {
  throw FileError(path_,
                  fmt::format("the TIFF file is truncated or damaged ({})", printable(lastError_)));
}

}  // namespace vxs
