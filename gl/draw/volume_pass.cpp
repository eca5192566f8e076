#include "gl/draw/volume_pass.hpp"

namespace vxs::gl {
namespace {

/// The scale and offset that map a texture sample to 0 at `range.low` and to 1 at `range.high`.
glm::dvec2 sampleMapping(const ValueScale& scale, const ValueRange& range) {
  return glm::dvec2(kMaxLevel * scale.step, scale.offset - range.low) / range.width();
}

}  // namespace

glm::dvec3 voxelPoint(const Grid& grid, const glm::dvec3& position) {
  return grid.index(position) + 0.5;
}

glm::dvec3 voxelVector(const Grid& grid, const glm::dvec3& vector) {
  return (vector * grid.direction) / grid.spacing;
}

VolumeTexture* shownLabels(const VolumeLayers& layers, const Appearance& appearance) {
  return appearance.showLabels ? layers.labelled().labels.get() : nullptr;
}

void withVolumes(const Program& program, LabelPalette& palette, const VolumeLayers& layers,
                 const Appearance& appearance, const ValueRange& window,
                 const std::function<void()>& dispatch) {
  const ShownState& scan = layers.scan;
  const Overlay& overlay = layers.overlay;
  // The index of each volume is its texture unit in volume.glsl.
  const std::vector<VolumeTexture*> volumes{
      scan.intensities.get(), shownLabels(layers, appearance),
      overlay.state != nullptr ? overlay.state->intensities.get() : nullptr};
  program.set("volumeSize", toVector(scan.grid.size));
  program.set("spacing", scan.grid.spacing);
  program.set("hasLabels", volumes[1] != nullptr);
  program.set("hasQuantity", volumes[2] != nullptr);
  program.set("snap", appearance.nearest ? 1.0 : 0.0);
  program.set("windowMapping", sampleMapping(scan.scale, window));
  program.set("colourMap", stopsOf(appearance.colourMap, appearance.inverted));
  if (overlay.state != nullptr) {
    program.set("quantityMapping", sampleMapping(overlay.state->scale, overlay.window));
    program.set("quantityMap", stopsOf(overlay.colourMap));
  }
  palette.bind(layers.labelled().labelStyles, appearance.labelAppearances);

  const TextureAccess access(volumes);
  GLuint unit = 0;
  for (const VolumeTexture* volume : volumes)
    glBindTextureUnit(unit++, volume != nullptr ? access.id(*volume) : 0);
  dispatch();
  // Unbind, because a binding would outlast `access` and keep a deleted texture's memory alive.
  glBindTextures(0, static_cast<GLsizei>(volumes.size()), nullptr);
}

}  // namespace vxs::gl
