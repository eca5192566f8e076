#pragma once

#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmb.h>

#include "volume/io/common/writer.hpp"
#include "volume/io/dicom/origin.hpp"

// Building DICOM data sets, and writing them.
namespace vxs::dicom {

/// A view of a data set or an item of a sequence, for filling it.
class Item {
 public:
  explicit Item(DcmItem& item) : item_(&item) {}

  DcmItem& dcmtk() const { return *item_; }

  /// Sets an attribute, cutting text to the length its VR allows. The value may be empty.
  void set(const DcmTagKey& tag, std::string_view value) const;
  void set(const DcmTagKey& tag, std::int64_t value) const { set(tag, std::to_string(value)); }
  /// Sets a decimal string (DS) attribute, with as many digits as fit.
  void setDecimals(const DcmTagKey& tag, std::initializer_list<double> values) const;
  /// Adds an item to a sequence, which is made if need be.
  Item append(const DcmTagKey& sequence) const;
  Item appendCode(const DcmTagKey& sequence, std::string_view scheme, std::string_view value,
                  std::string_view meaning) const;
  Item appendInstance(const DcmTagKey& sequence, const ImageReference& image) const;
  /// Names the image of `study` that a slice of `grid` was made from.
  void appendSourceImage(const Study& study, const Grid& grid, int slice) const;

  void setOrientation(const Grid& grid) const;
  void setMeasures(const Grid& grid) const;
  void setPosition(const Grid& grid, int slice) const;
  /// Sets the Image Pixel attributes for one greyscale sample of `bits` bits, all of them stored.
  void setPixelFormat(const Grid& grid, int bits, bool hasSign) const;

 private:
  DcmItem* item_;
};

/// Serialises a `DcmFileFormat` or a `DcmDataset`. If that fails, it
/// throws an `Error` that starts with `failure`.
std::string serialised(auto& object, E_GrpLenEncoding groupLengths, const std::string& failure,
                       E_TransferSyntax syntax = EXS_LittleEndianExplicit) {
  std::vector<char> buffer(std::size_t{1} << 16);
  DcmOutputBufferStream stream(buffer.data(), std::ssize(buffer));
  std::string bytes;
  OFCondition status = EC_StreamNotifyClient;
  object.transferInit();
  while (status == EC_StreamNotifyClient) {
    status = object.write(stream, syntax, EET_ExplicitLength, nullptr, groupLengths);
    void* written = nullptr;
    offile_off_t length = 0;
    stream.flushBuffer(written, length);
    bytes.append(static_cast<const char*>(written), static_cast<std::size_t>(length));
  }
  object.transferEnd();
  if (status.bad()) throw Error(failure + ": " + status.text());
  return bytes;
}

/// Writes a file in explicit little endian, up to the start of `pixelBytes` bytes of pixels. The
/// caller writes those, which spares a copy. Their number must be even.
void writeUpToPixels(DcmFileFormat& file, std::uint32_t pixelBytes, ByteSink& out);

/// The maximum length of a DICOM element's value, in bytes.
inline constexpr std::uint64_t kMaxPixelBytes = 0xFFFFFFFE;

}  // namespace vxs::dicom
