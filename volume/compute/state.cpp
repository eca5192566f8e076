#include "volume/compute/state.hpp"
#include <fmt/format.h>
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

MaskedImage State::image() const {
  return {*intensities, nullptr, {}, padding ? padding->valid : kAllLevels};
}

State bareState(std::shared_ptr<const Scan> scan) {
  State state;
  state.setImage(outlineOf(scan));
  for (const auto& [name, image] : scan->images) state.setImage(name, outlineOf(image.scan));
  for (const HostLayer& layer : scan->labels.layers)
    state.labels.layers.push_back({nullptr, layer.labels});
  state.labelStyles = scan->labels.styles;
  state.source = std::move(scan);
  return state;
}

State sourceState(Engine& engine, const Scan& scan) {
  State state = bareState(std::make_shared<const Scan>(scan));
  state.intensities = engine.upload(scan.voxels, Role::Intensities);
  for (auto& [name, image] : state.otherImages)
    image.intensities = engine.upload(image.origin->voxels, Role::Intensities);
  for (std::size_t i = 0; Layer & layer : state.labels.layers)
    layer.voxels = engine.upload(scan.labels.layers[i++].voxels, Role::Labels);
  return state;
}

}  // namespace vxs
