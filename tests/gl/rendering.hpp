#pragma once

#include <glm/geometric.hpp>

#include "gl/core/egl_context.hpp"
#include "gl/pictures/offscreen_renderer.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::test {

inline constexpr glm::ivec2 kPixels{96, 96};
inline constexpr int kBright = 1000;

/// Grids for a 48 mm cube around the origin, with different orders and directions of the axes.
inline std::vector<Grid> cubeGrids() {
  std::vector<Grid> grids;
  for (const glm::dmat3& direction : {glm::dmat3(1), glm::dmat3(0, -1, 0, 0, 0, -1, 1, 0, 0),
                                      glm::dmat3(0, 0, 1, 0, 1, 0, 1, 0, 0)}) {
    Grid grid{.size = {49, 33, 25}, .direction = direction, .oriented = true};
    grid.spacing = 48.0 / toVector(grid.size);
    grid.origin = -grid.centre();
    grids.push_back(grid);
  }
  return grids;
}

struct Rendering : testing::Test {
  gl::EglContext context;
  std::unique_ptr<Engine> engine = cpu::makeEngine();
  std::unique_ptr<gl::Presenter> presenter = gl::makeUploadPresenter(*engine);

  gl::ShownState show(const Volume& volume, const Grid& grid = {},
                      const Volume& labels = nullptr) const {
    State state = sourceState(*engine, *scanOf(volume, grid));
    if (labels) setLabels(*engine, state, labels);
    return presenter->present(state);
  }

  /// Renders `passes` passes offscreen, without annotations.
  static gl::Picture renderOffscreen(const gl::RenderInput& input, glm::ivec2 size, int passes,
                                     const gl::Sampling& sampling = {}) {
    Progress progress;
    return gl::OffscreenRenderer({}, sampling).renderVolume(input, {size, passes}, progress);
  }

  static gl::Camera fromTheFront(const Grid& grid) {
    return gl::Camera::framing(grid, gl::Side::Anterior, gl::Projection::Parallel);
  }

  static Volume ball(const Grid& grid, const glm::dvec3& centre, double radius) {
    return volumeFrom(grid.size, [&](Int3 at) {
      const double outside = glm::distance(grid.position(toVector(at)), centre) - radius;
      return static_cast<int>(kBright * std::clamp(0.5 - outside / 4, 0.0, 1.0));
    });
  }
};

}  // namespace vxs::test
