#include "volume/io/dicom/structure_set.hpp"

#include <dcmtk/dcmdata/dcuid.h>
#include <fmt/format.h>

#include <utility>

#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/image.hpp"
#include "volume/io/dicom/parsing.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/structure_raster.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs::dicom {
namespace {

struct Structure {
  LabelStyle style;
  std::string frameOfReference;
  std::vector<Contour> contours;
};

/// Structures on one grid that share no voxel.
struct StructureLayer {
  Grid grid;
  std::map<Level, std::map<int, Runs>> members;
  std::map<int, Runs> taken;
  FileLabelStyles styles;

  bool accepts(const StructureRaster& raster) const {
    return grid == raster.grid && std::ranges::none_of(raster.slices, [&](const auto& slice) {
             return taken.contains(slice.first) && overlap(slice.second, taken.at(slice.first));
           });
  }

  void add(Level code, const LabelStyle& style, std::map<int, Runs> slices) {
    for (const auto& [z, runs] : slices) {
      Runs merged;
      std::ranges::merge(taken[z], runs, std::back_inserter(merged), {}, &Run::first, &Run::first);
      taken[z] = std::move(merged);
    }
    members[code] = std::move(slices);
    styles[code] = style;
  }
};

class StructureReader final : public VolumeReader {
 public:
  StructureReader(VolumeHeader header, StructureLayer layer, std::vector<std::string> notices)
      : VolumeReader(std::move(header)),
        members_(std::move(layer.members)),
        notices_(std::move(notices)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    const std::span codes = spanOf<Level>(out);
    std::ranges::fill(codes, 0);
    const std::size_t area = codes.size() / slices.count;
    for (const auto& [code, own] : members_) {
      for (auto slice = own.lower_bound(slices.first); slice != own.lower_bound(slices.end());
           ++slice) {
        for (const Run& run : slice->second)
          std::fill_n(&codes[area * (slice->first - slices.first) + run.first], run.count, code);
      }
    }
  }

  std::vector<std::string> noticesAfterReading() const override { return notices_; }

