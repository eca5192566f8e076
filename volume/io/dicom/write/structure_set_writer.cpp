#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <fmt/format.h>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/write/label_frames.hpp"
#include "volume/io/dicom/write/writers.hpp"

namespace vxs::dicom {
namespace {

class StructureSetWriter final : public VolumeWriter {
 public:
  explicit StructureSetWriter(ByteSink& file) : file_(file) {}

  LayerOrder layerOrder() const override { return LayerOrder::ByVolume; }
  bool takesStoredLabels() const override { return true; }
  void begin(const OutputHeader& header) override { frames_.emplace(header); }
  void write(std::span<const std::byte> samples) override { frames_.value().add(samples); }

  std::optional<std::string> finish() override {
    LabelFrames::Segments& segments = frames_.value().segments();
    if (segments.empty()) segments[1];
    setUpDcmtk();
    DcmFileFormat file;
    const Item data(*file.getDataset());
    describeSet(data);
    const LabelStyles& styles = frames().header().labelStyles;
    const bool keepsNumbers = std::ranges::all_of(segments, [&](const auto& segment) {
      return numberOf(segment.first, styles) <= INT32_MAX;
    });
    for (LabelNumber count = 1; const auto& [label, planes] : segments)
      addStructure(data, label, keepsNumbers ? numberOf(label, styles) : count++, planes);
    // An explicit VR would limit a contour to 64 KiB.
    file_.writeText(
        serialised(file, EGL_withoutGL, "cannot build a DICOM file", EXS_LittleEndianImplicit));

    std::string notice = frames().notice();
    if (study().images.empty())
      notice =
          "it refers to no DICOM images, which planning systems need; write the scan as DICOM in "
          "the same command.";
    return notice.empty() ? std::nullopt : std::optional(notice);
  }

 private:
  const LabelFrames& frames() const { return frames_.value(); }
  const Study& study() const { return *frames().header().study; }

  void describeSet(const Item& data) const {
    frames().addSeriesTo(data, "RTSTRUCT");
    DcmItem& all = data.dcmtk();
    data.set(DCM_SOPClassUID, UID_RTStructureSetStorage);
    data.set(DCM_OperatorsName, "");
    data.set(DCM_StructureSetLabel, "Voxelsmith");
    data.set(DCM_StructureSetDate, text(all, DCM_ContentDate));
    data.set(DCM_StructureSetTime, text(all, DCM_ContentTime));
    data.set(DCM_StructureSetDescription, text(all, DCM_DerivationDescription));
    for (const DcmTagKey& ofImages :
         {DCM_ContentDate, DCM_ContentTime, DCM_DerivationDescription, DCM_LossyImageCompression})
      all.findAndDeleteElement(ofImages);

    const Item frame = data.append(DCM_ReferencedFrameOfReferenceSequence);
    frame.set(DCM_FrameOfReferenceUID, study().frameOfReference);
    if (study().images.empty()) return;
    const Item own = frame.appendInstance(
        DCM_RTReferencedStudySequence, {UID_RETIRED_DetachedStudyManagementSOPClass, study().uid});
    const Item series = own.append(DCM_RTReferencedSeriesSequence);
    series.set(DCM_SeriesInstanceUID, study().seriesUid);
    for (const ImageReference& image : study().images) referTo(image, series);
  }

  static void referTo(const ImageReference& image, const Item& holder) {
    const Item reference = holder.appendInstance(DCM_ContourImageSequence, image);
    if (image.frameNumber > 0) reference.set(DCM_ReferencedFrameNumber, image.frameNumber);
  }

  void addStructure(const Item& data, Level label, LabelNumber number,
                    const std::map<int, Runs>& planes) const {
    const OutputHeader& header = frames().header();
    const Item roi = data.append(DCM_StructureSetROISequence);
    declareUtf8(roi);
    roi.set(DCM_ROINumber, number);
    roi.set(DCM_ReferencedFrameOfReferenceUID, study().frameOfReference);
    roi.set(DCM_ROIName, nameOf(label, header.labelStyles));
    roi.set(DCM_ROIGenerationAlgorithm, header.labelsEdited ? "SEMIAUTOMATIC" : "");
    if (const LabelNumber own = numberOf(label, header.labelStyles); own != number)
      roi.set(DCM_ROIDescription, fmt::format("{}{}", kLabelNumberPrefix, own));

    const Item observation = data.append(DCM_RTROIObservationsSequence);
    declareUtf8(observation);
    observation.set(DCM_ObservationNumber, number);
    observation.set(DCM_ReferencedROINumber, number);
    writeObservation(frames().codingOf(label), observation);

    const Item contours = data.append(DCM_ROIContourSequence);
    contours.set(DCM_ReferencedROINumber, number);
    contours.set(DCM_ROIDisplayColor,
                 fmt::format("{}", fmt::join(colourOf(label, header.labelStyles), "\\")));
    for (const auto& [plane, runs] : planes) {
      const Grid grid = frames().gridOf(plane);
      for (const Polygon& polygon : traceOutlines(runs, grid.size.x))
        addContour(contours.append(DCM_ContourSequence), polygon, grid);
    }
  }

  void addContour(const Item& contour, const Polygon& polygon, const Grid& plane) const {
    if (!study().images.empty()) referTo(study().imageNearest(plane, 0), contour);
    contour.set(DCM_ContourGeometricType, "CLOSED_PLANAR");
    contour.set(DCM_NumberOfContourPoints, std::ssize(polygon));
    std::string points;
    for (const glm::dvec2& corner : polygon) {
      const glm::dvec3 mm = plane.position({corner, 0}) + 0.0;  // adding 0.0 turns -0 into 0
      fmt::format_to(std::back_inserter(points), "{}{:.10g}\\{:.10g}\\{:.10g}",
                     points.empty() ? "" : "\\", mm.x, mm.y, mm.z);
    }
    contour.set(DCM_ContourData, points);
  }

  ByteSink& file_;
  std::optional<LabelFrames> frames_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeStructureSetWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<StructureSetWriter>(files.create(path));
}

}  // namespace vxs::dicom
