#include "volume/analysis/distributions.hpp"

#include "volume/algorithms/sampling.hpp"
#include "volume/algorithms/voxel_lists.hpp"
#include "volume/analysis/statistics.hpp"

namespace vxs {
namespace {

kernels::SumOwners ownersOfLabels(const Layer& layer) {
  return {.first = layer.labels.front(),
          .count = static_cast<kernels::Node>(layer.labels.back() - layer.labels.front() + 1)};
}

double toFourDigits(double value) {
  if (value == std::floor(value)) return value;
  const double units = std::pow(10, std::max(3 - std::floor(std::log10(std::abs(value))), 0.0));
  return std::round(value * units) / units;
}

}  // namespace

void LabelHistograms::add(const ExecutionContext& context, const State& seen) {
  const State part = seen.withOwnVoxels();
  const VoxelMapping mapping(context, part, part.labelGrid());
  for (const Layer& layer : part.labels.layers) {
    if (layer.labels.empty()) continue;
    kernels::SumOwners owners = ownersOfLabels(layer);
    owners.isMapped = !part.isOnLabelGrid();
    owners.toLabels = mapping.map();
    const auto count = [&](std::vector<kernels::Count> entries) {
      tbb::parallel_sort(entries.begin(), entries.end(), ListOrder());
      for (auto first = entries.begin(); first != entries.end();) {
        const auto end = std::upper_bound(first, entries.end(), *first);
        const double value =
            part.scale.value(kernels::floatOfKey(static_cast<std::uint32_t>(*first)));
        counts_[static_cast<Level>(owners.first + (*first >> 32))]
               [part.isFloat() ? toFourDigits(value) : value] += end - first;
        first = end;
      }
    };
    forEachList(context, part.grid.size, kernels::PickValues{owners, part.valid()},
                {part.intensities.get(), layer.voxels.get()}, count);
  }
}

void LabelProfiles::add(const ExecutionContext& context, const State& seen) {
  const State part = seen.withOwnVoxels();
  const Grid& grid = part.labelGrid();
  const Image image = part.isOnLabelGrid() ? static_cast<const Image&>(part)
                                           : sampledOn(context, part, grid, Interpolation::Nearest);
  const kernels::Lines rows{grid.size, 0};
  const Box own = context.own(grid.size);
  for (const Layer& layer : part.labels.layers) {
    if (layer.labels.empty()) continue;
    const kernels::SumOwners owners = ownersOfLabels(layer);
    Scratch<kernels::ValueSums> sums(context.engine, owners.count);
    for (int z = own.origin.z; z < own.end().z; ++z) {
      sums.clear();
      context.engine.launch(
          kernels::AccumulateValueSums{sums.address(), owners, rows, image.valid()},
          {image.intensities.get(), layer.voxels.get()}, {{0, z, 0}, {grid.size.y, 1, 1}},
          2 * ExecutionContext::kVoxelCost * grid.size.x, context.progress);
      for (kernels::Node label = owners.first; const kernels::ValueSums& found : sums.read()) {
        if (const auto voxels = static_cast<std::int64_t>(found.valid + found.missing);
            voxels > 0) {
          IntensityStatistics& slice = slices_[static_cast<Level>(label)][context.firstSlice() + z];
          slice = statisticsOfVoxels(voxels, grid);
          setValues(slice, found, image.scale);
        }
        ++label;
      }
    }
  }
}

}  // namespace vxs
