#include "volume/pipeline/volume_export.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "volume/algorithms/threshold.hpp"
#include "volume/core/text.hpp"
#include "volume/core/vectorised.hpp"
#include "volume/io/dicom/write/writers.hpp"
#include "volume/io/metaimage/metaimage.hpp"
#include "volume/io/nifti/nifti.hpp"
#include "volume/io/nrrd/nrrd.hpp"
#include "volume/io/raw/raw.hpp"
#include "volume/io/tiff/tiff.hpp"
#include "volume/io/zarr/zarr.hpp"

namespace vxs {
namespace {

/// The batch size per core: enough to keep the cores compressing, and small enough for the cache.
constexpr std::int64_t kVoxelsPerCore = 1 << 19;
constexpr std::size_t kGrain = 1 << 16;

constexpr const char* kPaddingAdvice =
    ", including the padding.\nThe steps 'threshold' and 'mask outside=0' give missing voxels a "
    "value.";

/// Tabulates the file's sample for each grey level. Clamping affects only levels that do not occur.
template <typename Sample>
std::vector<Sample> sampleTable(const ValueScale& scale, const ValueRange& limits) {
  std::vector<Sample> table(kMaxLevel + 1);
  for (int level = 0; level <= kMaxLevel; ++level) {
    const double value = std::clamp(scale.value(level), limits.low, limits.high);
    table[level] = static_cast<Sample>(std::is_integral_v<Sample> ? std::round(value) : value);
  }
  return table;
}

/// Converts grey levels to samples by adding an offset. Unlike a table look-up, this vectorises.
template <typename Sample>
VXS_VECTORISED void shiftLevels(std::span<const Level> levels, int offset,
                                Sample* __restrict samples) {
  for (std::size_t i = 0; i < levels.size(); ++i)
    samples[i] = static_cast<Sample>(levels[i] + offset);
}

/// Returns a sink that converts grey levels to samples by `scale`, and passes them to `writer`.
template <typename Sample>
SliceSink sampleWriter(const ValueScale& scale, SampleType type, VolumeWriter& writer) {
  const bool shifts = scale.step == 1 && isWhole(scale.offset) && std::abs(scale.offset) < 1e9;
  return [=, &writer, table = sampleTable<Sample>(scale, limitsOf(type)),
          samples = std::vector<Sample>()](std::span<const Level> levels) mutable {
    samples.resize(levels.size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, levels.size(), kGrain), [&](const auto& part) {
          const auto own = levels.subspan(part.begin(), part.size());
          if (shifts)
            return shiftLevels(own, static_cast<int>(scale.offset), &samples[part.begin()]);
          std::ranges::transform(own, &samples[part.begin()],
                                 [lookUp = table.data()](Level level) { return lookUp[level]; });
        });
    writer.write(std::as_bytes(std::span(samples)));
  };
}

/// The type in which intensities are exported: integers while the values are whole, in the
/// source's type if that fits, and otherwise `float32`.
SampleType naturalType(const State& state, SampleType sourceType) {
  using enum SampleType;
  if (state.scale.givesWholeValues()) {
    for (const SampleType type : {sourceType, Int16, Uint16, Int32, Uint32}) {
      if (isInteger(type) && holds(type, state.bounds)) return type;
    }
  }
  return holds(Float32, state.bounds) ? Float32 : Float64;
}

// An anonymous export takes no free text from the source, nor from an imported label file.

std::string unitToExport(const std::string& unit, const Provenance& provenance) {
  if (!provenance.study.anonymous) return unit;
  // Filters append parts such as `/mm` to a unit, so each part is checked against the known units.
  constexpr std::string_view kKnown = "HU,Bq,CNTS,GML,g,ml,mm,mm2,vox,vox2,1,s,ms,Hz";
  return std::ranges::all_of(split(unit, "/"),
                             [&](std::string_view part) { return isAmong(part, kKnown); })
             ? unit
             : "";
}

ScanInfo infoToExport(const State& state, const Provenance& provenance) {
  ScanInfo info = state.info();
  if (!provenance.study.anonymous) return info;
  if (!isAmong(info.modality, "CT,MR,PT")) info.modality.clear();
  info.unit = unitToExport(info.unit, provenance);
  info.description.clear();
  return info;
}

LabelStyles stylesToExport(const State& state, const Provenance& provenance) {
  LabelStyles styles = state.labelStyles;
  if (!provenance.study.anonymous) return styles;
  for (const auto& [label, imported] : state.source->labels.styles) {
    if (styles[label].name == imported.name) styles[label].name.clear();
    styles[label].coding = {};
  }
  return styles;
}

}  // namespace

State stateToExport(State state, const Provenance& provenance) {
  state.labelStyles = stylesToExport(state, provenance);
  state.unit = unitToExport(state.unit, provenance);
  for (Measure& measure : state.measures) measure.unit = unitToExport(measure.unit, provenance);
  return state;
}

std::vector<OutputFormat> outputFormats(Role role) {
  std::vector<OutputFormat> formats{
      {"NIfTI, compressed", ".nii.gz", makeNiftiWriter},
      {"NIfTI", ".nii", makeNiftiWriter},
      {"NRRD", ".nrrd", makeNrrdWriter},
      {"NRRD, detached header", ".nhdr", makeNrrdWriter},
      {"MetaImage", ".mha", makeMetaImageWriter},
      {"MetaImage, detached header", ".mhd", makeMetaImageWriter},
      {"TIFF", ".tif", makeTiffWriter},
      {"TIFF, long ending", ".tiff", makeTiffWriter},
      {"OME-Zarr", zarr::kSuffix, zarr::makeWriter},
      {"Raw", ".raw", makeRawWriter},
      {"DICOM series, in a folder", "/", dicom::makeSeriesWriter},
  };
  if (role == Role::Labels) formats.push_back({"DICOM SEG", ".dcm", dicom::makeSegmentationWriter});
  return formats;
}

