#pragma once

#include "gl/raycast/accumulation_buffer.hpp"
#include "gl/scene/camera.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::gl {

/// The volumes, appearance and camera of a 3D picture. It holds references, so make one per draw.
struct RenderInput {
  const ShownState& state;
  const Appearance& appearance;
  const Camera& camera;
};

/// Computes the light that reaches the camera along a ray. Each integrator is a compute shader, and
/// this interface is its host side. It must be used in a single OpenGL context.
class Integrator {
 public:
  struct Shader {
    std::string_view file;
    std::string defines;
  };

  Integrator() = default;
  Integrator(const Integrator&) = delete;
  Integrator& operator=(const Integrator&) = delete;
  virtual ~Integrator() = default;

  virtual Shader shaderFor(const RenderInput& input, bool shadows) const = 0;
  /// Sets the uniforms and tables that are the integrator's own, and readies `frame` for it.
  virtual void bind(const Program& program, const RenderInput& input,
                    AccumulationBuffer& frame) = 0;
  /// Casts one ray through each pixel of `rows`, once all is bound.
  virtual void run(const Program& program, const AccumulationBuffer& frame, Rows rows) {
    frame.run(program, rows);
  }
};

/// Maximum, minimum and average intensity projection.
std::unique_ptr<Integrator> makeProjectionIntegrator();
/// The emission-absorption model with gradient shading, or an isosurface.
std::unique_ptr<Integrator> makeCompositeIntegrator();
/// Volumetric path tracing, for the cinematic mode.
std::unique_ptr<Integrator> makePathIntegrator();

}  // namespace vxs::gl
