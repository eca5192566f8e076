#include "volume/pipeline/measurement_export.hpp"

#include <fmt/core.h>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/analysis/extra_statistics.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/region_shapes.hpp"

namespace vxs {

std::string optionThatNeedsWholeVolume(const OutputOptions& outputs) {
  for (const std::string& column : outputs.columns) {
    if (extrasFor({column}).needWholeVolume()) return "--columns " + column;
  }
  for (const auto& [option, path] : {std::pair{"--instances", outputs.instances},
                                     {"--branches", outputs.branches},
                                     {"--report", outputs.report}}) {
    if (!path.empty()) return option;
  }
  return "";
}

MeasurementExport::MeasurementExport(const OutputOptions& options, OutputFiles& files,
                                     ScratchFolder& scratch)
    : options_(options),
      extras_(extrasFor(options.columns)),
      labelSums_(extras_.peakRule()),
      componentStatistics_(connectivity(), scratch, extras_.peakRule()) {
  for (const auto& [file, path] : {std::pair{&table_, options.table},
                                   {&components_, options.components},
                                   {&branches_, options.branches},
                                   {&histogram_, options.histogram},
                                   {&profile_, options.profile}}) {
    if (!path.empty()) *file = &files.create(path);
  }
  if (!options.instances.empty()) instances_.emplace(options.instances, files).checkDestination();
}

bool MeasurementExport::takesVoxels() const {
  return table_ != nullptr || components_ != nullptr || histogram_ != nullptr ||
         profile_ != nullptr;
}

int MeasurementExport::haloFor(const Grid& grid) const {
  return table_ != nullptr || components_ != nullptr ? haloOfSums(grid, extras_.peakRule()) : 0;
}

MemoryRequirement MeasurementExport::requirementFor(Int3 size, bool inSlabs) const {
  const std::size_t list = scratch_bytes::measureEachComponent(size);
  MemoryRequirement requirement;
  if (histogram_ != nullptr) requirement = {list, list};
  if (profile_ != nullptr && options_.measuredImage != kScanName)
    requirement = requirement + MemoryRequirement{0, scratch_bytes::floats(size)};
  const bool needsWhole = !optionThatNeedsWholeVolume(options_).empty();
  if (components_ != nullptr || needsWhole)
    requirement = requirement + ComponentStatisticsAccumulator::requirementFor(size, inSlabs);
  if (extras_.distribution) requirement.host += sizeof(kernels::Count) * voxelCount(size);
  if (instances_) requirement.engine += 2 * scratch_bytes::floats(size);
  return requirement;
}

void MeasurementExport::take(const State& part, const ExecutionContext& context) {
  const State measured = part.focusedOn(options_.measuredImage);
  if (histogram_ != nullptr) histograms_.add(context, measured);
  if (profile_ != nullptr) profiles_.add(context, measured);
  if (extras_.needWholeVolume()) return;
  if (table_ != nullptr) labelSums_.add(context, measured);
  if (components_ != nullptr) componentStatistics_.add(context, measured);
}

std::vector<std::string> MeasurementExport::finish(const State& whole,
                                                   const ExecutionContext& context,
                                                   Provenance& provenance) {
  const State named = stateToExport(whole.focusedOn(options_.measuredImage), provenance);
  const bool hasSums = !extras_.needWholeVolume();
  const auto labelRows = [&](const StatisticsConsumer& row) {
    hasSums ? labelSums_.report(named, row) : measureLabels(context, named, row, extras_);
  };
  const auto componentRows = [&](const StatisticsConsumer& row) {
    hasSums ? componentStatistics_.report(named, row)
            : measureComponents(context, named, connectivity(), row, extras_);
  };
  if (table_ != nullptr)
    writeStatistics(named, labelRows, *table_, context.progress, options_.columns);
  if (components_ != nullptr)
    writeStatistics(named, componentRows, *components_, context.progress, options_.columns);
  if (branches_ != nullptr)
    writeBranches(named, SkeletonGraph(context, named).branches(), *branches_);
  if (histogram_ != nullptr) writeHistograms(named, histograms_, *histogram_);
  if (profile_ != nullptr) writeProfiles(named, profiles_, *profile_);
  if (!instances_) return {};
  std::vector<std::string> notices =
      instances_->write(context.engine, instancesOf(whole, context), provenance, SampleType::Uint32,
                        context.progress);
  std::erase_if(notices, [](const std::string& notice) {
    return notice.ends_with("rounded to whole numbers.");
  });
  return notices;
}

State MeasurementExport::instancesOf(const State& whole, const ExecutionContext& context) const {
  constexpr std::int64_t kExactInFloats = 1 << 24;
  if (whole.labels.layers.size() != 1)
    throw FileError(options_.instances,
                    "an image of instances needs labels that do not overlap; add the step flatten");
  const Voxels& layer = *whole.labels.only();
  const ConnectedComponents components(context, labelledVoxels(context, layer), connectivity(),
                                       &layer);
  if (components.count() > kExactInFloats)
    throw FileError(options_.instances,
                    fmt::format("it can number at most {} components; drop small ones with islands",
                                kExactInFloats));
  std::vector<std::tuple<Level, std::int64_t, std::size_t>> order;
  measureEachComponent(context, whole, layer, components, {}, [&](const LabelStatistics& row) {
    order.emplace_back(row.label, -row.values.voxels, order.size());
  });
  std::ranges::sort(order);
  std::vector<float> numbers(order.size());
  for (std::size_t row = 0; row < order.size(); ++row)
    numbers[std::get<2>(order[row])] = static_cast<float>(row + 1);

  Field<float> field(context.engine, layer.size());
  field.memory.clear();
  const Scratch<float> table(context.engine, numbers);
  context.run(kernels::PaintComponents{components.view(), table.address(), field.view()},
              field.size, ExecutionContext::kVoxelCost);
  State image = whole;
  image.switchToFloats();
  image.isAsLoaded = image.mayHaveNonFinite = false;
  image.unit.clear();
  image.derivation += "instances\n";
  image.intensities = storeField(context, field, image.type, {});
  return image;
}

}  // namespace vxs
