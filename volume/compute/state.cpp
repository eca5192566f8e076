#include "volume/compute/state.hpp"

namespace vxs {

MaskedImage State::image(std::span<const Level> within) const {
  return {*intensities, within.empty() ? nullptr : labels.get(), within,
          padding ? padding->valid : kAllLevels};
}

State bareState(std::shared_ptr<const Scan> scan) {
  State state;
  state.setImage(outlineOf(scan));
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
