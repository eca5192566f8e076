#pragma once

#include "gl/draw/volume_pass.hpp"
#include "gl/raycast/accumulation_buffer.hpp"
#include "gl/raycast/brick_map.hpp"
#include "gl/raycast/preintegration_table.hpp"
#include "gl/scene/camera.hpp"

namespace vxs::gl {

/// The volumes, appearance and camera of a 3D picture. It holds references, so make one per draw.
struct RenderInput {
  const ShownState& state;
  const Appearance& appearance;
  const Camera& camera;
};

/// A rendering pass, which casts one ray through each pixel of `rows`.
struct Pass {
  int number = 0;  ///< Pass 0 overwrites the frame, and later passes are averaged into it.
  bool shadows = false;
  Rows rows;
};

struct Sampling {
  double stepVoxels = 0.5;  ///< The sampling distance along a ray, at most 1.
  bool skipping = true;     ///< Empty-space skipping. It affects only the speed.
};

/// Direct volume rendering by GPU ray casting. It must be used in a single OpenGL context.
/// The raycaster computes its shading gradient in `gradientAt` (gl/shaders/medium.glsl).
class Raycaster {
 public:
  explicit Raycaster(const Sampling& sampling = {}) : sampling_(sampling) {}

  /// Compiles shaders and updates the empty-space skipping maps now, so that `cast` need not.
  void prepare(const RenderInput& input, bool shadows);
  void cast(const RenderInput& input, const Pass& pass, const AccumulationBuffer& frame);
  /// Renders a whole picture in one pass, without shadows.
  void draw(const ShownState& state, const Appearance& appearance, const Camera& camera,
            const Canvas& canvas);
  /// The patient-space point that contributes most to `pixel`; nothing if that is transparent.
  std::optional<glm::dvec3> pick(const RenderInput& input, glm::ivec2 pixel, glm::ivec2 size);

 private:
  const Program& programFor(const RenderInput& input, bool shadows);
  void bindEmptySpace(const RenderInput& input);
  void bindEmptySpaceOfOverlays(const RenderInput& input);

  Sampling sampling_;
  Programs programs_;
  PreintegrationTable table_;
  VolumePass volumePass_;
  BrickMap scanBricks_;
  std::map<std::size_t, BrickMap> labelBricks_;  ///< By layer.
  std::map<std::size_t, BrickMap> overlayBricks_;
  AccumulationBuffer frame_;
};

/// The number of passes after which antialiasing and shadows count as converged.
int passesToConverge(const Appearance& appearance);

}  // namespace vxs::gl
