#include "volume/io/dicom/segmentation.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <set>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/frames.hpp"
#include "volume/io/dicom/parsing.hpp"
#include "volume/io/dicom/pixels.hpp"
#include "volume/io/dicom/stacks.hpp"
#include "volume/model/layers.hpp"

namespace vxs::dicom {
namespace {

struct SegmentFrame {
  Image image;
  Level segment = 0;
};
using Plane = std::vector<SegmentFrame>;

/// Turns the frames of a SEG into segment numbers.
class FrameDecoder {
 public:
  FrameDecoder(const Path& path, bool isLabelMap, int fullValue)
      : file_(path), isLabelMap_(isLabelMap), fullValue_(fullValue) {}

  /// Writes the frame's segment into the pixels that it occupies.
  void draw(const SegmentFrame& frame, std::span<Level> segments) {
    bytesOf(frame.image.format.type) == 1 ? draw<std::uint8_t>(frame, segments)
                                          : draw<std::uint16_t>(frame, segments);
  }
  bool hasFractions() const { return hasFractions_; }

 private:
  template <typename Pixel>
  void draw(const SegmentFrame& frame, std::span<Level> segments) {
    std::vector<Pixel> pixels(segments.size());
    file_.read(frame.image, std::as_writable_bytes(std::span(pixels)));
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] == 0) continue;
      hasFractions_ = hasFractions_ || pixels[i] < fullValue_;
      if (2 * pixels[i] >= fullValue_) segments[i] = isLabelMap_ ? pixels[i] : frame.segment;
    }
  }

  PixelFile file_;
  bool isLabelMap_;  ///< Whether each pixel holds a segment number.
  int fullValue_;    ///< The pixel value for full occupancy.
  bool hasFractions_ = false;
};

class SegmentationReader final : public VolumeReader {
 public:
  SegmentationReader(VolumeHeader header, std::vector<Plane> planes,
                     std::shared_ptr<FrameDecoder> decoder)
      : VolumeReader(std::move(header)), planes_(std::move(planes)), decoder_(std::move(decoder)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const std::size_t area = header().sliceBytes() / sizeof(Level);
    const std::span segments = spanOf<Level>(out);
    std::ranges::fill(segments, 0);
    for (int i = 0; i < slices.count; ++i) {
      for (const SegmentFrame& frame : planes_[slices.first + i])
        decoder_->draw(frame, segments.subspan(area * i, area));
    }
  }

  std::vector<std::string> noticesAfterReading() const override {
    if (!decoder_->hasFractions()) return {};
    return {"Fractional segments were cut at one half."};
  }

 private:
  std::vector<Plane> planes_;
  std::shared_ptr<FrameDecoder> decoder_;
};

/// Sorts the segments into groups without overlap.
std::vector<LabelList> groupSegments(const std::vector<Plane>& planes, std::size_t area,
                                     FrameDecoder& decoder) {
  std::set<Level> segments;
  Overlaps overlaps;
  for (const Plane& plane : planes) {
    for (const SegmentFrame& frame : plane) segments.insert(frame.segment);
    if (plane.front().segment == plane.back().segment) continue;
    // Each frame joins the first layer that it does not meet, so it is compared with only a few.
    std::vector<std::vector<Level>> layers;
    for (const SegmentFrame& frame : plane) {
      std::vector<Level> own(area);
      decoder.draw(frame, own);
      std::vector<Level>* home = nullptr;
      for (std::vector<Level>& layer : layers) {
        Overlaps found;
        addOverlaps(layer, own, found);
        if (found.empty() && home == nullptr) home = &layer;
        overlaps.merge(found);
      }
      if (home == nullptr) home = &layers.emplace_back(area);
      std::ranges::transform(*home, own, home->begin(), std::ranges::max);
    }
  }
  return groupWithoutOverlap({segments.begin(), segments.end()}, overlaps);
}

/// Makes a reader for each group. The first also describes the segments that have no frames.
VolumeReaders readersOfGroups(VolumeHeader header, const std::vector<Plane>& planes,
                              const std::vector<LabelList>& groups,
                              const std::shared_ptr<FrameDecoder>& decoder) {
  VolumeReaders readers(groups.size());
  FileLabelStyles rest = std::move(header.labelStyles);
  for (std::size_t i = groups.size(); i-- > 0;) {
    header.labelStyles.clear();
    for (const Level segment : groups[i]) header.labelStyles.insert(rest.extract(segment));
    if (i == 0) header.labelStyles.merge(rest);
    std::vector<Plane> own = planes;
    for (Plane& plane : own) {
      std::erase_if(plane, [&](const SegmentFrame& frame) {
        return !std::ranges::binary_search(groups[i], frame.segment);
      });
    }
    readers[i] = std::make_shared<SegmentationReader>(header, std::move(own), decoder);
  }
  return readers;
}

