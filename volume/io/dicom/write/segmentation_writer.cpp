// Writes DICOM SEG without DCMTK's dcmseg, which can corrupt frames not a multiple of 8 pixels.

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <fmt/core.h>

#include <glm/common.hpp>
#include <set>
#include <utility>

#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/write/modules.hpp"
#include "volume/io/dicom/write/writers.hpp"

namespace vxs::dicom {
namespace {

/// A run of consecutive pixels with the same label, for run-length encoding.
struct Run {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};
/// The runs of one segment, by the index of each plane in which it occurs.
using Frames = std::map<int, std::vector<Run>>;

/// The position of a set of frames. For a tilted or uneven series, frames lie on the source images
/// and not on the resampled grid, so that other programs can overlay them on those images.
struct Plane {
  glm::dvec3 position;
  Int3 corner;  ///< The label voxel under the first pixel; it may lie outside the label volume.
};

/// Writes frames of one bit a pixel. Each starts where the last ended, even inside a byte.
class BitWriter {
 public:
  BitWriter(ByteSink& out, std::uint64_t frameBits) : out_(out), frameBits_(frameBits) {}

  void write(const std::vector<Run>& runs) {
    const std::uint64_t start = bits_ % 8;
    pending_.resize((start + frameBits_ + 7) / 8);
    for (const Run& run : runs) {
      for (std::uint64_t bit = start + run.first; bit < start + run.first + run.count; ++bit)
        pending_[bit / 8] |= std::byte{1} << (bit % 8);
    }
    bits_ += frameBits_;
    const auto whole = static_cast<std::ptrdiff_t>((start + frameBits_) / 8);
    out_.write(std::span(pending_).first(whole));
    pending_.erase(pending_.begin(), pending_.begin() + whole);
  }

  void finish() {
    pending_.resize(paddedBytes(bits_) - bits_ / 8);
    out_.write(pending_);
  }

  static std::uint64_t paddedBytes(std::uint64_t bits) { return (bits + 15) / 16 * 2; }

 private:
  ByteSink& out_;
  std::uint64_t frameBits_;
  std::uint64_t bits_ = 0;
  std::vector<std::byte> pending_;
};

class SegmentationWriter final : public VolumeWriter {
 public:
  SegmentationWriter(const Path& path, OutputFiles& files)
      : path_(path), file_(files.create(path)) {}

  LayerOrder layerOrder() const override { return LayerOrder::ByVolume; }
  bool takesStoredLabels() const override { return true; }

  void begin(const OutputHeader& header) override {
    header_ = header;
    const Study& study = *header.study;
    frameGrid_ = header.grid;
    if (study.isRestackedFromImages(header.grid)) {
      frameGrid_.size = {study.imageGrid.size.x, study.imageGrid.size.y, 1};
      for (const ImageReference& image : study.images) {
        const glm::dvec3 corner = glm::floor(header.grid.index(image.position) + 0.5 -
                                             glm::dvec3(kTieBreak, kTieBreak, 0));
        if (corner.z >= 0 && corner.z < header.grid.size.z)
          planes_.push_back({image.position, toInt3(corner)});
      }
    }
    if (planes_.empty()) {
      frameGrid_.size = {header.grid.size.x, header.grid.size.y, 1};
      for (int z = 0; z < header.grid.size.z; ++z)
        planes_.push_back({header.grid.position({0, 0, z}), {0, 0, z}});
    }
    area_ = static_cast<std::uint32_t>(voxelCount(frameGrid_.size));
  }

  void write(std::span<const std::byte> samples) override {
    const std::span all(reinterpret_cast<const Level*>(samples.data()),
                        samples.size() / sizeof(Level));
    const std::size_t area = voxelCount({header_.grid.size.x, header_.grid.size.y, 1});
    for (std::size_t start = 0; start < all.size(); start += area, ++slices_) {
      if (slices_ == header_.grid.size.z) slices_ = nextPlane_ = 0;  // the next layer begins

      for (; nextPlane_ < std::ssize(planes_) && planes_[nextPlane_].corner.z == slices_;
           ++nextPlane_)
        addRuns(all.subspan(start, area), nextPlane_);
    }
  }

