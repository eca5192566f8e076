#include <fmt/core.h>
#include <glm/trigonometric.hpp>

#include "app/commands/commands.hpp"
#include "app/common/report.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/pictures/offscreen_renderer.hpp"
#include "gl/scene/presets.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/job_input.hpp"
#include "volume/streaming/memory_budget.hpp"

namespace vxs::app {
namespace {

/// Returns the point of `--at` in patient coordinates, or the middle voxel by default.
glm::dvec3 chosenPoint(const Grid& grid, const RenderOptions& options) {
  if (!options.at) return gl::middleVoxel(grid);
  const glm::dvec3& at = *options.at;
  if (glm::clamp(at, glm::dvec3(0), toVector(grid.size) - 1.0) != at) {
    throw UsageError(fmt::format("--at: {:g},{:g},{:g} lies outside the {} voxels", at.x, at.y,
                                 at.z, formatSize(grid.size)));
  }
  return grid.position(at);
}

gl::Clipping cutsOf(const Grid& grid, const RenderOptions& options) {
  gl::Clipping clipping = options.look.clipping;
  if (const auto& box = options.crop) {
    if (!fitsIn(*box, grid.size))
      throw UsageError(
          fmt::format("--crop: the box reaches outside the {} voxels", formatSize(grid.size)));
    clipping.cropLow = toVector(box->origin) / toVector(grid.size);
    clipping.cropHigh = toVector(box->end()) / toVector(grid.size);
  }
  if (options.clip) clipping.plane = {chosenPoint(grid, options), *options.clip};
  return clipping;
}

gl::Appearance appearanceOf(const Grid& grid, const IntensitySummary& values,
                            const std::optional<gl::Preset>& preset, const RenderOptions& options) {
  gl::Appearance fitted = gl::initialAppearance(grid, values);
  if (preset) preset->applyTo(fitted, grid, values);
  gl::Appearance look = options.look;
  gl::copyValueSettings(look, fitted);
  look.gloss = fitted.gloss;
  if (options.window) {
    look.window = look.projectionWindow = *options.window;
    look.colourMap = gl::ColourMap::Grey;
    look.inverted = false;
  } else {
    look.projectionWindow = gl::projectionWindowFor(look.mode, values);
  }
  look.isoValue = options.iso.value_or(look.isoValue);
  look.clipping = cutsOf(grid, options);
  look.colourMap = options.colourMap.value_or(look.colourMap);
  look.inverted = look.inverted || options.invert;
  look.showLabels = !options.hideLabels;
  look.background =
      options.background.value_or(options.plain ? gl::Background::Black : gl::Background::Studio);
  return look;
}

void checkOverlays(const RenderOptions& options, const State& predicted) {
  if (options.overlays.size() > gl::kMaxOverlays)
    throw UsageError(
        fmt::format("--overlay: at most {} images can be drawn over the scan", gl::kMaxOverlays));
  for (const std::string& name : options.overlays) {
    if (name == kScanName)
      throw UsageError("--overlay: name another image than the scan, which is drawn anyway");
    predicted.imageNamed(name);
  }
  for (const auto& [name, own] : options.overlayOptions) {
    if (!name.empty() && std::ranges::count(options.overlays, name) == 0)
      throw UsageError(
          fmt::format("an option names the overlay {0}, but there is no --overlay {0}", name));
  }
}

gl::ImageAppearance overlayAppearanceOf(const std::string& name, const IntensitySummary& values,
                                        const RenderOptions& options) {
  gl::ImageAppearance look = gl::initialImageAppearance(values);
  for (const std::string& key : {std::string(), name}) {
    const OverlayOptions given =
        options.overlayOptions.contains(key) ? options.overlayOptions.at(key) : OverlayOptions{};
    look = {true, given.window.value_or(look.window), given.colourMap.value_or(look.colourMap),
            given.opacity.value_or(look.opacity)};
  }
  return look;
}

gl::Camera cameraOf(const Grid& grid, const RenderOptions& options) {
  gl::Camera camera{gl::axesFrom(options.view)};
  camera.projection = options.projection;
  if (options.angleDegrees) camera.tanHalfFov = std::tan(glm::radians(*options.angleDegrees) / 2);
  camera.turn(glm::radians(options.turnDegrees.x), glm::radians(options.turnDegrees.y));
  camera.frame(grid);
  for (int frame = 1; frame < options.turntable.value_or(1); ++frame) {
    gl::Camera later = gl::onTurntable(camera, frame, options.turntable.value_or(1));
    later.frame(grid);
    camera.radius = std::max(camera.radius, later.radius);
  }
  camera.radius /= options.zoom;
  if (options.at) camera.target = chosenPoint(grid, options);
  return camera;
}

gl::SliceCamera sliceCameraOf(const Grid& grid, gl::Plane plane, const RenderOptions& options) {
  gl::SliceCamera slice{.plane = plane, .zoom = options.zoom};
  gl::Camera turning{slice.axes()};
  turning.turn(glm::radians(options.turnDegrees.x), glm::radians(options.turnDegrees.y));
  slice.obliqueAxes = turning.axes;
  if (options.at && options.zoom > 1)
    slice.shift = turning.axes.project(chosenPoint(grid, options) - grid.centre());
  return slice;
}

std::vector<std::string> optionsWithoutEffect(const RenderOptions& options, bool labelled) {
  const RenderOptions unset;
  std::vector<std::string> notices;
  if (options.slice && (options.look.mode != unset.look.mode || options.view != unset.view))
    notices.emplace_back("--mode and --view do not apply to a slice; --slab projects one.");
  if (options.angleDegrees && options.projection == gl::Projection::Parallel)
    notices.emplace_back("--angle does not apply to a parallel projection.");
  const bool placed = options.look.labelPlacement != unset.look.labelPlacement;
  if (!labelled && (placed || !options.labelOpacities.empty())) {
    notices.emplace_back("There are no labels to draw.");
  } else if (placed && (options.slice || gl::isProjection(options.look.mode))) {
    notices.emplace_back("--label-mode applies only to the modes composite and iso.");
  }
  return notices;
}

}  // namespace

void runRender(const Request& request, Progress& progress) {
  const RenderOptions& options = request.render;
  if (options.iso && options.look.mode != gl::RenderMode::Iso)
    throw UsageError("--iso needs --mode iso");
  gl::checkPictureName(request.outputs.volume);
  const auto preset =
      options.preset.empty() ? std::nullopt : std::optional(gl::findPreset(options.preset));
  JobInput job(request, progress, printNotice);
  const std::vector<ByteSink*> files =
      gl::createPictureFiles(job.files(), request.outputs.volume, options.turntable);

  const gl::EglContext context;
  const gl::Backend backend = chooseDrawingEngine(request.engine);
  if (const MemoryBudget budget(*backend.engine, request.engine.memory); request.engine.memory) {
    const StreamedScan outline = job.outline();
    const MemoryRequirement requirement =
        inCoreRequirement(*backend.engine, job.workspace().steps, *outline.scan);
    if (!budget.holds(requirement)) {
      throw OutOfMemory(
          fmt::format("render holds the whole volume, which {}.\nMake a smaller one with process, "
                      "and crop or resample.",
                      budget.shortfall(requirement)));
    }
  }
  checkOverlays(options, predictSteps(job.workspace().steps, *job.outline().scan));
  const auto scan = job.load();
  if (options.look.slabMm > 0 && !scan->grid.spacingKnown)
    throw UsageError("--slab is in mm, and the voxel spacing is unknown; give it with --spacing");
  State result = job.runSteps(*backend.engine, scan);
  std::erase_if(result.otherImages, [&](const auto& image) {
    return std::ranges::count(options.overlays, image.first) == 0;
  });
  const IntensitySummary values = intensitySummaryOf(*backend.engine, result, progress);
  const gl::ShownState state = backend.presenter->present(result);

  notifyAll(printNotice, optionsWithoutEffect(options, state.hasLabels()));
  const Grid& grid = state.grid;
  gl::Appearance appearance = appearanceOf(grid, values, preset, options);
  for (const std::string& name : options.overlays)
    appearance.images[name] = overlayAppearanceOf(
        name, intensitySummaryOf(*backend.engine, result.focusedOn(name), progress), options);
  for (LabelStyles styles = result.labelStyles;
       const auto& [labels, opacity] : options.labelOpacities) {
    for (const Level label : resolveLabels(LabelQuery{labels}, result.labels, styles))
      appearance.labelAppearances[label].opacity = opacity;
  }
  const gl::PictureOptions picture{options.size, options.passes, !options.plain, values.info.unit};
  gl::OffscreenRenderer renderer(backend.makeFrameFilter);
  progress.restart();
  if (options.slice) {
    gl::writePng(
        renderer.renderSlice(state, appearance, sliceCameraOf(grid, *options.slice, options),
                             chosenPoint(grid, options), picture, progress),
        *files.front());
  } else {
    renderer.writeTurntable({state, appearance, cameraOf(grid, options)}, picture, files, progress);
  }
  job.commit();
}

}  // namespace vxs::app
