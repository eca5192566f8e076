#include "volume/compute/state.hpp"

namespace vxs {

ScanInfo State::info() const {
  if (derivation.empty()) return source->info;
  ScanInfo own;
  own.unit = unit;
  if (source->info.modality == "PT" && unit == "g/ml") own.modality = "PT";  // an SUV map is PET
  own.description = source->info.description;
  return own;
}

State bareState(std::shared_ptr<const Scan> scan) {
  State state;
  state.grid = scan->grid;
  state.scale = scan->scale;
  state.bounds = scan->range;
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
