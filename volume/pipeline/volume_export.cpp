#include "volume/pipeline/volume_export.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "volume/algorithms/threshold.hpp"
#include "volume/core/text.hpp"
#include "volume/pipeline/sample_conversion.hpp"

namespace vxs {
namespace {

/// The batch size per core: enough to keep the cores compressing, and small enough for the cache.
constexpr std::int64_t kVoxelsPerCore = 1 << 19;

constexpr const char* kMissingAdvice =
    ".\nThe steps 'threshold' and 'mask outside=0' give missing voxels a "
    "value.";

// An anonymous export takes no free text from the source, nor from an imported label file.

std::string unitToExport(const std::string& unit, const Provenance& provenance) {
  if (!provenance.study.anonymous) return unit;
  // Filters append parts such as `/mm` to a unit, so each part is checked against the known units.
  constexpr std::string_view kKnown = "HU,Gy,Bq,CNTS,GML,g,ml,mm,mm2,mm3,vox,vox2,1,s,ms,Hz";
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

}  // namespace

SampleType naturalType(const Image& image) {
  using enum SampleType;
  const SampleType sourceType = image.origin->sourceType;
  if (const auto& exact = image.origin->exact; exact && image.isAsLoaded)
    return exact->rescale == ValueScale{} ? exact->type : Float64;
  if (image.isFloat()) return Float32;
  if (image.scale.givesWholeValues()) {
    for (const SampleType type : {sourceType, Int16, Uint16, Int32, Uint32}) {
      if (isInteger(type) && holds(type, image.bounds)) return type;
    }
    return Float64;  // as `float32` would round whole numbers this large
  }
  return holds(Float32, image.bounds) ? Float32 : Float64;
}

Provenance Provenance::ofImage(const State& state) const {
  Provenance own(*state.origin, study.anonymous);
  own.steps = steps;
  // An image with no DICOM identity of its own lies in the scan's frame of reference. It has no
  // patient, so it joins the scan's study only if that names none either.
  if (!state.origin->dicom || study.anonymous) own.study.frameOfReference = study.frameOfReference;
  if (study.anonymous || (!state.origin->dicom && !study.origin)) own.study.uid = study.uid;
  return own;
}

LabelStyles stylesToExport(const State& state, const Provenance& provenance) {
  LabelStyles styles = state.labelStyles;
  if (!provenance.study.anonymous) return styles;
  for (const auto& [label, imported] : state.source->labels.styles) {
    if (styles[label].name == imported.name) styles[label].name.clear();
    SegmentCoding& coding = styles[label].coding;
    coding.texts.clear();
    std::erase_if(coding.concepts, [&own = imported.coding.concepts](const auto& term) {
      return own.contains(term.first) && own.at(term.first) == term.second;
    });
  }
  return styles;
}

State stateToExport(State state, const Provenance& provenance) {
  state.labelStyles = stylesToExport(state, provenance);
  state.unit = unitToExport(state.unit, provenance);
  for (auto& [name, image] : state.otherImages) image.unit = unitToExport(image.unit, provenance);
  for (Measure& measure : state.measures) measure.unit = unitToExport(measure.unit, provenance);
  return state;
}

VolumeExport::VolumeExport(const Path& path, OutputFiles& files)
    : path_(path), writer_(outputFormatOf(path, Role::Intensities).makeWriter(path, files)) {}

std::vector<std::string> VolumeExport::write(Engine& engine, const State& state,
                                             Provenance& provenance, std::optional<SampleType> type,
                                             Progress& progress) {
  const ExecutionContext context{engine, progress};
  if (needsRange(state)) findRange(state, context);
  begin(state, provenance, type);
  const Voxels& voxels = *state.intensities;
  checkValues(voxels, context);
  progress.restart(voxels.size().z);
  engine.download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
    append(bytes);
    progress.advance(slab.count);
  });
  return finish();
}

bool VolumeExport::needsRange(const Image& image) const {
  return image.isFloat() && !writer_->holdsFloats();
}

void VolumeExport::findRange(const State& part, const ExecutionContext& context) {
  if (part.isFloat()) range_ = floatRangeOf(context, part.image());
}

