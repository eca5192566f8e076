#pragma once

#include "gl/scene/appearance.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::gl {

/// The most images that are drawn over the scan at once. Each takes two texture units.
inline constexpr std::size_t kMaxOverlays = 6;

/// An image that is drawn over the scan.
struct Overlay {
  const std::string& name;
  const ShownImage& image;
  const ImageAppearance& appearance;
};

/// The first visible images, in the order of their names, which is the order of drawing.
inline std::vector<Overlay> overlaysOf(const ShownState& state, const Appearance& appearance) {
  std::vector<Overlay> overlays;
  for (const auto& [name, look] : appearance.images) {
    const auto image = state.otherImages.find(name);
    if (image != state.otherImages.end() && look.visible && look.opacity > 0 &&
        overlays.size() < kMaxOverlays)
      overlays.push_back({name, image->second, look});
  }
  return overlays;
}

/// The appearance that shows only the image `name`, opaque, with the labels.
inline Appearance withImageAlone(Appearance appearance, const std::string& name) {
  appearance.showsScan = name == kScanName;
  appearance.scanOpacity = 1;
  std::erase_if(appearance.images, [&](const auto& entry) { return entry.first != name; });
  for (auto& [own, look] : appearance.images) {
    look.opacity = 1;
    look.mode = OverlayMode::Blend;
  }
  return appearance;
}

}  // namespace vxs::gl
