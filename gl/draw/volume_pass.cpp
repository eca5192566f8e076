#include "gl/draw/volume_pass.hpp"

#include <fmt/core.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/packing.hpp>

namespace vxs::gl {
namespace {

/// The scale and offset that map a texture sample to 0 at `range.low` and to 1 at `range.high`.
glm::dvec2 sampleMapping(const ValueScale& scale, const ValueRange& range) {
  return glm::dvec2(kMaxLevel * scale.step, scale.offset - range.low) / range.width();
}

/// Packs each stop into 32 bits, so that a map of 256 stops fits into any driver's uniforms.
void setColourMap(const Program& program, const std::string& name, const ColourStops& stops) {
  const int count = static_cast<int>(stops.size());
  std::vector<glm::uvec4> packed((count + 3) / 4, glm::uvec4(0));
  for (int i = 0; i < count; ++i) packed[i / 4][i % 4] = glm::packUnorm4x8({stops[i], 1});
  program.set(name.c_str(), packed);
  program.set((name + "Stops").c_str(), count);
}

void setOverlay(const Program& program, std::size_t index, const Grid& scan,
                const Overlay& overlay) {
  const ShownImage& image = overlay.image;
  const auto set = [&](std::string_view field, const auto& value) {
    program.set(fmt::format("overlays[{}].{}", index, field).c_str(), value);
  };
  const auto shift = [](double voxels) {
    return glm::translate(glm::dmat4(1), glm::dvec3(voxels));
  };
  set("fromScan",
      shift(0.5) * glm::inverse(image.grid.indexToPatient()) * scan.indexToPatient() * shift(-0.5));
  set("size", toVector(image.grid.size));
  const ValueRange& window = overlay.appearance.window;
  const bool isFloat = image.intensities->layout().type == VoxelType::Float32;
  set("texelMapping",
      sampleMapping(isFloat ? ValueScale{1.0 / kMaxLevel, 0} : image.scale, window));
  set("levelMapping", sampleMapping(image.scale, window) / glm::dvec2(kMaxLevel, 1));
  set("opacity", overlay.appearance.opacity);
  set("adds", isSingleHue(overlay.appearance.colourMap));
}

}  // namespace

void LabelPalette::bind(const LabelStyles& styles, const LabelAppearances& appearances) {
  constexpr GLuint kBinding = 1;  // must match the binding in volume.glsl
  if (styles_ != styles || appearances_ != appearances) {
    std::vector<std::array<std::uint8_t, 4>> packed(std::size_t{2} * (kMaxLevel + 1));
    const std::vector<TransferFunction> functions = labelFunctions(appearances);
    for (int label = 1; label <= kMaxLevel; ++label) {
      const auto [red, green, blue] = colourOf(static_cast<Level>(label), styles);
      packed[label] = {red, green, blue, 255};
    }
    for (const auto& [label, appearanceOfLabel] : appearances) {
      const bool shown = appearanceOfLabel.visible && label != 0;
      packed[label][3] =
          static_cast<std::uint8_t>(std::lround(shown ? 255 * appearanceOfLabel.opacity : 0));
      if (shown && appearanceOfLabel.transfer) {
        packed[kMaxLevel + 1 + label][0] = static_cast<std::uint8_t>(
            std::ranges::find(functions, *appearanceOfLabel.transfer) - functions.begin() + 1);
      }
    }
    fillBuffer(colours_, packed, GL_STATIC_DRAW);
    styles_ = styles;
    appearances_ = appearances;
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kBinding, colours_.id());
}

void VolumePass::bindOverlayColours(const std::vector<Overlay>& overlays) {
  constexpr GLuint kBinding = 2;  // must match the binding and the length in volume.glsl
  constexpr int kStops = 256;
  std::vector<ColourMap> maps;
  maps.reserve(overlays.size());
  for (const Overlay& overlay : overlays) maps.push_back(overlay.appearance.colourMap);
  if (maps.empty()) return;
  if (maps != overlayMaps_) {
    std::vector<glm::vec4> colours;
    for (const ColourMap map : maps) {
      const ColourStops stops = stopsOf(map);
      for (int i = 0; i < kStops; ++i) colours.emplace_back(colourAt(stops, i / (kStops - 1.0)), 1);
    }
    fillBuffer(overlayColours_, colours, GL_STATIC_DRAW);
    overlayMaps_ = maps;
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, kBinding, overlayColours_.id());
}

glm::dvec3 voxelPoint(const Grid& grid, const glm::dvec3& position) {
  return grid.index(position) + 0.5;
}

glm::dvec3 voxelVector(const Grid& grid, const glm::dvec3& vector) {
  return (vector * grid.direction) / grid.spacing;
}

std::span<const ShownLayer> shownLayers(const ShownState& state, const Appearance& appearance) {
  return std::span(state.layers).first(appearance.showLabels ? state.layers.size() : 0);
}

std::string VolumePass::definesFor(const ShownState& state, const Appearance& appearance) {
  return fmt::format("LAYERS={} OVERLAYS={}",
                     std::max<std::size_t>(shownLayers(state, appearance).size(), 1),
                     overlaysOf(state, appearance).size());
}

void VolumePass::run(const Program& program, const ShownState& state, const Appearance& appearance,
                     const ValueRange& window, const std::function<void()>& dispatch) {
  const std::span layers = shownLayers(state, appearance);
  const std::vector<Overlay> overlays = overlaysOf(state, appearance);
  program.set("volumeSize", toVector(state.grid.size));
  program.set("spacing", state.grid.spacing);
  program.set("hasLabels", !layers.empty());
  program.set("scanOpacity", opacityOfScan(appearance));
  program.set("snap", appearance.nearest ? 1.0 : 0.0);
  program.set("texelMapping", state.texelMapping());
  program.set("windowMapping", sampleMapping(state.scale, window));
  setColourMap(program, "colourMap", stopsOf(appearance.colourMap, appearance.inverted));
  palette_.bind(state.labelStyles, appearance.labelAppearances);
  bindOverlayColours(overlays);

  std::vector<VolumeTexture*> volumes{state.intensities.get()};
  std::vector<GLuint> units{0};
  for (GLuint i = 0; i < layers.size(); ++i) {
    volumes.push_back(layers[i].labels.get());
    units.push_back(kLabelsUnit + i);
  }
  for (GLuint i = 0; i < overlays.size(); ++i) {
    setOverlay(program, i, state.grid, overlays[i]);
    volumes.push_back(overlays[i].image.intensities.get());
    units.push_back(kOverlaysUnit + i);
  }
  const TextureAccess access(volumes);
  for (std::size_t i = 0; i < volumes.size(); ++i)
    glBindTextureUnit(units[i], access.id(*volumes[i]));
  dispatch();
  // Unbind, because a binding would outlast `access` and keep a deleted texture's memory alive.
  for (const GLuint unit : units) glBindTextureUnit(unit, 0);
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
