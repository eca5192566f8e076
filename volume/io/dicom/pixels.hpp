#pragma once

#include <dcmtk/dcmdata/dcfilefo.h>

#include "volume/io/dicom/image.hpp"

namespace vxs::dicom {

/// A fast path that reads an uncompressed slice without parsing its header again. Returns false
/// unless the file ends with exactly its pixel data, as nearly all do.
bool readFromEnd(const Image& image, std::span<std::byte> out);

/// Whether `bytes` start a JPEG 2000 codestream, bare or in a JP2 box.
bool startsJpeg2000(std::span<const std::uint8_t> bytes);

/// Decodes one JPEG 2000 frame into samples of `format`. Throws an `Error` with the cause.
void decodeJpeg2000(std::span<const std::uint8_t> bytes, const PixelFormat& format,
                    std::span<std::byte> out);

/// A DICOM file, open for its pixels. Every fault is a `FileError`.
class PixelFile {
 public:
  explicit PixelFile(Path path);
  PixelFile(const PixelFile&) = delete;
  PixelFile& operator=(const PixelFile&) = delete;

  const Path& path() const { return path_; }
  /// Decodes a frame, masked to its stored bits and sign-extended. Single bits become bytes.
  void read(const Image& image, std::span<std::byte> out);

 private:
  void decode(const Image& image, std::span<std::byte> out);

  Path path_;
  DcmFileFormat contents_;
  DcmElement* pixels_ = nullptr;
  int nextFrame_ = 0;
  /// The fragment at which `nextFrame_` starts, if it is compressed; 0 if unknown.
  std::uint32_t nextFragment_ = 0;
};

}  // namespace vxs::dicom