void VolumeExport::chooseRounding(const Image& image, bool isFixed) {
  if (const Scan& origin = *image.origin;
      image.isAsLoaded && !origin.sliceRescales.empty() && !isFixed) {
    header_.type = origin.sourceType == SampleType::Uint16 ? SampleType::Uint16 : SampleType::Int16;
    header_.sliceRescales = origin.sliceRescales;
    header_.rescale = origin.sliceRescales.front();
    return;
  }
  if (range_.bulk.width() < range_.all.width() / 2 && !isFixed) {
    throw FileError(
        path_,
        fmt::format("this format holds 65,536 levels, and outliers stretch the values from {:g} to "
                    "{:g}.\nLimit them with a step such as 'clamp min={:g} max={:g}'.",
                    range_.all.low, range_.all.high, range_.bulk.low, range_.bulk.high));
  }
  // Zero is exactly a level. Level 0 is for missing voxels, and a gap separates it from the rest.
  const double finest = range_.all.width() / (kMaxLevel - kFirstQuantisedLevel - 1);
  const bool isExact = !range_.hasFractions && finest <= 1;
  const double step = isExact ? 1 : (finest > 0 ? finest : std::abs(range_.all.low));
  const ValueScale scale{step, (std::floor(range_.all.low / step) - kFirstQuantisedLevel) * step};
  if (range_.hasMissing) header_.padding = scale.values({0, 0});
  writer_->chooseStorage(header_, scale,
                         {range_.hasMissing ? scale.value(0) : range_.all.low, range_.all.high},
                         isFixed);
  if (!isFixed && !isExact) {
    notices_.push_back(fmt::format("{}: the values were rounded to steps of {:.4g}.",
                                   displayName(path_), header_.rescale.step));
  }
}

void VolumeExport::begin(const State& state, Provenance& provenance,
                         std::optional<SampleType> type) {
  checkDestination();
  fixedType_ = type;
  scale_ = state.scale;
  const VoxelType voxelType = state.type;
  sliceBytes_ = voxelCount({state.grid.size.x, state.grid.size.y, 1}) * bytesOf(voxelType);
  if (state.isAsLoaded) exact_ = state.origin->exact;
  if (provenance.study.anonymous && provenance.study.hasBurntInText())
    notices_.emplace_back(
        "The source says that text is burnt into its pixels. Anonymizing does not remove it.");
  if (type && isInteger(*type) &&
      !(exact_ ? isInteger(exact_->type) && exact_->rescale.givesWholeValues()
               : voxelType == VoxelType::Uint16 && scale_.givesWholeValues())) {
    notices_.push_back(
        fmt::format("{}: the values were rounded to whole numbers.", displayName(path_)));
  }

  header_ = {.grid = state.grid,
             .type = type.value_or(naturalType(state)),
             .info = infoToExport(state, provenance),
             .steps = fmt::format("{}", fmt::join(provenance.steps, "; ")),
             .study = &provenance.study};
  if (state.padding) header_.padding = scale_.values(state.padding->levels);
  if (needsRange(state)) {
    chooseRounding(state, type.has_value());
  } else if (voxelType == VoxelType::Uint16) {
    writer_->chooseStorage(header_, scale_, state.bounds, type.has_value());
  }
  writer_->begin(header_);
  if (!exact_) writeSamples_ = sampleWriter(voxelType, scale_, header_, *writer_);
  if (exact_) seen_ = state.origin->range;
}

void VolumeExport::checkValues(const Voxels& voxels, const ExecutionContext& context) {
  if (!fixedType_) return;
  ValueRange values = seen_;
  if (voxels.isFloat()) {
    const kernels::ValueSums sums = valueSumsOf(context, {voxels, nullptr, {}});
    if (sums.missing > 0 && isInteger(*fixedType_)) {
      throw FileError(path_, fmt::format("{} cannot hold NaN or infinite values{}",
                                         nameOf(*fixedType_), kMissingAdvice));
    }
    if (sums.valid > 0 && !exact_) values = sums.range();
  } else {
    values = scale_.values(levelRange(context, {voxels, nullptr, {}}, context.own(voxels.size())));
  }
  seen_ = {std::min(seen_.low, values.low), std::max(seen_.high, values.high)};
  if (seen_.low <= seen_.high && !holds(*fixedType_, seen_)) {
    throw FileError(path_, fmt::format("{} cannot hold the values, which run from {:g} to {:g}{}{}",
                                       nameOf(*fixedType_), seen_.low, seen_.high,
                                       header_.padding ? ", including the padding" : "",
                                       header_.padding ? kMissingAdvice : ""));
  }
}

void VolumeExport::append(std::span<const std::byte> slices) {
  if (exact_) return;
  const std::size_t wanted =
      kVoxelsPerCore * sizeof(Level) * tbb::this_task_arena::max_concurrency();
  const std::size_t most = std::max<std::size_t>(wanted / sliceBytes_, 1) * sliceBytes_;
  for (std::size_t first = 0; first < slices.size(); first += most)
    writeSamples_(slices.subspan(first, std::min(most, slices.size() - first)));
}

std::vector<std::string> VolumeExport::finish() {
  writeSamples_ = {};
  if (exact_) writeExactSamples(*exact_, header_, *writer_);
  if (const auto notice = writer_->finish())
    notices_.push_back(fmt::format("{}: {}", displayName(path_), *notice));
  return notices_;
}

std::size_t VolumeExport::bufferBytes(Int3 size) const {
  return writer_->bufferBytes(size, Role::Intensities);
}

}  // namespace vxs
