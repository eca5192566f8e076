// This writer avoids libtiff, which needs a file of its own. One pass writes the header, all
// samples, and then a directory for each page.

#include <fmt/core.h>
#include <libdeflate.h>
#include <tbb/parallel_for.h>
#include <tiff.h>

#include <limits>

#include "volume/io/common/notes.hpp"
#include "volume/io/tiff/tiff.hpp"

namespace vxs {
namespace {

void append(std::string& bytes, std::uint64_t number, std::size_t length) {
  bytes.append(reinterpret_cast<const char*>(&number), length);
}

/// Pixels per millimetre, as a fraction of two 32-bit numbers.
std::string rationalDensity(double spacing) {
  constexpr double kLargest = 4e9;
  std::string bytes;
  append(bytes, std::llround(std::max(kLargest / std::max(spacing, 1.0), 1.0)), 4);
  append(bytes, std::llround(std::max(kLargest * std::min(spacing, 1.0), 1.0)), 4);
  return bytes;
}

/// Builds a TIFF directory (IFD) for the file offset `directoryOffset`. Add tags in ascending
/// order.
class Directory {
 public:
  Directory(std::uint64_t directoryOffset, std::size_t offsetBytes)
      : directoryOffset_(directoryOffset), offsetBytes_(offsetBytes) {}

  void add(int tag, TIFFDataType type, std::size_t count, std::string value) {
    entries_.push_back({tag, type, count, std::move(value)});
  }
  void add(int tag, TIFFDataType type, std::uint64_t number) {
    std::string value;
    append(value, number, type == TIFF_SHORT ? 2 : (type == TIFF_LONG ? 4 : 8));
    add(tag, type, 1, value);
  }

  /// Serialises the directory, followed by values too long for their entries. The next IFD follows.
  std::string bytes(bool last) const {
    const std::size_t countBytes = offsetBytes_ == 4 ? 2 : 8;
    const std::uint64_t end =
        directoryOffset_ + countBytes + entries_.size() * (4 + 2 * offsetBytes_) + offsetBytes_;
    std::string table;
    std::string overflow;
    append(table, entries_.size(), countBytes);
    for (const auto& [tag, type, count, value] : entries_) {
      append(table, tag, 2);
      append(table, type, 2);
      append(table, count, offsetBytes_);
      if (value.size() <= offsetBytes_) {
        table += value + std::string(offsetBytes_ - value.size(), '\0');
      } else {
        append(table, end + overflow.size(), offsetBytes_);
        overflow += value + std::string(value.size() % 2, '\0');
      }
    }
    append(table, last ? 0 : end + overflow.size(), offsetBytes_);
    return table + overflow;
  }

 private:
  struct Entry {
    int tag;
    TIFFDataType type;
    std::size_t count;
    std::string value;
  };

  std::uint64_t directoryOffset_;
  std::size_t offsetBytes_;
  std::vector<Entry> entries_;
};

std::string deflatePage(std::span<const std::byte> page) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string out(libdeflate_zlib_compress_bound(compressor.get(), page.size()), '\0');
  return out.substr(0, libdeflate_zlib_compress(compressor.get(), page.data(), page.size(),
                                                out.data(), out.size()));
}

class TiffWriter final : public VolumeWriter {
 public:
  explicit TiffWriter(NewFile& file) : file_(file) {}

  void begin(const OutputHeader& header) override {
    header_ = header;
    const Int3 size = header.grid.size;
    pageBytes_ = voxelCount({size.x, size.y, 1}) * bytesOf(header.type);
    constexpr std::uint64_t kDirectoryReserveBytes = 1 << 24;
    const std::uint64_t mostBytes =
        isCompressed() ? libdeflate_zlib_compress_bound(nullptr, pageBytes_) : pageBytes_;
    big_ = mostBytes * size.z + kDirectoryReserveBytes > std::numeric_limits<std::uint32_t>::max();
    file_.writeText(start(0));
    pageStarts_ = {file_.size()};
  }

