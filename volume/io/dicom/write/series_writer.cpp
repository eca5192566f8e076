#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <glm/matrix.hpp>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/write/modules.hpp"
#include "volume/io/dicom/write/writers.hpp"

namespace vxs::dicom {
namespace {

std::string sliceName(std::int64_t number) { return fmt::format("slice-{:05}.dcm", number); }

bool isSliceName(const Path& path) {
  const std::string name = path.filename();
  const auto words = split(name, "-.");
  return words.size() == 3 && name == sliceName(parseInteger(words[1]).value_or(0));
}

/// The 16-bit type that holds `stored`, the signed one if both do.
std::optional<SampleType> typeHolding(const ValueRange& stored) {
  for (const SampleType type : {SampleType::Int16, SampleType::Uint16}) {
    if (holds(type, stored)) return type;
  }
  return std::nullopt;
}

class SeriesWriter final : public VolumeWriter {
 public:
  SeriesWriter(const Path& path, OutputFiles& files)
      : folder_(files.createFolder(path, isSliceName)) {}

  bool holdsFloats() const override { return false; }

  void chooseStorage(OutputHeader& header, const ValueScale& scale, const ValueRange& bounds,
                     bool isFixed) override {
    if (isInteger(header.type) && bytesOf(header.type) == 2) return;
    if (isFixed) {
      throw FileError(folder_.name(), fmt::format("a DICOM series holds int16 or uint16, not {}",
                                                  nameOf(header.type)));
    }
    const auto tryRescale = [&](const ValueScale& rescale) {
      const auto type = typeHolding({rescale.level(bounds.low), rescale.level(bounds.high)});
      if (type) std::tie(header.type, header.rescale) = std::tie(*type, rescale);
      return type.has_value();
    };
    if (scale.givesWholeValues() && tryRescale({})) return;
    const double levelOfZero = scale.level(0);
    if (std::abs(levelOfZero - std::round(levelOfZero)) < 1e-6 && tryRescale({scale.step, 0}))
      return;
    if (imageKindOf(header) != ImageKind::Pet) {
      std::tie(header.type, header.rescale) = std::tuple(SampleType::Uint16, scale);
      return;
    }
    const double step = std::max(-bounds.low, bounds.high) / (bounds.low < 0 ? 32767 : kMaxLevel);
    tryRescale({step, 0});
    notice_ =
        fmt::format("PET has no intercept, so the values were rounded to steps of {:.4g}.", step);
  }

  void begin(const OutputHeader& header) override {
    setUpDcmtk();
    header_ = header;
    kind_ = imageKindOf(header);
    const Item data(shared_);
    const bool isKnown = kind_ != ImageKind::Other || header.info.modality == "PT";
    seriesUid_ = addSeries(data, header, isKnown ? header.info.modality : "OT");
    addAcquisition(data, header, kind_);
    data.setOrientation(header.grid);
    data.setMeasures(header.grid);
    data.setPixelFormat(header.grid, 16, header.type == SampleType::Int16);
    addValues(data);
    if (header.padding) addPadding(*header.padding);
    data.set(DCM_ImageComments, joinedNotes(header));
    if (kind_ == ImageKind::Pet) data.set(DCM_NumberOfSlices, header.grid.size.z);
    if (kind_ == ImageKind::Mr || kind_ == ImageKind::Other)
      data.setDecimals(DCM_SpacingBetweenSlices, {header.grid.spacing.z});
  }

  void write(std::span<const std::byte> samples) override {
    const std::size_t bytes = voxelCount({header_.grid.size.x, header_.grid.size.y, 1}) * 2;
    // DCMTK modifies a data set even when copying it, so the headers are built on one thread.
    std::vector<DcmFileFormat> files(samples.size() / bytes);
    const std::int64_t first = std::ssize(written_);
    for (DcmFileFormat& file : files) addSlice(*file.getDataset() = shared_);
    tbb::parallel_for(std::size_t{0}, files.size(), [&](std::size_t i) {
      folder_.add(sliceName(first + static_cast<std::int64_t>(i) + 1), [&](ByteSink& out) {
        writeUpToPixels(files[i], static_cast<std::uint32_t>(bytes), out);
        out.write(samples.subspan(bytes * i, bytes));
      });
    });
  }

  std::optional<std::string> finish() override {
    if (Study& study = *header_.study; !study.refersToSource && header_.role == Role::Intensities)
      std::tie(study.seriesUid, study.images, study.imageGrid) =
          std::tie(seriesUid_, written_, header_.grid);
    return notice_;
  }

 private:
  void addValues(const Item& data) const {
    const ScanInfo& info = header_.info;
    if (kind_ != ImageKind::Mr || header_.rescale != ValueScale{}) {
      data.setDecimals(DCM_RescaleSlope, {header_.rescale.step});
      data.setDecimals(DCM_RescaleIntercept, {header_.rescale.offset});
      if (kind_ != ImageKind::Pet) data.set(DCM_RescaleType, info.unit == "HU" ? "HU" : "US");
    }
    if (info.window && info.window->width() >= 1) {
      data.setDecimals(DCM_WindowCenter, {info.window->middle()});
      data.setDecimals(DCM_WindowWidth, {info.window->width()});
    }
  }

  void addPadding(const ValueRange& padding) {
    const auto set = [&](const DcmTagKey& key, double value) {
      const DcmTag tag(key, header_.type == SampleType::Int16 ? EVR_SS : EVR_US);
      const std::string stored = std::to_string(std::lround(header_.rescale.level(value)));
      if (shared_.putAndInsertString(tag, stored.c_str()).bad())
        throw FileError(folder_.name(), "the padding value cannot be written");
    };
    set(DCM_PixelPaddingValue, padding.low);
    if (padding.width() > 0) set(DCM_PixelPaddingRangeLimit, padding.high);
  }

  void addSlice(DcmItem& dataSet) {
    const Item data(dataSet);
    const Grid& grid = header_.grid;
    const auto z = static_cast<int>(written_.size());
    written_.push_back({text(dataSet, DCM_SOPClassUID), newUid(), 0, grid.position({0, 0, z})});
    data.set(DCM_SOPInstanceUID, written_.back().instanceUid);
    data.set(DCM_InstanceNumber, z + 1);
    data.setPosition(grid, z);
    if (!header_.sliceRescales.empty()) {
      data.setDecimals(DCM_RescaleSlope, {header_.sliceRescales.at(z).step});
      data.setDecimals(DCM_RescaleIntercept, {header_.sliceRescales.at(z).offset});
    }
    if (kind_ == ImageKind::Pet)  // ImageIndex counts along the slices' normal
      data.set(DCM_ImageIndex, glm::determinant(grid.direction) > 0 ? z + 1 : grid.size.z - z);
    if (kind_ == ImageKind::Pet) addPetTimes(data, header_, z);
    if (const Study& study = *header_.study; study.refersToSource)
      data.appendSourceImage(study, grid, z);
  }

  const StagedFolder& folder_;
  OutputHeader header_;
  ImageKind kind_ = ImageKind::Other;
  std::string seriesUid_;
  DcmDataset shared_;  ///< The attributes that all slices have in common.
  std::vector<ImageReference> written_;
  std::optional<std::string> notice_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeSeriesWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<SeriesWriter>(path, files);
}

}  // namespace vxs::dicom