  std::optional<std::string> finish() override {
    // Empty frames are left out, unless there is one segment: with all its frames, programs that
    // know nothing of segments still see the whole grid.
    if (segments_.empty()) segments_[1];
    for (int z = 0; z < nextPlane_ && segments_.size() == 1; ++z) segments_.begin()->second[z];
    std::int64_t frameCount = 0;
    for (const auto& [label, frames] : segments_) frameCount += std::ssize(frames);
    const std::uint64_t bytes = BitWriter::paddedBytes(frameCount * area_);
    if (bytes > kMaxPixelBytes) {
      throw FileError(
          path_,
          fmt::format(
              "{} labels take {} as DICOM SEG, which holds at most {}; choose another format",
              segments_.size(), formatBytes(bytes), formatBytes(kMaxPixelBytes)));
    }

    setUpDcmtk();
    DcmFileFormat file;
    describe(Item(*file.getDataset()), frameCount);
    writeUpToPixels(file, static_cast<std::uint32_t>(bytes), file_);
    BitWriter bits(file_, area_);
    for (const auto& [label, frames] : segments_) {
      for (const auto& [z, runs] : frames) bits.write(runs);
    }
    bits.finish();
    std::string notice;
    if (numberOf(segments_.rbegin()->first, header_.labelStyles) != segments_.size())
      notice =
          "segments must be numbered 1, 2, 3, so other programs will show other numbers than the "
          "labels'. ";
    if (header_.study->isRestackedFromImages(header_.grid))
      notice +=
          "its frames lie on the source's tilted or uneven images, so it holds no labels beside or "
          "between those.";
    return notice.empty() ? std::nullopt : std::optional(std::string(trim(notice)));
  }

 private:
  void addRuns(std::span<const Level> slice, int plane) {
    const Int3 corner = planes_[plane].corner;
    const Int3 size = header_.grid.size;
    const int right = std::min(size.x, corner.x + frameGrid_.size.x);
    for (int y = std::max(corner.y, 0); y < std::min(size.y, corner.y + frameGrid_.size.y); ++y) {
      const Level* row = &slice[linearIndex({0, y, 0}, size)];
      for (int first = std::max(corner.x, 0), end = first; first < right; first = end) {
        while (end < right && row[end] == row[first]) ++end;
        if (row[first] == 0) continue;
        const auto pixel = linearIndex({first - corner.x, y - corner.y, 0}, frameGrid_.size);
        segments_[row[first]][plane].push_back(
            {static_cast<std::uint32_t>(pixel), static_cast<std::uint32_t>(end - first)});
      }
    }
  }
  void describe(const Item& data, std::int64_t frameCount) const {
    addSeries(data, header_, "SEG");
    data.set(DCM_SOPClassUID, UID_SegmentationStorage);
    data.set(DCM_SOPInstanceUID, newUid());
    data.set(DCM_DeviceSerialNumber, "0");
    data.set(DCM_InstanceNumber, 1);
    data.set(DCM_ImageType, R"(DERIVED\PRIMARY)");
    data.set(DCM_ContentLabel, "SEGMENTATION");
    data.set(DCM_ContentDescription, "");
    data.set(DCM_ContentCreatorName, "");
    data.set(DCM_SegmentationType, "BINARY");
    data.set(DCM_SegmentsOverlap, header_.layers.size() > 1 ? "YES" : "NO");
    data.set(DCM_NumberOfFrames, frameCount);
    data.setPixelFormat(frameGrid_, 1, false);
    addDimensions(data);
    addReferencedSeries(data);

    const Item shared = data.append(DCM_SharedFunctionalGroupsSequence);
    shared.append(DCM_PlaneOrientationSequence).setOrientation(header_.grid);
    const Item measures = shared.append(DCM_PixelMeasuresSequence);
    measures.setMeasures(header_.grid);
    measures.setDecimals(DCM_SpacingBetweenSlices, {header_.grid.spacing.z});

    std::map<int, int> positionIndex;  // DICOM numbers the planes in use from 1, with no gaps
    for (const auto& [label, frames] : segments_) {
      for (const auto& [z, runs] : frames) positionIndex[z];
    }
    for (int next = 1; auto& [z, index] : positionIndex) index = next++;
    for (int number = 1; const auto& [label, frames] : segments_) {
      describeSegment(data.append(DCM_SegmentSequence), number, label);
      for (const auto& [z, runs] : frames)
        describeFrame(data.append(DCM_PerFrameFunctionalGroupsSequence), number, z,
                      positionIndex[z]);
      ++number;
    }
  }

