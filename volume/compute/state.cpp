#include "volume/compute/state.hpp"
#include <tuple>

namespace vxs {

ScanInfo State::info() const {
  if (derivation.empty()) return source->info;
  ScanInfo own;
  own.unit = unit;
  if (source->info.modality == "PT" && unit == "g/ml") own.modality = "PT";  // an SUV map is PET
  own.description = source->info.description;
  return own;
}

MaskedImage State::image(std::span<const Level> within) const {
  return {*intensities, within.empty() ? nullptr : labels.get(), within,
          padding ? padding->valid : kAllLevels};
}

void State::describeValuesLike(const State& other) {
  std::tie(scale, bounds, padding, unit, derivation) =
      std::tie(other.scale, other.bounds, other.padding, other.unit, other.derivation);
}

State bareState(std::shared_ptr<const Scan> scan) {
  State state;
  state.grid = scan->grid;
  state.scale = scan->scale;
  state.bounds = scan->range;
  state.padding = scan->padding;
  state.unit = scan->info.unit;
  state.labelStyles = scan->labels.styles;
  state.source = std::move(scan);
  return state;
}

State sourceState(Engine& engine, const Scan& scan) {
  State state = bareState(std::make_shared<const Scan>(scan));
  state.intensities = engine.upload(scan.voxels, Role::Intensities);
  if (scan.labels.voxels) state.labels = engine.upload(scan.labels.voxels, Role::Labels);
  return state;
}

}  // namespace vxs