  void write(std::span<const std::byte> samples) override {
    std::vector<std::string> deflated(samples.size() / pageBytes_);
    const auto page = [&](std::size_t i) { return samples.subspan(i * pageBytes_, pageBytes_); };
    if (isCompressed())
      tbb::parallel_for(std::size_t{0}, deflated.size(),
                        [&](std::size_t i) { deflated[i] = deflatePage(page(i)); });
    for (std::size_t i = 0; i < deflated.size(); ++i) {
      const auto bytes = isCompressed() ? std::as_bytes(std::span(deflated[i])) : page(i);
      file_.write(bytes);
      pageStarts_.push_back(pageStarts_.back() + bytes.size());
    }
  }

  std::optional<std::string> finish() override {
    std::string tail(samplesEnd() % 2, '\0');  // directories start on even bytes
    for (int page = 0; page < header_.grid.size.z; ++page) {
      tail += directoryOf(page, samplesEnd() + tail.size()).bytes(page + 1 == header_.grid.size.z);
    }
    file_.writeText(tail);
    file_.rewriteStart(start(samplesEnd() + samplesEnd() % 2));
    if (!header_.grid.oriented) return std::nullopt;
    if (!header_.grid.spacingKnown) return "TIFF does not record the position or orientation.";
    return "TIFF records the spacing, but not the position or orientation.";
  }

 private:
  std::size_t offsetBytes() const { return big_ ? 8 : 4; }
  std::uint64_t samplesEnd() const { return pageStarts_.back(); }
  bool isCompressed() const { return header_.role == Role::Labels; }

  std::string start(std::uint64_t firstDirectory) const {
    std::string bytes = big_ ? std::string("II+\0\x08\0\0\0", 8) : std::string("II*\0", 4);
    append(bytes, firstDirectory, offsetBytes());
    return bytes;
  }

  std::string description() const {
    const Grid& grid = header_.grid;
    std::string text =
        fmt::format("ImageJ=1.11a\nimages={0}\nslices={0}\nunit={2}\nspacing={1}\nloop=false\n",
                    grid.size.z, grid.spacing.z, grid.spacingKnown ? "mm" : "pixel");
    for (const auto& [key, value] : notesFor(header_))
      text += fmt::format("{}{}={}\n", kNotePrefix, key, value);
    return text + '\0';
  }

  Directory directoryOf(int page, std::uint64_t directoryOffset) const {
    const Grid& grid = header_.grid;
    const TIFFDataType offsetType = big_ ? TIFF_LONG8 : TIFF_LONG;
    const int integerFormat = limitsOf(header_.type).low < 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
    Directory directory(directoryOffset, offsetBytes());
    directory.add(TIFFTAG_IMAGEWIDTH, TIFF_LONG, grid.size.x);
    directory.add(TIFFTAG_IMAGELENGTH, TIFF_LONG, grid.size.y);
    directory.add(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 8 * bytesOf(header_.type));
    directory.add(TIFFTAG_COMPRESSION, TIFF_SHORT,
                  isCompressed() ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    directory.add(TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MINISBLACK);
    if (page == 0)
      directory.add(TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, description().size(), description());
    directory.add(TIFFTAG_STRIPOFFSETS, offsetType, pageStarts_[page]);
    directory.add(TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1);
    directory.add(TIFFTAG_ROWSPERSTRIP, TIFF_LONG, grid.size.y);
    directory.add(TIFFTAG_STRIPBYTECOUNTS, offsetType, pageStarts_[page + 1] - pageStarts_[page]);
    directory.add(TIFFTAG_XRESOLUTION, TIFF_RATIONAL, 1, rationalDensity(grid.spacing.x));
    directory.add(TIFFTAG_YRESOLUTION, TIFF_RATIONAL, 1, rationalDensity(grid.spacing.y));
    directory.add(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE);
    directory.add(TIFFTAG_SAMPLEFORMAT, TIFF_SHORT,
                  isInteger(header_.type) ? integerFormat : SAMPLEFORMAT_IEEEFP);
    return directory;
  }

  NewFile& file_;
  std::vector<std::uint64_t> pageStarts_;  ///< The last is the end of the samples so far.
  OutputHeader header_;
  std::uint64_t pageBytes_ = 0;
  bool big_ = false;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeTiffWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<TiffWriter>(files.create(path));
}

}  // namespace vxs
