#include "gl/draw/slice_renderer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gl/scene/overlays.hpp"

namespace vxs::gl {
namespace {

/// A slab combines the slices within half its thickness, so an axis-aligned slab is exact.
int slabSamples(double slabMm, double gap, double extent) {
  return 2 * static_cast<int>(std::clamp(slabMm / 2, 0.0, extent) / gap + 1e-6) + 1;
}

}  // namespace

SliceRenderer::Column SliceRenderer::columnOf(const Grid& grid, const SliceGeometry& geometry,
                                              glm::ivec2 pixel, double gap) {
  const auto along = [&](const glm::dvec3& vector) {
    return glm::vec4(voxelVector(grid, vector), 0);
  };
  return {{voxelPoint(grid, geometry.position(glm::dvec2(pixel) + 0.5)), 1},
          along(geometry.axes.right * geometry.mmPerPixel),
          along(geometry.axes.up * geometry.mmPerPixel),
          along(geometry.axes.towardsViewer() * gap)};
}

void SliceRenderer::draw(const ShownState& state, const Appearance& appearance,
                         const SliceGeometry& geometry, const Canvas& canvas, float scale,
                         glm::ivec2 origin) {
  const Grid& grid = state.grid;
  const glm::dvec3 normal = geometry.axes.towardsViewer();
  const double gap = grid.spacingAlong(normal);
  run(state, appearance, {columnOf(grid, geometry, origin, gap)},
      slabSamples(appearance.slabMm, gap, grid.extentAlong(normal)), canvas, scale);
}

void SliceRenderer::draw(const ShownState& state, const Appearance& appearance,
                         const StraightenedGeometry& geometry, const Canvas& canvas, float scale,
                         glm::ivec2 origin) {
  const Grid& grid = state.grid;
  const double gap = grid.finestSpacing();
  std::vector<Column> columns(canvas.size().x);
  for (int x = 0; x < canvas.size().x; ++x) {
    const double middle = origin.x + x + 0.5;
    if (const double distance = geometry.distanceAt(middle);
        distance >= 0 && distance <= geometry.curve.length())
      columns[x] = columnOf(grid, geometry.tangentPlane(middle), {0, origin.y}, gap);
  }
  run(state, appearance, columns, slabSamples(appearance.slabMm, gap, largestOf(grid.extent())),
      canvas, scale);
}

void SliceRenderer::run(const ShownState& state, const Appearance& appearance,
                        const std::vector<Column>& columns, int samples, const Canvas& canvas,
                        float scale) {
  const Program& program = programs_.get("slice.comp", VolumePass::definesFor(state, appearance));
  program.set("outlinePixels", std::max(std::round(double{scale}), 1.0));
  program.set("transparent", appearance.background == Background::Transparent);
  program.set("slabSamples", samples);
  glm::dvec3 weights(0);
  weights[static_cast<int>(appearance.slabMode)] = 1;
  program.set("slabWeights", weights);
  fillBuffer(columns_, columns, GL_STREAM_DRAW);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, columns_.id());

  // An image in the scan's unit is compared with it in one window, so that equal values look equal.
  Appearance compared = appearance;
  for (int i = 0; const Overlay& overlay : overlaysOf(state, appearance)) {
    program.set(fmt::format("overlayModes[{}]", i++).c_str(),
                static_cast<int>(overlay.appearance.mode));
    if (overlay.appearance.mode != OverlayMode::Blend && !state.unit.empty() &&
        overlay.image.unit == state.unit)
      compared.images[overlay.name].window = appearance.window;
  }

  canvas.bindForWriting();
  pass_.run(program, state, compared, appearance.window, [&] { program.dispatch(canvas.size()); });
}

}  // namespace vxs::gl