std::optional<OutputFormat> findOutputFormat(const Path& path, Role role) {
  for (const OutputFormat& format : outputFormats(role)) {
    if (lowerCase(zarr::withoutSlash(path).string()).ends_with(format.suffix)) return format;
  }
  return std::nullopt;
}

OutputFormat outputFormatOf(const Path& path, Role role) {
  if (const auto format = findOutputFormat(path, role)) return *format;
  if (hasSuffix(path, ".dcm")) {
    throw UsageError(
        fmt::format("{}: .dcm is for labels; for a DICOM series, name a folder that ends in /",
                    displayName(path)));
  }
  std::vector<std::string_view> suffixes;
  for (const OutputFormat& format : outputFormats(role)) suffixes.push_back(format.suffix);
  throw UsageError(fmt::format(
      "{}: unknown output format; the name must end in one of {} (a folder, for a DICOM series)",
      displayName(path), fmt::join(suffixes, ", ")));
}

VolumeExport::VolumeExport(const Path& path, Role role, OutputFiles& files)
    : path_(path), role_(role), writer_(outputFormatOf(path, role).makeWriter(path, files)) {}

std::vector<std::string> VolumeExport::write(Engine& engine, const State& state,
                                             Provenance& provenance, std::optional<SampleType> type,
                                             Progress& progress) {
  begin(state, provenance, type);
  const Voxels& voxels = role_ == Role::Labels ? *state.labels : *state.intensities;
  checkValues(engine, voxels, wholeBox(voxels.size()), progress);
  progress.restart(voxels.size().z);
  engine.download(voxels, [&](Slices slab, std::span<const Level> levels) {
    append(levels);
    progress.advance(slab.count);
  });
  return finish();
}

void VolumeExport::begin(const State& state, Provenance& provenance,
                         std::optional<SampleType> type) {
  const bool labels = role_ == Role::Labels;
  if (labels && !state.labels)
    throw FileError(path_, "there are no labels to write; add a step such as threshold");
  checkDestination();
  fixedType_ = type;
  scale_ = labels ? ValueScale{} : state.scale;
  area_ = voxelCount({state.grid.size.x, state.grid.size.y, 1});
  if (!labels && provenance.study.anonymous && provenance.study.hasBurntInText())
    notices_.emplace_back(
        "The source says that text is burnt into its pixels. Anonymizing does not remove it.");
  if (type && isInteger(*type) && !scale_.givesWholeValues()) {
    notices_.push_back(
        fmt::format("{}: the values were rounded to whole numbers.", displayName(path_)));
  }

  OutputHeader header{.grid = state.grid,
                      .type = type.value_or(labels ? SampleType::Uint16
                                                   : naturalType(state, state.source->sourceType)),
                      .role = role_,
                      .info = labels ? ScanInfo{} : infoToExport(state, provenance),
                      .labelStyles = stylesToExport(state, provenance),
                      .labelsEdited = state.labelsEdited,
                      .steps = fmt::format("{}", fmt::join(provenance.steps, "; ")),
                      .study = &provenance.study};
  hasPadding_ = state.padding && !labels;
  if (hasPadding_) header.padding = scale_.values(state.padding->levels);
  writer_->chooseStorage(header, scale_, state.bounds, type.has_value());
  writer_->begin(header);
  withSampleType(header.type, [&]<typename Sample>(Sample) {
    writeSamples_ = sampleWriter<Sample>(
        {scale_.step / header.rescale.step, header.rescale.level(scale_.offset)}, header.type,
        *writer_);
  });
}

void VolumeExport::checkValues(Engine& engine, const Voxels& voxels, const Box& box,
                               Progress& progress) {
  if (!fixedType_) return;
  const LevelRange levels = levelRange({engine, progress}, {voxels, nullptr, {}}, box);
  seen_ = {std::min(seen_.low, levels.low), std::max(seen_.high, levels.high)};
  if (const ValueRange values{scale_.value(seen_.low), scale_.value(seen_.high)};
      !holds(*fixedType_, values)) {
    throw FileError(path_, fmt::format("{} cannot hold the values, which run from {:g} to {:g}{}",
                                       nameOf(*fixedType_), values.low, values.high,
                                       hasPadding_ ? kPaddingAdvice : ""));
  }
}

void VolumeExport::append(std::span<const Level> slices) {
  const std::int64_t wanted = kVoxelsPerCore * tbb::this_task_arena::max_concurrency();
  const std::size_t most = std::max<std::int64_t>(wanted / area_, 1) * area_;
  for (std::size_t first = 0; first < slices.size(); first += most)
    writeSamples_(slices.subspan(first, std::min(most, slices.size() - first)));
}

std::vector<std::string> VolumeExport::finish() {
  writeSamples_ = {};
  if (const auto notice = writer_->finish())
    notices_.push_back(fmt::format("{}: {}", displayName(path_), *notice));
  return notices_;
}

std::size_t VolumeExport::bufferBytes(Int3 size) const { return writer_->bufferBytes(size, role_); }

}  // namespace vxs
