#pragma once

#include <functional>

#include "gl/core/program.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/camera.hpp"
#include "gl/scene/overlays.hpp"

// The host side of `volume.glsl`, shared by the raycaster and the slice renderer.
namespace vxs::gl {

/// The texture units of `volume.glsl` and its users. Each is the first of an array.
inline constexpr GLuint kLabelsUnit = 8;
inline constexpr GLuint kLabelBricksUnit = 16;
inline constexpr GLuint kOverlaysUnit = 24;
inline constexpr GLuint kOverlayBricksUnit = 30;

/// Each label's colour, opacity and transfer function, as the shaders' `LabelPalette`.
class LabelPalette {
 public:
  void bind(const LabelStyles& styles, const LabelAppearances& appearances);

 private:
  Buffer colours_ = Buffer::create();
  std::optional<LabelStyles> styles_;
  LabelAppearances appearances_;
};

/// Binds a state's textures and colours for a shader. It must be used in a single OpenGL context.
class VolumePass {
 public:
  /// The macros with which the shader must be compiled.
  static std::string definesFor(const ShownState& state, const Appearance& appearance);

  /// Locks and binds the textures, sets the uniforms of `program` that display the scan's values in
  /// `window`, and calls `dispatch`.
  void run(const Program& program, const ShownState& state, const Appearance& appearance,
           const ValueRange& window, const std::function<void()>& dispatch);

 private:
  void bindOverlayColours(const std::vector<Overlay>& overlays);

  LabelPalette palette_;
  Buffer overlayColours_ = Buffer::create();
  std::vector<ColourMap> overlayMaps_;
};

/// Converts a patient position to shader coordinates, in which the volume spans 0 to its size.
glm::dvec3 voxelPoint(const Grid& grid, const glm::dvec3& position);
glm::dvec3 voxelVector(const Grid& grid, const glm::dvec3& vector);

/// The layers to draw; none if there are no labels or they are hidden.
std::span<const ShownLayer> shownLayers(const ShownState& state, const Appearance& appearance);
/// The factor by which the scan is faded; 0 if it is hidden.
inline double opacityOfScan(const Appearance& appearance) {
  return appearance.showsScan ? appearance.scanOpacity : 0;
}

/// Sets the uniforms of `shading.glsl` for `view`, with directions expressed in the basis `axes`.
void setLight(const Program& program, const ViewAxes& view, const glm::dmat3& axes, double gloss);

/// The colours in sRGB at the bottom and the top of a 3D picture.
std::array<glm::dvec3, 2> backgroundOf(const Appearance& appearance);

}  // namespace vxs::gl
