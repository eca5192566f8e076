#include "volume/io/dicom/frames.hpp"

#include <dcmtk/dcmdata/dccodec.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "volume/core/text.hpp"
#include "volume/io/common/array_axes.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/bare_frames.hpp"
#include "volume/io/dicom/mosaic.hpp"
#include "volume/io/dicom/parsing.hpp"
#include "volume/io/dicom/pet_attributes.hpp"
#include "volume/io/dicom/value_mapping.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::dicom {
namespace {

/// Throws an `Error` with the reason why the pixels cannot be a slice.
PixelFormat pixelFormat(DcmFileFormat& file) {
  DcmDataset& data = *file.getDataset();
  const std::string colours = printable(text(data, DCM_PhotometricInterpretation));
  // A label map's palette only colours its segments.
  if (integer(data, DCM_SamplesPerPixel, 1) != 1 ||
      (colours.starts_with("PALETTE") && !isSegmentation(data))) {
    throw NotASlice(fmt::format("a colour image ({}), not a greyscale slice", colours));
  }
  // DCMTK would treat an unknown transfer syntax as uncompressed, so reject it here.
  const std::string syntax = text(*file.getMetaInfo(), DCM_TransferSyntaxUID);
  if (!syntax.empty() && !isHighThroughput(syntax) &&
      DcmXfer(syntax.c_str()).getXfer() == EXS_Unknown) {
    throw Error(fmt::format("its transfer syntax {} cannot be decoded", printable(syntax)));
  }
  if (const DcmXfer stored(data.getOriginalXfer());
      stored.isEncapsulated() && !isJpeg2000(stored.getXfer()) &&
      !DcmCodecList::canChangeCoding(stored.getXfer(), EXS_LittleEndianExplicit)) {
    throw Error(fmt::format(
        "its compression, {}, is not supported; decompress it first, such as with gdcmconv --raw",
        stored.getXferName()));
  }
  const int columns = integer(data, DCM_Columns, 0);
  const int rows = integer(data, DCM_Rows, 0);
  if (data.tagExists(DCM_FloatPixelData)) return {columns, rows, SampleType::Float32, 32, 31};
  if (data.tagExists(DCM_DoubleFloatPixelData)) return {columns, rows, SampleType::Float64, 64, 63};
  const int bits = integer(data, DCM_BitsAllocated, 0);
  if (bits == 1) return {columns, rows, SampleType::Uint8, 1, 0, true};
  const bool hasSign = integer(data, DCM_PixelRepresentation, 0) == 1;
  const auto type = sampleTypeNamed(fmt::format("{}int{}", hasSign ? "" : "u", bits));
  const int stored = integer(data, DCM_BitsStored, bits);
  const int highBit = integer(data, DCM_HighBit, stored - 1);
  if (!type || stored < 1 || highBit < stored - 1 || highBit >= bits) {
    throw Error(
        fmt::format("its pixels have {} of {} bits; 8, 16 and 32 can be read", stored, bits));
  }
  const E_TransferSyntax used = data.getOriginalXfer();
  if (bits == 32 && used == EXS_BigEndianExplicit)
    throw Error("its pixels are 32-bit big-endian, on whose byte order programs disagree");
  return {columns,
          rows,
          *type,
          stored,
          highBit,
          false,
          used == EXS_LittleEndianExplicit || used == EXS_LittleEndianImplicit};
}

void readPlacement(const Frame& frame, Image& image) {
  DcmItem& measures = frame.group(DCM_PixelMeasuresSequence);
  if (const auto gaps = numbers(measures, DCM_PixelSpacing, 2);
      !gaps.empty() && gaps[0] > 0 && gaps[1] > 0) {
    image.pixelSpacing = {gaps[1], gaps[0]};  // DICOM gives the distance between rows first
  }
  if (const double thickness = number(measures, DCM_SliceThickness, 0); thickness > 0)
    image.thickness = thickness;
  if (const double distance = std::abs(number(measures, DCM_SpacingBetweenSlices, 0)); distance > 0)
    image.statedDistance = distance;
  if (const auto location = numbers(measures, DCM_SliceLocation, 1); !location.empty())
    image.sliceLocation = location[0];
  // Nuclear medicine keeps the place of a reconstruction with its first detector.
  const auto holderOf = [&](const DcmTagKey& group, const DcmTagKey& tag) -> DcmItem& {
    DcmItem& own = frame.group(group);
    const auto detectors = own.tagExistsWithValue(tag)
                               ? std::vector<DcmItem*>()
                               : itemsOf(own, DCM_DetectorInformationSequence);
    return detectors.empty() ? own : *detectors.front();
  };
  const auto position = checkedNumbers(
      holderOf(DCM_PlanePositionSequence, DCM_ImagePositionPatient), DCM_ImagePositionPatient, 3);
  const auto cosines =
      checkedNumbers(holderOf(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient),
                     DCM_ImageOrientationPatient, 6);
  if (cosines.empty()) return;
  const glm::dvec3 across(cosines[0], cosines[1], cosines[2]);
  const glm::dvec3 down(cosines[3], cosines[4], cosines[5]);
  if (glm::length(glm::cross(across, down)) < 0.5) return;
  // Each tile of United Imaging's mosaics has a position of its own.
  if (position.empty() && !isMosaic(frame.group(DCM_PlanePositionSequence))) return;
  if (std::abs(glm::dot(glm::normalize(across), glm::normalize(down))) > kDirectionCosineTolerance)
    throw Error("its rows and columns are not at right angles");
  image.placed = image.located = !position.empty();
  if (image.placed) image.position = {position[0], position[1], position[2]};
  image.across = glm::normalize(across);
  image.down = glm::normalize(down);
}

/// LossyImageCompression is optional, so the transfer syntax counts too. JPEG 2000's lossy syntax
/// also allows lossless compression, which the attribute may then state.
bool wasCompressedLossily(DcmDataset& data) {
  const std::string stated = text(data, DCM_LossyImageCompression);
  const E_TransferSyntax syntax = data.getOriginalXfer();
  return stated == "01" || (DcmXfer(syntax).isLossy() && (stated != "00" || !isJpeg2000(syntax)));
}

ScanInfo scanInfo(DcmItem& data, const Frame& frame) {
  ScanInfo info;
  info.modality = printable(text(data, DCM_Modality));
  info.description = freeText(data, DCM_SeriesDescription);
  info.inverted = text(data, DCM_PhotometricInterpretation) == "MONOCHROME1";
  DcmItem& display = frame.group(DCM_FrameVOILUTSequence);
  const auto centre = numbers(display, DCM_WindowCenter, 1);
  if (const double width = number(display, DCM_WindowWidth, 0); width > 0 && !centre.empty())
    info.window = ValueRange::about(centre[0], width);
  return info;
}

/// Throws a `FileError` if the file is too short for the pixels of its frames.
void requirePixels(const std::vector<Image>& frames, DcmFileFormat& file) {
  const Image& first = frames.front();
  const PixelFormat& format = first.format;
  const Int3 size = checkedSize(format.columns, format.rows, 1, first.file);
  const std::uint64_t samples = voxelCount(size) * frames.size();
  const DcmXfer syntax(file.getDataset()->getOriginalXfer());
  limits::requirePlausibleSize(first.file, InputFile(first.file).size(),
                               syntax.isEncapsulated() || syntax.getStreamCompression() != ESC_none,
                               format.packedBits ? samples / 8 : samples * bytesOf(format.type));
}

}  // namespace

