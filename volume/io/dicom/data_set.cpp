#include "volume/io/dicom/data_set.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/format.h>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/study.hpp"

namespace vxs::dicom {
namespace {

constexpr const char* kCannotBuild = "cannot build a DICOM file";

void check(const OFCondition& status) {
  if (status.bad()) throw Error(fmt::format("{}: {}", kCannotBuild, status.text()));
}

std::string decimalString(double value) {
  constexpr std::size_t kLongest = 16;
  std::string text;
  for (int digits = 15; text.empty() || text.size() > kLongest; --digits)
    text = fmt::format("{:.{}g}", value + 0.0, digits);
  return text;
}

/// Truncates UTF-8 text with an ellipsis. DICOM's length limits count characters, not bytes.
std::string shortened(std::string_view text, std::size_t characters) {
  constexpr std::string_view kEllipsis = "...";
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= characters) return std::string(text);
  return fmt::format("{}{}", text.substr(0, starts[characters - kEllipsis.size()]), kEllipsis);
}

}  // namespace

void Item::set(const DcmTagKey& tag, std::string_view value) const {
  const DcmTag known(tag);
  if (value.empty()) return check(item_->insertEmptyElement(known));
  std::string text(value);
  if (const DcmEVR kind = known.getEVR();
      kind == EVR_LO || kind == EVR_SH || kind == EVR_ST || kind == EVR_LT) {
    std::ranges::replace(text, '\\', '/');  // a backslash would start another value
    text = shortened(text, known.getVR().getMaxValueLength());
  }
  check(item_->putAndInsertString(known, text.c_str()));
}

void Item::setDecimals(const DcmTagKey& tag, std::initializer_list<double> values) const {
  std::vector<std::string> texts;
  for (const double value : values) texts.push_back(decimalString(value));
  set(tag, fmt::format("{}", fmt::join(texts, "\\")));
}

Item Item::append(const DcmTagKey& sequence) const {
  constexpr int kNewLastItem = -2;
  DcmItem* added = nullptr;
  check(item_->findOrCreateSequenceItem(sequence, added, kNewLastItem));
  return Item(*added);
}

Item Item::appendCode(const DcmTagKey& sequence, std::string_view scheme, std::string_view value,
                      std::string_view meaning) const {
  const Item code = append(sequence);
  code.set(DCM_CodingSchemeDesignator, scheme);
  constexpr std::size_t kLongestShortValue = 16;
  code.set(value.size() > kLongestShortValue ? DCM_LongCodeValue : DCM_CodeValue, value);
  code.set(DCM_CodeMeaning, meaning);
  return code;
}

Item Item::appendInstance(const DcmTagKey& sequence, const ImageReference& image) const {
  const Item reference = append(sequence);
  reference.set(DCM_ReferencedSOPClassUID, image.classUid);
  reference.set(DCM_ReferencedSOPInstanceUID, image.instanceUid);
  return reference;
}

void Item::appendSourceImage(const Study& study, const Grid& grid, int slice) const {
  const ImageReference& image = study.imageNearest(grid, slice);
  const Item source = appendInstance(DCM_SourceImageSequence, image);
  source.set(DCM_SpatialLocationsPreserved, study.coincides(grid, slice) ? "YES" : "NO");
  if (image.frameNumber > 0) source.set(DCM_ReferencedFrameNumber, image.frameNumber);
  source.appendCode(DCM_PurposeOfReferenceCodeSequence, "DCM", "121322",
                    "Source image for image processing operation");
}

void Item::setOrientation(const Grid& grid) const {
  const glm::dmat3& axes = grid.direction;
  setDecimals(DCM_ImageOrientationPatient,
              {axes[0].x, axes[0].y, axes[0].z, axes[1].x, axes[1].y, axes[1].z});
}

void Item::setMeasures(const Grid& grid) const {
  setDecimals(DCM_PixelSpacing, {grid.spacing.y, grid.spacing.x});
  setDecimals(DCM_SliceThickness, {grid.spacing.z});
}

void Item::setPosition(const Grid& grid, int slice) const {
  const glm::dvec3 position = grid.position({0, 0, slice});
  setDecimals(DCM_ImagePositionPatient, {position.x, position.y, position.z});
}

void Item::setPixelFormat(const Grid& grid, int bits, bool hasSign) const {
  set(DCM_SamplesPerPixel, 1);
  set(DCM_PhotometricInterpretation, "MONOCHROME2");
  set(DCM_Columns, grid.size.x);
  set(DCM_Rows, grid.size.y);
  set(DCM_BitsAllocated, bits);
  set(DCM_BitsStored, bits);
  set(DCM_HighBit, bits - 1);
  set(DCM_PixelRepresentation, hasSign ? 1 : 0);
}

void writeUpToPixels(DcmFileFormat& file, std::uint32_t pixelBytes, ByteSink& out) {
  out.writeText(serialised(file, EGL_withoutGL, kCannotBuild));

  const bool words = integer(*file.getDataset(), DCM_BitsAllocated, 0) > 8;
  const struct {
    std::array<std::uint16_t, 2> tag;
    std::array<char, 4> kind;
    std::uint32_t length;
  } element{
      {DCM_PixelData.getGroup(), DCM_PixelData.getElement()}, {'O', words ? 'W' : 'B'}, pixelBytes};
  out.write(std::as_bytes(std::span(&element, 1)));
}

}  // namespace vxs::dicom
