#include "gl/pictures/offscreen_renderer.hpp"

#include <glm/common.hpp>

#include "gl/core/context.hpp"

namespace vxs::gl {

Picture OffscreenRenderer::renderVolume(const RenderInput& input, const PictureOptions& options,
                                        Progress& progress) {
  const Appearance& appearance = input.appearance;
  const int converged = passesToConverge(appearance);
  const int passes = isProjection(appearance.mode)
                         ? 1
                         : std::min(options.passes.value_or(converged), options.mostPasses);
  const bool shadows = needsSecondaryRays(appearance);
  const bool filtered = options.denoised && (appearance.mode == RenderMode::Cinematic ||
                                             (shadows && passes < converged && frame_.hasFilter()));
  // Rays are cast in bands of rows, so that a slow render can be cancelled between bands.
  const int pixelsPerBand = describeContext().software ? 1 << 16 : 1 << 21;

  frame_.keepLinearLight(options.linear);
  return assemble(options, appearance, filtered ? FrameFilter::kRadius : 0,
                  [&](const Region& region, double fraction) {
                    frame_.setRegion(region);
                    const int bandRows = 8 * ceilDiv(pixelsPerBand / 8, region.size.x);
                    for (int pass = 0; pass < passes; ++pass) {
                      for (int first = 0; first < region.size.y; first += bandRows) {
                        const int count = std::min(bandRows, region.size.y - first);
                        raycaster_.cast(input, {pass, shadows, {first, count}}, frame_);
                        glFinish();
                        progress.advance(fraction * count / region.size.y / passes);
                      }
                    }
                    if (filtered) {
                      frame_.toneMapFiltered(appearance, passes, canvas_);
                    } else {
                      frame_.toneMap(appearance, 1, canvas_, frame_.allRows());
                    }
                  });
}

Picture OffscreenRenderer::renderSlice(
    const ShownState& state, const Appearance& appearance,
    const std::variant<SliceGeometry, StraightenedGeometry>& geometry,
    const PictureOptions& options, Progress& progress) {
  SliceRenderer& slicer = slicer_ ? *slicer_ : slicer_.emplace();
  return assemble(options, appearance, 0, [&](const Region& region, double fraction) {
    std::visit(
        [&](const auto& surface) {
          slicer.draw(state, appearance, surface, canvas_, options.scale, region.origin);
        },
        geometry);
    progress.advance(fraction);
  });
}

Picture OffscreenRenderer::assemble(
    const PictureOptions& options, const Appearance& appearance, int margin,
    const std::function<void(const Region&, double fraction)>& drawTile) {
  const glm::ivec2 size = options.size;
  Picture picture{size.x, size.y, std::vector<Pixel>(static_cast<std::size_t>(area(size))),
                  appearance.background == Background::Transparent};
  if (options.linear) picture.light.resize(picture.pixels.size());
  for (int y = 0; y < size.y; y += options.tileSide) {
    for (int x = 0; x < size.x; x += options.tileSide) {
      const glm::ivec2 start(x, y);
      const glm::ivec2 end = glm::min(start + options.tileSide, size);
      const glm::ivec2 origin = glm::max(start - margin, 0);
      const Region region{origin, glm::min(end + margin, size) - origin, size};
      canvas_.resize(region.size);
      drawTile(region, options.shareOfProgress * area(end - start) / area(size));
      strokeRenderer_.draw(options.marks, canvas_.target(), origin);
      const Picture tile = canvas_.read();
      const std::vector<glm::vec4> light =
          options.linear ? frame_.readLinearLight() : std::vector<glm::vec4>();
      for (int row = start.y; row < end.y; ++row) {
        const auto from = [&](int own) { return std::ptrdiff_t{own} * tile.width + x - origin.x; };
        const std::ptrdiff_t to = std::ptrdiff_t{size.y - 1 - row} * size.x + x;
        std::copy_n(tile.pixels.begin() + from(tile.height - 1 - row + origin.y), end.x - x,
                    picture.pixels.begin() + to);
        if (options.linear)
          std::copy_n(light.begin() + from(row - origin.y), end.x - x, picture.light.begin() + to);
      }
    }
  }
  return picture;
}

}  // namespace vxs::gl
