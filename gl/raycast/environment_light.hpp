#pragma once

#include "gl/core/program.hpp"
#include "gl/scene/camera.hpp"
#include "gl/scene/environment.hpp"

namespace vxs::gl {

/// The host side of `environment.glsl`: an environment, with its tables for importance sampling.
class EnvironmentLight {
 public:
  /// Binds the environment that `findEnvironment` gives, as it lies around a viewer with the axes
  /// `view`. Directions are expressed in the basis `axes`.
  void bind(const Program& program, const Path& environment, const ViewAxes& view,
            const glm::dmat3& axes);

 private:
  void tabulate(const Environment& environment);

  Buffer buffer_ = Buffer::create();
  std::optional<Path> tabulated_;
};

}  // namespace vxs::gl