FileLabelStyles readSegments(DcmItem& data) {
  FileLabelStyles styles;

  for (DcmItem* segment : itemsOf(data, DCM_SegmentSequence)) {
    const int segmentNumber = integer(*segment, DCM_SegmentNumber, 0);
    const std::int64_t label =
        labelNumberIn(text(*segment, DCM_SegmentDescription)).value_or(segmentNumber);
    if (segmentNumber < 1 || label < 1 || label > UINT32_MAX)
      continue;  // a label map describes its background too
    LabelStyle& style = styles[segmentNumber];
    style.number = static_cast<LabelNumber>(label);
    style.name = freeText(*segment, DCM_SegmentLabel);
    style.coding = readCoding(*segment);
    if (const auto lab = numbers(*segment, DCM_RecommendedDisplayCIELabValue, 3); !lab.empty()) {
      glm::dvec3 rgb;
      IODCIELabUtil::dicomLab2RGB(rgb.r, rgb.g, rgb.b, lab[0], lab[1], lab[2]);
      style.colour = colourFromUnitRgb(rgb.r, rgb.g, rgb.b);
    }
  }
  return styles;
}

/// Groups a SEG's frames into planes, ascending along the normal, each sorted by segment number.
std::vector<Plane> planesOf(const Path& path, DcmFileFormat& file) {
  const std::vector<Frame> frames = framesOf(*file.getDataset());
  std::vector<Image> images = describeFrames(path, file);
  Plane all;
  for (Image& image : images) {
    if (!image.placed || !image.pixelSpacing) throw Error("it does not say where its frames lie");
    if (!all.empty() && !shareAStack(image, all.front().image))
      throw Error("its frames differ in orientation or spacing");
    if (bytesOf(image.format.type) > 2) throw Error("its pixels have more than 16 bits");
    const int segment = integer(frames[image.frame].group(DCM_SegmentIdentificationSequence),
                                DCM_ReferencedSegmentNumber, 1);
    all.push_back({std::move(image), static_cast<Level>(segment)});
  }
  const auto height = [normal = normalOf(all.front().image)](const SegmentFrame& frame) {
    return glm::dot(frame.image.position, normal);
  };
  std::ranges::stable_sort(all, {}, height);
  const double rounding = 0.02 * all.front().image.pixelSpacing.value().x;
  std::vector<Plane> planes;
  for (SegmentFrame& frame : all) {
    if (planes.empty() || height(frame) - height(planes.back().front()) > rounding) {
      planes.emplace_back();
    } else if (glm::distance(frame.image.position, planes.back().front().image.position) >
               10 * rounding) {
      throw Error("its frames are tiles of a larger picture, not whole slices");
    }
    planes.back().push_back(std::move(frame));
  }
  for (Plane& plane : planes) std::ranges::stable_sort(plane, {}, &SegmentFrame::segment);
  return planes;
}

/// The depth of a SEG's slices. Empty frames may be omitted, so gaps are only an upper bound.
double sliceDepthOf(const Stack& slices) {
  double depth =
      slices.front().statedDistance.value_or(slices.front().thickness.value_or(HUGE_VAL));
  for (std::size_t z = 1; z < slices.size(); ++z) {
    depth =
        std::min(depth, glm::dot(slices[z].position - slices[z - 1].position, normalOf(slices[z])));
  }
  return std::isfinite(depth) ? depth : slices.front().pixelSpacing.value().x;
}

}  // namespace

VolumeReaders openSegmentation(const Path& path) {
  if (!hasSignature(InputFile(path).head(kSignatureBytes))) return {};
  DcmFileFormat file;
  if (const OFCondition status = parseFile(path, file, DCM_PixelData); status.bad())
    throw FileError(path, parseErrorMessage(status));
  DcmDataset& data = *file.getDataset();
  if (!isSegmentation(data)) return {};
  std::vector<Plane> planes;
  try {
    planes = planesOf(path, file);
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(path, fmt::format("cannot read this DICOM SEG: {}", error.what()));
  }
  Stack slices;
  for (const Plane& plane : planes) slices.push_back(plane.front().image);
  VolumeHeader header = headerOf(slices);
  header.type = SampleType::Uint16;
  header.rescale = {ValueScale{}};
  header.files = {path};
  header.sliceDepth = sliceDepthOf(slices);
  // Other programs copy the source's SliceThickness, some into SpacingBetweenSlices as well.
  if (const auto thickness = slices.front().thickness;
      thickness && !isMadeBy(data, "voxelsmith") &&
      std::abs(slices.front().statedDistance.value_or(*thickness) / *thickness - 1) < 0.01)
    header.statedThickness = thickness;
  header.grid.spacing.z = *header.sliceDepth;
  header.frameOfReference = text(data, DCM_FrameOfReferenceUID);
  header.labelStyles = readSegments(data);
  const std::string type = text(data, DCM_SegmentationType);
  const auto decoder = std::make_shared<FrameDecoder>(
      path, type == "LABELMAP",
      type == "FRACTIONAL" ? std::max(integer(data, DCM_MaximumFractionalValue, 255), 1) : 1);
  const std::vector<LabelList> groups =
      groupSegments(planes, header.sliceBytes() / sizeof(Level), *decoder);
  return readersOfGroups(std::move(header), planes, groups, decoder);
}

}  // namespace vxs::dicom