 private:
  std::map<Level, std::map<int, Runs>> members_;
  std::vector<std::string> notices_;
};

/// Returns how many of the contours are points or open lines, which enclose nothing.
std::size_t readContours(DcmItem& roi, Structure& structure) {
  if (const auto rgb = numbers(roi, DCM_ROIDisplayColor, 3); !rgb.empty())
    structure.style.colour = colourFromUnitRgb(rgb[0] / 255, rgb[1] / 255, rgb[2] / 255);
  std::size_t open = 0;
  for (DcmItem* item : itemsOf(roi, DCM_ContourSequence)) {
    const std::string kind = text(*item, DCM_ContourGeometricType);
    if (!kind.empty() && !kind.starts_with("CLOSED")) {
      ++open;
      continue;
    }
    const std::vector<double> data = allNumbers(*item, DCM_ContourData);
    if (data.size() % 3 != 0 ||
        std::ranges::any_of(data, [](double mm) { return std::abs(mm) > limits::kMillimetres; }) ||
        (data.empty() && integer(*item, DCM_NumberOfContourPoints, 0) > 0))
      throw Error(fmt::format("a contour of '{}' is not a list of points", structure.style.name));
    Contour contour;
    for (std::size_t i = 0; i < data.size(); i += 3)
      contour.emplace_back(data[i], data[i + 1], data[i + 2]);
    if (contour.size() >= 3) structure.contours.push_back(std::move(contour));
  }
  return open;
}

std::map<int, Structure> readStructures(DcmItem& data, std::vector<std::string>& notices) {
  std::map<int, Structure> structures;
  for (DcmItem* item : itemsOf(data, DCM_StructureSetROISequence)) {
    const int own = integer(*item, DCM_ROINumber, 0);
    if (structures.contains(own))
      throw Error(fmt::format("two of its structures have the number {}", own));
    Structure& structure = structures[own];
    structure.style.name = freeText(*item, DCM_ROIName);
    const std::int64_t number = labelNumberIn(text(*item, DCM_ROIDescription)).value_or(own);
    if (number >= 1 && number <= UINT32_MAX)
      structure.style.number = static_cast<LabelNumber>(number);
    structure.frameOfReference = text(*item, DCM_ReferencedFrameOfReferenceUID);
  }
  std::size_t open = 0;
  for (DcmItem* item : itemsOf(data, DCM_ROIContourSequence))
    open += readContours(*item, structures[integer(*item, DCM_ReferencedROINumber, 0)]);
  for (DcmItem* item : itemsOf(data, DCM_RTROIObservationsSequence)) {
    if (const auto found = structures.find(integer(*item, DCM_ReferencedROINumber, 0));
        found != structures.end())
      found->second.style.coding = readObservation(*item);
  }
  if (open > 0)
    notices.push_back(
        fmt::format("{} contours are points or open lines, and were left out.", open));
  if (structures.empty() || structures.size() > kMaxLevel)
    throw Error("it must hold 1 to 65,535 structures");
  // A label's number starts at 1, so a structure numbered 0 comes after all others.
  LabelNumber last = 0;
  for (const auto& [own, structure] : structures)
    last = std::max(last, structure.style.number.value_or(0));
  for (auto& [own, structure] : structures) {
    if (!structure.style.number) structure.style.number = last = last % UINT32_MAX + 1;
  }
  return structures;
}

RasterTarget targetIn(const Scan& scan, DcmItem& data) {
  const Origin origin = scan.dicom ? *scan.dicom : Origin();
  // An export of ours after a change of geometry lies in a new frame of reference.
  const bool isOurs = isMadeBy(data, "voxelsmith");
  const bool usesFile =
      scan.gridInFile && scan.gridInFile->oriented &&
      (!isOurs || (scan.dicom && text(data, DCM_FrameOfReferenceUID) == origin.frameOfReference));
  const Grid& own = usesFile ? scan.gridInFile.value() : scan.grid;
  RasterTarget target{scan.roi ? scan.roi->wholeGridFrom(own) : own, {}, isOurs};
  for (const ImageReference& image : origin.images) {
    if (usesFile || !scan.gridInFile) target.sourceSlices.push_back(image.position);
  }
  for (DcmItem* frame : itemsOf(data, DCM_ReferencedFrameOfReferenceSequence)) {
    for (DcmItem* study : itemsOf(*frame, DCM_RTReferencedStudySequence)) {
      for (DcmItem* series : itemsOf(*study, DCM_RTReferencedSeriesSequence))
        target.isDrawnOn = target.isDrawnOn ||
                           (scan.dicom && text(*series, DCM_SeriesInstanceUID) == origin.seriesUid);
    }
  }
  if (!target.grid.oriented && !isOurs)
    throw Error("the scan's position in the patient is unknown, so its contours cannot be placed");
  return target;
}

std::vector<StructureLayer> layersOf(const std::map<int, Structure>& structures,
                                     const RasterTarget& target,
                                     const std::string& frameOfReference,
                                     std::vector<std::string>& notices) {
  std::vector<StructureLayer> layers;
  std::size_t contours = 0;
  std::size_t outside = 0;
  for (Level code = 1; const auto& [number, structure] : structures) {
    StructureRaster raster = rasterise(structure.contours, target);
    contours += structure.contours.size();
    outside += raster.contoursOutside;
    if (raster.isExtended)
      notices.emplace_back(
          "Some contours were drawn on other slices; each slice took the nearest of them.");
    if (!frameOfReference.empty() && !structure.frameOfReference.empty() &&
        structure.frameOfReference != frameOfReference) {
      if (!raster.liesOnSlices)
        throw Error(
            "it was made in another frame of reference than the scan's, and does not lie on its "
            "slices");
      notices.emplace_back(
          "The labels name another frame of reference, but lie on the scan's slices.");
    }
    auto home = std::ranges::find_if(
        layers, [&](const StructureLayer& layer) { return layer.accepts(raster); });
    if (home == layers.end()) home = layers.insert(home, {raster.grid, {}, {}, {}});
    home->add(code++, structure.style, std::move(raster.slices));
  }
  if (contours > 0 &&
      std::ranges::all_of(layers, [](const StructureLayer& layer) { return layer.taken.empty(); }))
    throw Error("none of its contours encloses a voxel of the scan; was it made for another?");
  if (outside > 0)
    notices.push_back(
        fmt::format("{} of the {} contours lie beyond the scan's slices, and were left out.",
                    outside, contours));
  return layers;
}

}  // namespace

VolumeReaders openStructureSet(const Path& path, const Scan& scan) {
  if (!hasSignature(InputFile(path).head(kSignatureBytes))) return {};
  DcmFileFormat file;
  if (const OFCondition status = parseFile(path, file, DCM_PixelData); status.bad())
    throw FileError(path, parseErrorMessage(status));
  DcmDataset& data = *file.getDataset();
  if (text(data, DCM_SOPClassUID) != UID_RTStructureSetStorage) return {};

  std::vector<std::string> notices;
  std::vector<StructureLayer> layers;
  try {
    // A file that was cut off between two attributes parses without an error.
    if (!data.tagExists(DCM_ROIContourSequence)) throw Error("it is truncated, or has no contours");
    layers = layersOf(readStructures(data, notices), targetIn(scan, data),
                      scan.dicom ? scan.dicom->frameOfReference : "", notices);
  } catch (const Error& error) {
    throw FileError(path, fmt::format("cannot read this RT structure set: {}", error.what()));
  }
  VolumeReaders volumes;
  for (StructureLayer& layer : layers) {
    VolumeHeader header;
    header.files = {path};
    header.patient = patientOf(data);
    header.grid = layer.grid;
    for (int z = 0; z < layer.grid.size.z; ++z)
      header.slicePositions.push_back(layer.grid.position({0, 0, z}));
    header.labelStyles = layer.styles;
    volumes.push_back(std::make_shared<StructureReader>(std::move(header), std::move(layer),
                                                        std::exchange(notices, {})));
  }
  return volumes;
}

}  // namespace vxs::dicom
