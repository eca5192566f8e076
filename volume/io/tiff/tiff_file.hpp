#pragma once

#include <glm/vec2.hpp>
#include <optional>

#include "volume/io/common/pixel_rows.hpp"
#include "volume/io/common/reader.hpp"
#include "volume/io/files/limits.hpp"

struct tiff;

namespace vxs {

/// An open TIFF file and its present page. This is the only part that knows libtiff.
class TiffFile {
 public:
  struct Page {
    int width = 0;
    int height = 0;
    StoredType stored;  ///< In the host's byte order, as libtiff gives it.
    PixelPacking packing;
    int separateSamples = 1;  ///< The samples of a pixel, if each is stored as a plane of its own.
    int depth = 1;            ///< The slices in the page, by SGI's ImageDepth tag.
    bool isColour = false;    ///< Whether the file calls its separate samples red, green and blue.
    /// The greyscale pictures in the page: its slices, or its samples other than opacity.
    int planes = 1;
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

  /// Fills `out` with one of the page's planes. Throws if a pixel has a colour.
  void read(int plane, std::span<std::byte> out);

 private:
  [[noreturn]] void fail() const;

  void requirePlausibleSize(std::uint64_t bytes) const;

  /// The size of a tile, or of a strip, which is a tile as wide as the page.
  Int3 tileSize(const Page& page) const;

  Path path_;
  std::uint64_t length_;
  std::string lastError_;
  tiff* file_ = nullptr;
};

}  // namespace vxs
