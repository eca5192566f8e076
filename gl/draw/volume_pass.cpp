#include "gl/draw/volume_pass.hpp"

#include <glm/packing.hpp>

namespace vxs::gl {
namespace {

/// The scale and offset that map a texture sample to 0 at `range.low` and to 1 at `range.high`.
glm::dvec2 sampleMapping(const ValueScale& scale, const ValueRange& range) {
  return glm::dvec2(kMaxLevel * scale.step, scale.offset - range.low) / range.width();
}

/// Packs each stop into 32 bits, so that two maps of 256 stops fit into any driver's uniforms.
void setColourMap(const Program& program, const std::string& name, const ColourStops& stops) {
  const int count = static_cast<int>(stops.size());
  std::vector<glm::uvec4> packed((count + 3) / 4, glm::uvec4(0));
  for (int i = 0; i < count; ++i) packed[i / 4][i % 4] = glm::packUnorm4x8({stops[i], 1});
  program.set(name.c_str(), packed);
  program.set((name + "Stops").c_str(), count);
}

}  // namespace

void LabelPalette::bind(const LabelStyles& styles,
                        const std::map<Level, LabelAppearance>& appearances) {
  constexpr GLuint kBinding = 1;  // must match the binding in volume.glsl
  if (styles_ != styles || appearances_ != appearances) {
    std::vector<std::array<std::uint8_t, 4>> packed(kMaxLevel + 1);
    for (int label = 1; label <= kMaxLevel; ++label) {
      const auto [red, green, blue] = colourOf(static_cast<Level>(label), styles);
      packed[label] = {red, green, blue, 255};
    }
    for (const auto& [label, appearanceOfLabel] : appearances) {
      const bool shown = appearanceOfLabel.visible && label != 0;
      packed[label][3] =
          static_cast<std::uint8_t>(std::lround(shown ? 255 * appearanceOfLabel.opacity : 0));
    }
    fillBuffer(colours_, packed, GL_STATIC_DRAW);
    styles_ = styles;
    appearances_ = appearances;
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kBinding, colours_.id());
}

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
  program.set("texelMapping", scan.texelMapping());
  program.set("windowMapping", sampleMapping(scan.scale, window));
  setColourMap(program, "colourMap", stopsOf(appearance.colourMap, appearance.inverted));
  if (overlay.state != nullptr) {
    program.set("quantityMapping",
                sampleMapping(overlay.state->intensities->layout().type == VoxelType::Float32
                                  ? ValueScale{1.0 / kMaxLevel, 0}
                                  : overlay.state->scale,
                              overlay.window));
    setColourMap(program, "quantityMap", stopsOf(overlay.colourMap));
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

void setLight(const Program& program, const ViewAxes& view, const glm::dmat3& axes, double gloss) {
  const glm::dvec3 lightDirection =
      glm::normalize(view.towardsViewer() + 0.9 * view.up - 0.7 * view.right);
  program.set("lightDirection", lightDirection * axes);
  program.set("viewRight", view.right * axes);
  program.set("viewUp", view.up * axes);
  program.set("gloss", gloss);
}

std::array<glm::dvec3, 2> backgroundOf(const Appearance& appearance) {
  if (appearance.background == Background::White) return {glm::dvec3(1), glm::dvec3(1)};
  if (appearance.background != Background::Studio) return {glm::dvec3(0), glm::dvec3(0)};
  if (!isProjection(appearance.mode)) return {{{0.05, 0.06, 0.08}, {0.15, 0.17, 0.21}}};
  // A projection's background is the colour map's lowest colour, which hides the volume's outline.
  const glm::dvec3 lowest = stopsOf(appearance.colourMap, appearance.inverted).front();
  return {lowest, lowest};
}

}  // namespace vxs::gl