  static void addDimensions(const Item& data) {
    const std::string organization = newUid();
    data.append(DCM_DimensionOrganizationSequence).set(DCM_DimensionOrganizationUID, organization);
    for (const auto& [attribute, group] :
         {std::pair{DCM_ReferencedSegmentNumber, DCM_SegmentIdentificationSequence},
          {DCM_ImagePositionPatient, DCM_PlanePositionSequence}}) {
      const Item dimension = data.append(DCM_DimensionIndexSequence);
      dimension.set(DCM_DimensionOrganizationUID, organization);
      dimension.dcmtk().putAndInsertTagKey(DCM_DimensionIndexPointer, attribute);
      dimension.dcmtk().putAndInsertTagKey(DCM_FunctionalGroupPointer, group);
    }
  }

  void addReferencedSeries(const Item& data) const {
    const Study& study = *header_.study;
    if (study.images.empty()) return;
    const Item series = data.append(DCM_ReferencedSeriesSequence);
    series.set(DCM_SeriesInstanceUID, study.seriesUid);
    for (std::set<std::string> listed; const ImageReference& image : study.images) {
      if (listed.insert(image.instanceUid).second)
        series.appendInstance(DCM_ReferencedInstanceSequence, image);
    }
  }

  void describeSegment(const Item& segment, int number, Level label) const {
    segment.set(DCM_SegmentNumber, number);
    if (text(*segment.dcmtk().getParentItem(), DCM_SpecificCharacterSet) != kUtf8)
      segment.set(DCM_SpecificCharacterSet, kUtf8);
    segment.set(DCM_SegmentLabel, nameOf(label, header_.labelStyles));
    const auto style = header_.labelStyles.find(label);
    writeCoding(style != header_.labelStyles.end() ? style->second.coding : SegmentCoding(),
                header_.labelsEdited, segment);
    if (const LabelNumber own = numberOf(label, header_.labelStyles);
        std::cmp_not_equal(own, number))
      segment.set(DCM_SegmentDescription, fmt::format("{}{}", kLabelNumberPrefix, own));

    const auto [red, green, blue] = colourOf(label, header_.labelStyles);
    glm::dvec3 lab;
    IODCIELabUtil::rgb2DicomLab(lab.x, lab.y, lab.z, red / 255.0, green / 255.0, blue / 255.0);
    lab = glm::clamp(glm::round(lab), 0.0, 65535.0);
    segment.set(DCM_RecommendedDisplayCIELabValue, fmt::format("{}\\{}\\{}", lab.x, lab.y, lab.z));
  }

  void describeFrame(const Item& frame, int segment, int z, int positionIndex) const {
    frame.append(DCM_FrameContentSequence)
        .set(DCM_DimensionIndexValues, fmt::format("{}\\{}", segment, positionIndex));
    Grid own = frameGrid_;
    own.origin = planes_[z].position;
    frame.append(DCM_PlanePositionSequence).setPosition(own, 0);
    frame.append(DCM_SegmentIdentificationSequence).set(DCM_ReferencedSegmentNumber, segment);
    if (header_.study->images.empty()) return;
    const Item derivation = frame.append(DCM_DerivationImageSequence);
    derivation.appendCode(DCM_DerivationCodeSequence, "DCM", "113076", "Segmentation");
    derivation.appendSourceImage(*header_.study, own, 0);
  }

  Path path_;
  ByteSink& file_;
  OutputHeader header_;
  Grid frameGrid_;  ///< A one-slice grid of a frame's size.
  std::vector<Plane> planes_;
  std::uint32_t area_ = 0;
  int slices_ = 0;
  int nextPlane_ = 0;
  std::map<Level, Frames> segments_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeSegmentationWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<SegmentationWriter>(path, files);
}

}  // namespace vxs::dicom
