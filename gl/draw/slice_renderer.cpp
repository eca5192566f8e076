#include "gl/draw/slice_renderer.hpp"

#include <algorithm>

namespace vxs::gl {

void SliceRenderer::draw(const ShownState& state, const Appearance& appearance,
                         const SliceGeometry& geometry, const Canvas& canvas, float scale,
                         glm::ivec2 origin) {
  const Grid& grid = state.grid;
  const Program& program = programs_.get("slice.comp", VolumePass::definesFor(state, appearance));
  program.set("firstPixel", voxelPoint(grid, geometry.position(glm::dvec2(origin) + 0.5)));
  program.set("pixelRight", voxelVector(grid, geometry.axes.right * geometry.mmPerPixel));
  program.set("pixelUp", voxelVector(grid, geometry.axes.up * geometry.mmPerPixel));
  program.set("outlinePixels", std::round(double{scale}));
  program.set("transparent", appearance.background == Background::Transparent);

  // A slab combines the slices within half its thickness, so an axis-aligned slab is exact.
  const glm::dvec3 normal = geometry.axes.towardsViewer();
  const double gap = grid.spacingAlong(normal);
  const double halfThickness = std::clamp(appearance.slabMm / 2, 0.0, grid.extentAlong(normal));
  program.set("slabSamples", 2 * static_cast<int>(halfThickness / gap + 1e-6) + 1);
  program.set("slabStride", voxelVector(grid, normal * gap));
  glm::dvec3 weights(0);
  weights[static_cast<int>(appearance.slabMode)] = 1;
  program.set("slabWeights", weights);

  canvas.bindForWriting();
  pass_.run(program, state, appearance, appearance.window,
            [&] { program.dispatch(canvas.size()); });
}

}  // namespace vxs::gl
