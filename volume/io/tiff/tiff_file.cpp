#include "volume/io/tiff/tiff_file.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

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

std::optional<StoredType> storedTypeOf(int bits, int format) {
  if (format > SAMPLEFORMAT_VOID || bits < 1) return std::nullopt;
  if (format == SAMPLEFORMAT_IEEEFP) return storedTypeNamed(fmt::format("float{}", bits));
  if (format == SAMPLEFORMAT_INT) return storedTypeNamed(fmt::format("int{}", bits));
  return storedTypeNamed(fmt::format("uint{}", bits < 16 ? (bits + 7) / 8 * 8 : bits));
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
  const int samples = field<std::uint16_t>(file_, TIFFTAG_SAMPLESPERPIXEL, 1);
  const int colours = field<std::uint16_t>(file_, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const bool interleaved =
      field<std::uint16_t>(file_, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_CONTIG;
  // Palette images are accepted, as ImageJ stores a greyscale picture's colour map that way. The
  // palette indices are the values.
  if (colours > PHOTOMETRIC_PALETTE) throw FileError(path_, kColourPicture);
  const int bits = field<std::uint16_t>(file_, TIFFTAG_BITSPERSAMPLE, 1);
  const auto stored =
      storedTypeOf(bits, field<std::uint16_t>(file_, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT));
  if (!stored)
    throw FileError(path_,
                    fmt::format("its pixels of {} bits are of no type that can be read", bits));
  const Int3 size = checkedSize(field<std::uint32_t>(file_, TIFFTAG_IMAGEWIDTH),
                                field<std::uint32_t>(file_, TIFFTAG_IMAGELENGTH),
                                field<std::uint32_t>(file_, TIFFTAG_IMAGEDEPTH, 1), path_);

  const bool isColour = colours == PHOTOMETRIC_RGB && samples >= 3;
  const bool isOneGrey = interleaved && (isColour || (samples == 2 && endsInOpacity(file_)));
  const int channels = isOneGrey ? 1 : samples;
  if (size.z > 1 && channels > 1)
    throw FileError(
        path_,
        "a page holds several slices and several channels; save it with a page for each slice");
  const Page page{size.x,
                  size.y,
                  *stored,
                  {bits, interleaved ? samples : 1, interleaved && isColour},
                  interleaved ? 1 : samples,
                  size.z,
                  isColour,
                  size.z * channels};
  requirePlausibleSize(page.packing.bytesOfRow(size.x) * size.y * size.z * page.separateSamples);
  return page;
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

Int3 TiffFile::tileSize(const Page& page) const {
  // libtiff decodes neither strips nor tiles that reach through several slices.
  const bool isTiled = TIFFIsTiled(file_) != 0;
  if (page.depth > 1 && (!isTiled || field<std::uint32_t>(file_, TIFFTAG_TILEDEPTH, 1) > 1))
    throw FileError(
        path_,
        "its strips or tiles have a depth of several slices; save it with a page for each slice");
  if (isTiled)
    return checkedSize(field<std::uint32_t>(file_, TIFFTAG_TILEWIDTH),
                       field<std::uint32_t>(file_, TIFFTAG_TILELENGTH), 1, path_);
  return checkedSize(
      page.width,
      std::min<std::uint32_t>(field<std::uint32_t>(file_, TIFFTAG_ROWSPERSTRIP, page.height),
                              page.height),
      1, path_);
}

void TiffFile::read(int plane, std::span<std::byte> out) {
  const Page shape = page();
  if (plane >= shape.planes) throw FileError(path_, "its pages differ in their number of channels");
  const Int3 tile = tileSize(shape);
  const int z = shape.depth > 1 ? plane : 0;
  const auto separate = static_cast<std::uint16_t>(shape.separateSamples > 1 ? plane : 0);
  const std::size_t rowBytes = shape.packing.bytesOfRow(tile.x);
  requirePlausibleSize(rowBytes * tile.y);
  std::vector<std::byte> buffer(rowBytes * tile.y);

  for (int top = 0; top < shape.height; top += tile.y) {
    const int rows = std::min(tile.y, shape.height - top);
    for (int left = 0; left < shape.width; left += tile.x) {
      const tmsize_t decoded =
          TIFFIsTiled(file_) != 0
              ? TIFFReadEncodedTile(file_, TIFFComputeTile(file_, left, top, z, separate),
                                    buffer.data(), std::ssize(buffer))
              : TIFFReadEncodedStrip(file_, TIFFComputeStrip(file_, top, separate), buffer.data(),
                                     std::ssize(buffer));
      if (decoded < static_cast<tmsize_t>(rowBytes * rows)) fail();
      for (int y = 0; y < rows; ++y) {
        std::byte* to = &out[shape.stored.bytes() *
                             linearIndex({left, top + y, 0}, {shape.width, shape.height, 1})];
        if (!unpackRow(&buffer[rowBytes * y], shape.packing, plane - z - separate,
                       std::min(tile.x, shape.width - left), to))
          throw FileError(path_, kColourPicture);
      }
    }
  }
  toSamples(out, shape.stored);
}

void TiffFile::fail() const {
  const auto method = file_ != nullptr
                          ? field<std::uint16_t>(file_, TIFFTAG_COMPRESSION, COMPRESSION_NONE)
                          : std::uint16_t{COMPRESSION_NONE};
  if (TIFFIsCODECConfigured(method) == 0) {
    throw FileError(
        path_,
        fmt::format(
            "it uses the TIFF compression {}{}, which cannot be read; save it with Deflate or LZW",
            method, method == COMPRESSION_JP2000 ? " (JPEG 2000)" : ""));
  }
  throw FileError(path_,
                  fmt::format("the TIFF file is truncated or damaged ({})", printable(lastError_)));
}

}  // namespace vxs
