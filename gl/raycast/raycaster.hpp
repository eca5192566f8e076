#pragma once

#include "gl/draw/volume_pass.hpp"
#include "gl/raycast/accumulation_buffer.hpp"
#include "gl/raycast/brick_map.hpp"
#include "gl/raycast/integrator.hpp"

namespace vxs::gl {

/// A rendering pass, which casts one ray through each pixel of `rows`.
struct Pass {
  int number = 0;  ///< Pass 0 overwrites the frame, and later passes are averaged into it.
  /// Whether light reaches the samples along secondary rays: those of shadows, or whole paths.
  /// Without them, the cinematic mode is drawn as `Composite`.
  bool shadows = false;
  Rows rows;
};

struct Sampling {
  double stepVoxels = 0.5;  ///< The sampling distance along a ray, at most 1.
  bool skipping = true;     ///< Empty-space skipping. It affects only the speed.
};

/// Direct volume rendering by GPU ray casting. It must be used in a single OpenGL context.
/// It gives every `Integrator` the same camera, clipping, textures and empty-space skipping.
/// The raycaster computes its shading gradient in `gradientAt` (gl/shaders/volume.glsl).
class Raycaster {
 public:
  explicit Raycaster(const Sampling& sampling = {}) : sampling_(sampling) {}

  /// Compiles shaders and updates the empty-space skipping maps now, so that `cast` need not.
  void prepare(const RenderInput& input, bool shadows);
  void cast(const RenderInput& input, const Pass& pass, AccumulationBuffer& frame);
  /// Renders a whole picture in one pass, without shadows.
  void draw(const ShownState& state, const Appearance& appearance, const Camera& camera,
            const Canvas& canvas);
  /// The patient-space point that contributes most to `pixel`; nothing if that is transparent.
  std::optional<glm::dvec3> pick(const RenderInput& input, glm::ivec2 pixel, glm::ivec2 size);
  /// Points on the outside of what is visible, in patient space. For a projection, which shows
  /// every voxel, and for an empty picture, they are the corners of the crop box.
  std::vector<glm::dvec3> visiblePoints(const ShownState& state, const Appearance& appearance);

 private:
  void integrate(const RenderInput& input, const Pass& pass, AccumulationBuffer& frame);
  /// A point at the depth of what is seen in the middle of the picture.
  glm::dvec3 autofocus(const RenderInput& input);
  Integrator& integratorFor(RenderMode mode, bool shadows) const;
  const Program& programFor(const RenderInput& input, bool shadows);
  /// Probes the box of `corners` with parallel rays from its six sides.
  std::vector<glm::dvec3> probe(const ShownState& state, const Appearance& appearance,
                                const std::array<glm::dvec3, 2>& corners);
  void bindEmptySpace(const RenderInput& input);
  void bindEmptySpaceOfOverlays(const RenderInput& input);

  Sampling sampling_;
  Programs programs_;
  std::unique_ptr<Integrator> projection_ = makeProjectionIntegrator();
  std::unique_ptr<Integrator> composite_ = makeCompositeIntegrator();
  std::unique_ptr<Integrator> paths_ = makePathIntegrator();
  VolumePass volumePass_;
  BrickMap scanBricks_;
  std::map<std::size_t, BrickMap> labelBricks_;  ///< By layer.
  std::map<std::size_t, BrickMap> overlayBricks_;
  AccumulationBuffer frame_;
  glm::dvec3 autofocus_{0};
};

/// Whether the converged picture needs passes with `shadows`.
bool needsSecondaryRays(const Appearance& appearance);
/// The number of passes after which antialiasing and shadows count as converged.
int passesToConverge(const Appearance& appearance);

}  // namespace vxs::gl
