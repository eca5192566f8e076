#include "gl/pictures/offscreen_renderer.hpp"

#include <fmt/core.h>

#include <glm/common.hpp>

#include "gl/core/context.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::gl {
namespace {

/// Annotations grow with the picture, so that they stay legible in print.
float annotationScale(glm::ivec2 size) {
  constexpr float kPixelsAtNaturalSize = 640;
  return std::max(1.F, static_cast<float>(std::min(size.x, size.y)) / kPixelsAtNaturalSize);
}

}  // namespace

Picture OffscreenRenderer::renderVolume(const RenderInput& input, const PictureOptions& options,
                                        Progress& progress) {
  const Appearance& appearance = input.appearance;
  const int converged = passesToConverge(appearance);
  const int passes = isProjection(appearance.mode) ? 1 : options.passes.value_or(converged);
  const bool shadows = appearance.shadows && !isProjection(appearance.mode);
  const bool filtered = shadows && passes < converged && frame_.hasFilter();
  // Rays are cast in bands of rows, so that a slow render can be cancelled between bands.
  const int pixelsPerBand = describeContext().software ? 1 << 16 : 1 << 21;

  Annotations annotations(options.size, annotationScale(options.size));
  annotations.addForVolume(input.state, appearance, input.camera, options.unit);
  return assemble(options, appearance, annotations, filtered ? FrameFilter::kRadius : 0,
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

Picture OffscreenRenderer::renderSlice(const ShownState& state, const Appearance& appearance,
                                       const SliceCamera& camera, const glm::dvec3& cursor,
                                       const PictureOptions& options, Progress& progress) {
  const SliceGeometry geometry = camera.geometry(state.grid, cursor, options.size);
  const float scale = annotationScale(options.size);
  Annotations annotations(options.size, scale);
  annotations.addForSlice(state, appearance, geometry, options.unit);
  SliceRenderer& slicer = slicer_ ? *slicer_ : slicer_.emplace();
  return assemble(options, appearance, annotations, 0, [&](const Region& region, double fraction) {
    slicer.draw(state, appearance, geometry, canvas_, scale, region.origin);
    progress.advance(fraction);
  });
}

void OffscreenRenderer::writeTurntable(const RenderInput& input, const PictureOptions& options,
                                       const std::vector<ByteSink*>& files, Progress& progress) {
  const auto count = static_cast<int>(files.size());
  progress.restart(count);
  int number = 0;
  for (ByteSink* file : files) {
    const Camera camera = onTurntable(input.camera, number++, count);
    writePng(renderVolume({input.state, input.appearance, camera}, options, progress), *file);
  }
}

Picture OffscreenRenderer::assemble(
    const PictureOptions& options, const Appearance& appearance, const Annotations& annotations,
    int margin, const std::function<void(const Region&, double fraction)>& drawTile) {
  const glm::ivec2 size = options.size;
  Picture picture{size.x, size.y, std::vector<Pixel>(static_cast<std::size_t>(area(size))),
                  appearance.background == Background::Transparent};
  for (int y = 0; y < size.y; y += options.tileSide) {
    for (int x = 0; x < size.x; x += options.tileSide) {
      const glm::ivec2 start(x, y);
      const glm::ivec2 end = glm::min(start + options.tileSide, size);
      const glm::ivec2 origin = glm::max(start - margin, 0);
      const Region region{origin, glm::min(end + margin, size) - origin, size};
      canvas_.resize(region.size);
      drawTile(region, area(end - start) / area(size));
      if (options.annotated) strokeRenderer_.draw(annotations.strokes(), canvas_.target(), origin);
      const Picture tile = canvas_.read();
      for (int row = start.y; row < end.y; ++row) {
        const std::ptrdiff_t from =
            std::ptrdiff_t{tile.height - 1 - row + origin.y} * tile.width + x - origin.x;
        std::copy_n(tile.pixels.begin() + from, end.x - x,
                    picture.pixels.begin() + std::ptrdiff_t{size.y - 1 - row} * size.x + x);
      }
    }
  }
  return picture;
}

void checkPictureName(const Path& path) {
  if (!hasSuffix(path, ".png"))
    throw UsageError(fmt::format("{}: a picture's name must end in .png", displayName(path)));
}

Path framePath(const Path& path, int number) {
  return path.parent_path() /
         fmt::format("{}_{:04}{}", path.stem().string(), number, path.extension().string());
}

std::vector<ByteSink*> createPictureFiles(OutputFiles& files, const Path& path,
                                          std::optional<int> turntableFrames) {
  checkPictureName(path);
  if (!turntableFrames) return {&files.create(path)};
  std::vector<ByteSink*> sinks;
  for (int number = 1; number <= *turntableFrames; ++number)
    sinks.push_back(&files.create(framePath(path, number)));
  return sinks;
}

}  // namespace vxs::gl