DcmItem& Frame::group(const DcmTagKey& sequence) const {
  for (DcmItem* groups : groups_) {
    if (DcmItem* item = nullptr;
        groups != nullptr && groups->findAndGetSequenceItem(sequence, item).good())
      return *item;
  }
  return *data_;
}

std::vector<Frame> framesOf(DcmItem& data) {
  std::vector<DcmItem*> own = itemsOf(data, DCM_PerFrameFunctionalGroupsSequence);
  const int stated = checkedNumbers(data, DCM_NumberOfFrames, 1).empty()
                         ? 1
                         : integer(data, DCM_NumberOfFrames, 1);
  // Some programs write 0 into files of one frame.
  const auto count = static_cast<std::size_t>(std::max(stated, 1));
  if (stated < 0 || own.size() > count) {
    throw Error(fmt::format("its number of frames is given as {}, but it describes {}", stated,
                            std::max<std::size_t>(own.size(), 1)));
  }
  if (count > 1 && own.size() < count && (!own.empty() || isSegmentation(data)))
    throw Error(
        fmt::format("a multi-frame image of {} frames that does not say where each lies", count));
  if (own.empty() && count > kMaxSide)
    throw Error(fmt::format("it has {} frames; the limit is {}", count, kMaxSide));

  own.resize(count);
  DcmItem* shared = nullptr;
  data.findAndGetSequenceItem(DCM_SharedFunctionalGroupsSequence, shared);
  std::vector<Frame> frames;
  frames.reserve(count);
  for (DcmItem* groups : own) frames.emplace_back(data, groups, shared);
  return frames;
}

std::vector<Image> describeFrames(const Path& path, DcmFileFormat& file) {
  DcmDataset& data = *file.getDataset();
  Image image;
  image.file = path;
  image.format = pixelFormat(file);
  image.seriesUid = text(data, DCM_SeriesInstanceUID);
  image.classUid = text(data, DCM_SOPClassUID);
  image.instanceUid = text(data, DCM_SOPInstanceUID);
  image.seriesNumber = integer(data, DCM_SeriesNumber, 0);
  image.instanceNumber = integer(data, DCM_InstanceNumber, 0);
  image.patient = patientOf(data);
  image.hasBurntInText = lowerCase(text(data, DCM_BurnedInAnnotation)).starts_with('y');
  image.wasLossy = wasCompressedLossily(data);
  const bool isPet = text(data, DCM_Modality) == "PT";
  if (isPet) image.slicesInVolume = integer(data, DCM_NumberOfSlices, 0);
  image.readDifferentlyInV01 = std::ranges::any_of(
      std::array{DCM_RescaleSlope, DCM_RescaleIntercept, DCM_PixelSpacing, DCM_ImagePositionPatient,
                 DCM_SliceThickness},
      [&](const DcmTagKey& tag) { return text(data, tag).find(',') != std::string::npos; });
  if (std::string comments = text(data, DCM_ImageComments); areJoinedNotes(comments))
    image.notes = std::move(comments);

  const std::vector<Frame> frames = framesOf(data);
  image.frameCount = static_cast<int>(frames.size());
  std::vector<Image> slices;
  for (const Frame& frame : frames) {
    Image& slice = slices.emplace_back(image);
    slice.info = scanInfo(data, frame);
    readContrast(data, frame, slice);
    readValueMapping(data, frame, slice);
    shareTable(slice, slices.front());
    if (isPet) slice.pet = readPetAttributes(data, frame);
    readPlacement(frame, slice);
    ++image.frame;
  }
  requirePixels(slices, file);
  if (frames.front().groups()[0] != nullptr) return slices;
  if (slices.size() > 1) placeBareFrames(data, slices);
  return slices.size() == 1 && isMosaic(data) ? tilesOf(data, slices.front()) : slices;
}

bool isSegmentation(DcmItem& data) {
  return data.tagExists(DCM_SegmentSequence) && data.tagExists(DCM_BitsAllocated);
}

}  // namespace vxs::dicom
