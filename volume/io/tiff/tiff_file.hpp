#pragma once

#include <glm/vec2.hpp>
#include <optional>

#include "volume/io/common/reader.hpp"

struct tiff;

namespace vxs {

/// An open TIFF file and its present page. This is the only part that knows libtiff.
class TiffFile {
 public:
  struct Page {
    int width = 0;
    int height = 0;
    SampleType type = SampleType::Uint8;
    int channels = 1;

    friend bool operator==(const Page&, const Page&) = default;
  };

  explicit TiffFile(const Path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  /// The file offset of the current page's directory, for `goTo`.
  std::uint64_t directoryOffset() const;
  void goTo(std::uint64_t directoryOffset);
  /// Moves on to the next page that is no thumbnail. False if there is none.
  bool nextPage();

  /// Returns the current page's size and type. Throws unless the page may be greyscale.
  Page page() const;
  std::string description() const;
  /// The x and y resolution, or zero where the page does not state it.
  glm::dvec2 pixelsPerUnit() const;
  bool unitIsCentimetre() const;
  /// The file offset of the page's samples, if they are uncompressed and not tiled.
  std::optional<std::uint64_t> uncompressedStart() const;
  std::endian order() const;

  /// Fills `out` with one sample a pixel. Throws if the channels of any pixel differ.
  void read(std::span<std::byte> out);

 private:
  [[noreturn]] void fail() const;

  void requirePlausibleSize(std::uint64_t bytes) const;

  Path path_;
  std::uint64_t length_;
  std::string lastError_;
  tiff* file_ = nullptr;
};

}  // namespace vxs
