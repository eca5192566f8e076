#include "volume/compute/state.hpp"
#include <fmt/format.h>
#include "volume/compute/affine_map.hpp"
#include "volume/compute/execution_context.hpp"
#include "volume/core/text.hpp"

namespace vxs {

std::vector<std::string> State::imageNames() const {
  std::vector<std::string> names{focus};
  for (const auto& [name, image] : otherImages) names.push_back(name);
  std::ranges::sort(names, {},
                    [](const std::string& name) { return std::pair(name != kScanName, name); });
  return names;
}

const Image& State::imageNamed(const std::string& name) const {
  if (name == focus) return *this;
  if (const auto found = otherImages.find(name); found != otherImages.end()) return found->second;
  throw UsageError(fmt::format("there is no image '{}'; the images are: {}", printable(name),
                               fmt::join(imageNames(), ", ")));
}

void State::setImage(const std::string& name, const Image& image) {
  (name == focus ? static_cast<Image&>(*this) : otherImages[name]) = image;
}

State State::focusedOn(const std::string& name) const {
  State next = *this;
  if (name == focus) return next;
  next.focus = name;
  next.setImage(imageNamed(name));
  next.otherImages.erase(name);
  next.setImage(focus, *this);
  return next;
}

State State::withOwnVoxels() const {
  State next = *this;
  next.setImage(own());
  return next;
}

MaskedImage State::image() const {
  return {*intensities, nullptr, {}, padding ? padding->valid : kAllLevels};
}

State bareState(std::shared_ptr<const Scan> scan) {
  State state;
  state.setImage(outlineOf(scan));
  for (const auto& [name, image] : scan->images) state.setImage(name, outlineOf(image.scan));
  ImportedLabels labels = allImportedLabels(*scan);
  for (const HostLayer& layer : labels.layers)
    state.labels.layers.push_back({nullptr, layer.labels});
  state.labelStyles = std::move(labels.styles);
  state.source = std::move(scan);
  return state;
}

State sourceState(Engine& engine, const Scan& scan) {
  const auto intensitiesOf = [&](const Scan& source) {
    return source.resident ? source.resident : engine.upload(source.voxels, Role::Intensities);
  };
  State state = bareState(std::make_shared<const Scan>(scan));
  state.intensities = intensitiesOf(scan);
  auto layer = state.labels.layers.begin();
  for (const HostLayer& own : scan.labels.layers)
    layer++->voxels = engine.upload(own.voxels, Role::Labels);
  Progress unwatched;
  for (auto& [name, image] : state.otherImages) {
    image.intensities = intensitiesOf(*image.origin);
    for (const HostLayer& own : image.origin->labels.layers) {
      layer++->voxels = ExecutionContext{engine, unwatched}.make(
          {scan.grid.size, Role::Labels}, kernels::SampleLabels{{affineMap(scan.grid, image.grid)}},
          nullptr, engine.upload(own.voxels, Role::Labels).get());
    }
  }
  return state;
}

}  // namespace vxs
