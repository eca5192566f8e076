// Writes DICOM SEG without DCMTK's dcmseg, which can corrupt frames not a multiple of 8 pixels.

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmiod/cielabutil.h>
#include <fmt/core.h>

#include <glm/common.hpp>
#include <set>
#include <utility>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/write/label_frames.hpp"
#include "volume/io/dicom/write/writers.hpp"

namespace vxs::dicom {
namespace {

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

  void begin(const OutputHeader& header) override { frames_.emplace(header); }
  void write(std::span<const std::byte> samples) override { frames_.value().add(samples); }

  std::optional<std::string> finish() override {
    LabelFrames::Segments& segments = frames_.value().segments();
    const std::int64_t area = voxelCount(frames().gridOf(0).size);
    // Empty frames are left out, unless there is one segment: with all its frames, programs that
    // know nothing of segments still see the whole grid.
    if (segments.empty()) segments[1];
    for (int z = 0; z < frames().count() && segments.size() == 1; ++z) segments.begin()->second[z];
    std::int64_t frameCount = 0;
    for (const auto& [label, own] : segments) frameCount += std::ssize(own);
    const std::uint64_t bytes = BitWriter::paddedBytes(frameCount * area);
    if (bytes > kMaxPixelBytes) {
      throw FileError(
          path_,
          fmt::format(
              "{} labels take {} as DICOM SEG, which holds at most {}; choose another format",
              segments.size(), formatBytes(bytes), formatBytes(kMaxPixelBytes)));
    }

    setUpDcmtk();
    DcmFileFormat file;
    describe(Item(*file.getDataset()), segments, frameCount);
    writeUpToPixels(file, static_cast<std::uint32_t>(bytes), file_);
    BitWriter bits(file_, area);
    for (const auto& [label, own] : segments) {
      for (const auto& [z, runs] : own) bits.write(runs);
    }
    bits.finish();
    std::string notice;
    if (numberOf(segments.rbegin()->first, header().labelStyles) != segments.size())
      notice =
          "segments must be numbered 1, 2, 3, so other programs will show other numbers than the "
          "labels'. ";
    notice += frames().notice();
    return notice.empty() ? std::nullopt : std::optional(std::string(trim(notice)));
  }

 private:
  const LabelFrames& frames() const { return frames_.value(); }
  const OutputHeader& header() const { return frames().header(); }

  void describe(const Item& data, const LabelFrames::Segments& segments,
                std::int64_t frameCount) const {
    frames().addSeriesTo(data, "SEG");
    data.set(DCM_SOPClassUID, UID_SegmentationStorage);

    data.set(DCM_DeviceSerialNumber, "0");

    data.set(DCM_ImageType, R"(DERIVED\PRIMARY)");
    data.set(DCM_ContentLabel, "SEGMENTATION");
    data.set(DCM_ContentDescription, "");
    data.set(DCM_ContentCreatorName, "");
    data.set(DCM_SegmentationType, "BINARY");
    data.set(DCM_SegmentsOverlap, header().layers.size() > 1 ? "YES" : "NO");
    data.set(DCM_NumberOfFrames, frameCount);
    data.setPixelFormat(frames().gridOf(0), 1, false);
    addDimensions(data);
    addReferencedSeries(data);

    const Item shared = data.append(DCM_SharedFunctionalGroupsSequence);
    shared.append(DCM_PlaneOrientationSequence).setOrientation(header().grid);
    const Item measures = shared.append(DCM_PixelMeasuresSequence);
    measures.setMeasures(header().grid);
    measures.setDecimals(DCM_SpacingBetweenSlices, {header().grid.spacing.z});

    std::map<int, int> positionIndex;  // DICOM numbers the planes in use from 1, with no gaps
    for (const auto& [label, own] : segments) {
      for (const auto& [z, runs] : own) positionIndex[z];
    }
    for (int next = 1; auto& [z, index] : positionIndex) index = next++;
    for (int number = 1; const auto& [label, own] : segments) {
      describeSegment(data.append(DCM_SegmentSequence), number, label);
      for (const auto& [z, runs] : own)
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
    const Study& study = *header().study;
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
    declareUtf8(segment);
    segment.set(DCM_SegmentLabel, nameOf(label, header().labelStyles));
    writeCoding(frames().codingOf(label), header().labelsEdited, segment);
    if (const LabelNumber own = numberOf(label, header().labelStyles);
        std::cmp_not_equal(own, number))
      segment.set(DCM_SegmentDescription, fmt::format("{}{}", kLabelNumberPrefix, own));

    const auto [red, green, blue] = colourOf(label, header().labelStyles);
    glm::dvec3 lab;
    IODCIELabUtil::rgb2DicomLab(lab.x, lab.y, lab.z, red / 255.0, green / 255.0, blue / 255.0);
    lab = glm::clamp(glm::round(lab), 0.0, 65535.0);
    segment.set(DCM_RecommendedDisplayCIELabValue, fmt::format("{}\\{}\\{}", lab.x, lab.y, lab.z));
  }

  void describeFrame(const Item& frame, int segment, int z, int positionIndex) const {
    frame.append(DCM_FrameContentSequence)
        .set(DCM_DimensionIndexValues, fmt::format("{}\\{}", segment, positionIndex));
    const Grid own = frames().gridOf(z);
    frame.append(DCM_PlanePositionSequence).setPosition(own, 0);
    frame.append(DCM_SegmentIdentificationSequence).set(DCM_ReferencedSegmentNumber, segment);
    if (header().study->images.empty()) return;
    const Item derivation = frame.append(DCM_DerivationImageSequence);
    derivation.appendCode(DCM_DerivationCodeSequence, "DCM", "113076", "Segmentation");
    derivation.appendSourceImage(*header().study, own, 0);
  }

  Path path_;
  ByteSink& file_;
  std::optional<LabelFrames> frames_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeSegmentationWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<SegmentationWriter>(path, files);
}

}  // namespace vxs::dicom
