#pragma once

#include <functional>

#include "gl/core/program.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/camera.hpp"
#include "gl/scene/volume_layers.hpp"

// The host side of `volume.glsl`, shared by the raycaster and the slice renderer.
namespace vxs::gl {

/// A shader storage buffer with each label's colour and opacity, for use in one OpenGL context.
class LabelPalette {
 public:
  void bind(const LabelStyles& styles, const std::map<Level, LabelAppearance>& appearances);

 private:
  Buffer colours_ = Buffer::create();
  std::optional<LabelStyles> styles_;
  std::map<Level, LabelAppearance> appearances_;
};

/// Converts a patient position to shader coordinates, in which the volume spans 0 to its size.
glm::dvec3 voxelPoint(const Grid& grid, const glm::dvec3& position);
glm::dvec3 voxelVector(const Grid& grid, const glm::dvec3& vector);

/// The label texture to draw; null if there are no labels or they are hidden.
VolumeTexture* shownLabels(const VolumeLayers& layers, const Appearance& appearance);

/// Locks and binds the textures of `layers`, sets the uniforms of `program` that display the
/// values in `window`, and calls `dispatch`.
void withVolumes(const Program& program, LabelPalette& palette, const VolumeLayers& layers,
                 const Appearance& appearance, const ValueRange& window,
                 const std::function<void()>& dispatch);

/// Sets the uniforms of `shading.glsl` for `view`, with directions expressed in the basis `axes`.
void setLight(const Program& program, const ViewAxes& view, const glm::dmat3& axes, double gloss);

/// The colours in sRGB at the bottom and the top of a 3D picture.
std::array<glm::dvec3, 2> backgroundOf(const Appearance& appearance);

}  // namespace vxs::gl
