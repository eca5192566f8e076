#include "volume/io/dicom/segmentation.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/frames.hpp"
#include "volume/io/dicom/parsing.hpp"
#include "volume/io/dicom/pixels.hpp"
#include "volume/io/dicom/stacks.hpp"

namespace vxs::dicom {
namespace {

struct SegmentFrame {
  Image image;
  int segment = 0;
};
using Plane = std::vector<SegmentFrame>;

/// Describes how the pixel values of a SEG's frames map to labels.
struct SegmentMapping {
  std::map<int, Level> labels;  ///< The label for each segment number.
  bool isLabelMap = false;      ///< Whether each pixel holds a segment number.
  int fullValue = 1;            ///< The pixel value for full occupancy, if not a label map.

  Level labelOf(int segment) const {
    const auto found = labels.find(segment);
    return found != labels.end() ? found->second : static_cast<Level>(segment);
  }
};

class SegmentationReader final : public VolumeReader {
 public:
  SegmentationReader(VolumeHeader header, std::vector<Plane> planes, SegmentMapping mapping)
      : VolumeReader(std::move(header)),
        file_(this->header().files.front()),
        planes_(std::move(planes)),
        mapping_(std::move(mapping)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const std::size_t area = header().sliceBytes() / sizeof(Level);
    const std::span labels(reinterpret_cast<Level*>(out.data()), area * slices.count);
    std::ranges::fill(labels, 0);
    for (int i = 0; i < slices.count; ++i) {
      for (const SegmentFrame& frame : planes_[slices.first + i]) {
        if (bytesOf(frame.image.format.type) == 1) {
          draw<std::uint8_t>(frame, labels.subspan(area * i, area));
        } else {
          draw<std::uint16_t>(frame, labels.subspan(area * i, area));
        }
      }
    }
  }

  std::vector<std::string> noticesAfterReading() const override {
    std::vector<std::string> notices;
    if (overlaps_)
      notices.emplace_back("Segments overlap. A voxel has one label, so it took the last of them.");
    if (hasFractions_) notices.emplace_back("Fractional segments were cut at one half.");
    return notices;
  }

 private:
  template <typename Pixel>
  void draw(const SegmentFrame& frame, std::span<Level> labels) {
    std::vector<Pixel> pixels(labels.size());
    file_.read(frame.image, std::as_writable_bytes(std::span(pixels)));
    const Level own = mapping_.labelOf(frame.segment);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] == 0) continue;
      if (mapping_.isLabelMap) {
        labels[i] = mapping_.labelOf(pixels[i]);
        continue;
      }
      hasFractions_ = hasFractions_ || pixels[i] < mapping_.fullValue;
      if (2 * pixels[i] < mapping_.fullValue) continue;
      overlaps_ = overlaps_ || (labels[i] != 0 && labels[i] != own);
      labels[i] = own;
    }
  }

  PixelFile file_;
  std::vector<Plane> planes_;
  SegmentMapping mapping_;
  bool overlaps_ = false;
  bool hasFractions_ = false;
};

SegmentMapping readSegments(DcmItem& data, LabelStyles& styles) {
  SegmentMapping mapping;
  mapping.isLabelMap = text(data, DCM_SegmentationType) == "LABELMAP";
  if (text(data, DCM_SegmentationType) == "FRACTIONAL")
    mapping.fullValue = std::max(integer(data, DCM_MaximumFractionalValue, 255), 1);
  for (DcmItem* segment : itemsOf(data, DCM_SegmentSequence)) {
    const int segmentNumber = integer(*segment, DCM_SegmentNumber, 0);
    const std::string description = text(*segment, DCM_SegmentDescription);
    const std::int64_t label =
        description.starts_with(kLabelNumberPrefix)
            ? parseInteger(description.substr(kLabelNumberPrefix.size())).value_or(segmentNumber)
            : segmentNumber;
    if (label < 1 || label > kMaxLevel) continue;  // a label map describes its background too
    LabelStyle& style = styles[mapping.labels[segmentNumber] = static_cast<Level>(label)];
    style.name = freeText(*segment, DCM_SegmentLabel);
    style.coding = readCoding(*segment);
    if (const auto lab = numbers(*segment, DCM_RecommendedDisplayCIELabValue, 3); !lab.empty()) {
      glm::dvec3 rgb;
      IODCIELabUtil::dicomLab2RGB(rgb.r, rgb.g, rgb.b, lab[0], lab[1], lab[2]);
      style.colour = colourFromUnitRgb(rgb.r, rgb.g, rgb.b);
    }
  }
  return mapping;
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
    all.push_back({std::move(image), segment});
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

std::shared_ptr<VolumeReader> openSegmentation(const Path& path) {
  if (!hasSignature(InputFile(path).head(kSignatureBytes))) return nullptr;
  DcmFileFormat file;
  if (const OFCondition status = parseFile(path, file, DCM_PixelData); status.bad())
    throw FileError(path, parseErrorMessage(status));
  DcmDataset& data = *file.getDataset();
  if (!isSegmentation(data)) return nullptr;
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
  SegmentMapping mapping = readSegments(data, header.labelStyles);
  return std::make_shared<SegmentationReader>(std::move(header), std::move(planes),
                                              std::move(mapping));
}

}  // namespace vxs::dicom
