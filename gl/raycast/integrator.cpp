#include "gl/raycast/integrator.hpp"

#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/trigonometric.hpp>

#include "gl/draw/volume_pass.hpp"
#include "gl/raycast/environment_light.hpp"
#include "gl/raycast/path_queue.hpp"
#include "gl/raycast/preintegration_table.hpp"

namespace vxs::gl {
namespace {

class ProjectionIntegrator final : public Integrator {
 public:
  Shader shaderFor(const RenderInput& input, bool /*shadows*/) const override {
    return {"projection.comp", input.appearance.mode == RenderMode::Average ? "AVERAGE" : ""};
  }

  void bind(const Program& program, const RenderInput& input, AccumulationBuffer& frame) override {
    frame.setNoise(FrameFilter::Noise::Shadows);
    program.set("sense", input.appearance.mode == RenderMode::Mip ? 1.0 : -1.0);
  }
};

/// The host side of `camera_ray.glsl`.
class ShadedIntegrator : public Integrator {
 protected:
  static std::string cameraRayDefines(const RenderInput& input) {
    return fmt::format("{} {}", PreintegrationTable::definesFor(input.state, input.appearance),
                       shownLayers(input.state, input.appearance).empty() ? "" : "LABELS");
  }

  void bindCameraRay(const Program& program, const RenderInput& input) {
    const auto& [state, appearance, camera] = input;
    setLight(program, camera.axes, state.grid.direction, appearance.gloss);
    table_.bind(program, state, appearance);
    program.set("showsScan",
                opacityOfScan(appearance) > 0 && !visibleLevels(state, appearance).empty());
    program.set("labelsShowThrough", appearance.labelPlacement != LabelPlacement::Inside);
  }

 private:
  PreintegrationTable table_;
};

class CompositeIntegrator final : public ShadedIntegrator {
 public:
  Shader shaderFor(const RenderInput& input, bool shadows) const override {
    return {"composite.comp",
            fmt::format("{} {} {}", cameraRayDefines(input), shadows ? "SHADOWS" : "",
                        input.appearance.mode == RenderMode::Iso ? "ISO" : "")};
  }

  void bind(const Program& program, const RenderInput& input, AccumulationBuffer& frame) override {
    frame.setNoise(FrameFilter::Noise::Shadows);
    bindCameraRay(program, input);
    program.set("isoColour", glm::convertSRGBToLinear(input.appearance.transfer.surface().colour));
    // Shadow rays shorten as the view zooms in, so that a close-up of a cavity is lit.
    const double scale = std::min(input.camera.radius, glm::length(input.state.grid.extent()) / 2);
    program.set("shadowRangeMm", scale);
    program.set("occlusionRadiusMm", scale / 2.5);
  }
};

class PathIntegrator final : public ShadedIntegrator {
 public:
  Shader shaderFor(const RenderInput& input, bool /*shadows*/) const override {
    return {"path_tracing.comp",
            fmt::format("{} PATHS ENVIRONMENT_ROWS={} STAGES={}", cameraRayDefines(input),
                        Environment::kRows, PathQueue::kFirstBounces.size())};
  }

  void bind(const Program& program, const RenderInput& input, AccumulationBuffer& frame) override {
    const Cinematic& settings = input.appearance.cinematic;
    const Camera& camera = input.camera;
    frame.setNoise(FrameFilter::Noise::Illumination);
    bindCameraRay(program, input);
    light_.bind(program, settings.environment,
                camera.axes.rotated(camera.axes.up, glm::radians(settings.environmentDegrees)),
                input.state.grid.direction);
    bounces_ = settings.bounces;
    program.set("surfaceShare", settings.surfaces);

    const glm::dvec2 size(frame.region().pictureSize);
    program.set("lensRadius", settings.aperture * std::min(size.x, size.y) / size);
    const double inFront = glm::dot(settings.focus.value_or(camera.target) - camera.target,
                                    camera.axes.towardsViewer());
    constexpr double kNearestFocus = 0.95;
    program.set("focus", std::min(inFront / camera.distance(), kNearestFocus));
  }

  void run(const Program& program, const AccumulationBuffer& frame, Rows rows) override {
    queue_.trace(program, frame, rows, bounces_);
  }

 private:
  EnvironmentLight light_;
  PathQueue queue_;
  int bounces_ = 1;
};

}  // namespace

std::unique_ptr<Integrator> makeProjectionIntegrator() {
  return std::make_unique<ProjectionIntegrator>();
}

std::unique_ptr<Integrator> makeCompositeIntegrator() {
  return std::make_unique<CompositeIntegrator>();
}

std::unique_ptr<Integrator> makePathIntegrator() { return std::make_unique<PathIntegrator>(); }

}  // namespace vxs::gl
