#include "app/commands/render_views.hpp"

#include <fmt/core.h>
#include <glm/trigonometric.hpp>

#include "volume/core/text.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::app {
namespace {

void take(auto& setting, const auto& option) {
  if (option)
    setting = *option;  // NOLINT(bugprone-optional-value-conversion): some settings are optional
}

/// The patient position of the voxel that `option` gave, which must lie in the volume.
glm::dvec3 positionOf(const glm::dvec3& voxel, const Grid& grid, std::string_view option) {
  if (glm::clamp(voxel, glm::dvec3(0), toVector(grid.size) - 1.0) != voxel) {
    throw UsageError(fmt::format("{}: {:g},{:g},{:g} lies outside the {} voxels", option, voxel.x,
                                 voxel.y, voxel.z, formatSize(grid.size)));
  }
  return grid.position(voxel);
}

void takeCuts(gl::Views& views, const Grid& grid, const RenderOptions& options) {
  gl::Clipping& clipping = views.appearance.clipping;
  if (const auto& box = options.crop) {
    if (!fitsIn(*box, grid.size))
      throw UsageError(
          fmt::format("--crop: the box reaches outside the {} voxels", formatSize(grid.size)));
    clipping.cropLow = toVector(box->origin) / toVector(grid.size);
    clipping.cropHigh = toVector(box->end()) / toVector(grid.size);
  }
  if (options.clip) clipping.plane = {views.cursor, *options.clip};
  clipping.solid = clipping.solid || options.solidCut;
}

void takeCinematic(gl::Cinematic& settings, const Grid& grid, const RenderOptions& options) {
  take(settings.environment, options.environment);
  take(settings.environmentDegrees, options.environmentDegrees);
  take(settings.exposure, options.exposure);
  take(settings.surfaces, options.surfaces);
  take(settings.bounces, options.bounces);
  take(settings.aperture, options.aperture);
  if (options.focus) settings.focus = positionOf(*options.focus, grid, "--focus");
}

void takeAppearance(gl::Appearance& look, const IntensitySummary& values,
                    const RenderOptions& options) {
  if (options.mode && look.projectionWindow == gl::projectionWindowFor(look.mode, values))
    look.projectionWindow = gl::projectionWindowFor(*options.mode, values);
  take(look.mode, options.mode);
  if (options.window) {
    look.window = look.projectionWindow = *options.window;
    look.colourMap = gl::ColourMap::Grey;
    look.inverted = false;
  }
  take(look.isoValue, options.iso);
  take(look.gloss, options.gloss);
  take(look.colourMap, options.colourMap);
  take(look.nearest, options.nearest);
  take(look.shadows, options.shadows);
  take(look.slabMm, options.slabMm);
  take(look.slabMode, options.slabMode);
  take(look.labelPlacement, options.labelPlacement);
  look.inverted = look.inverted || options.invert;
  look.showLabels = look.showLabels && !options.hideLabels;
  if (options.plain) look.background = gl::Background::Black;
  take(look.background, options.background);
}

void takeOverlay(gl::ImageAppearance& look, const std::string& name, const RenderOptions& options) {
  look.visible = true;
  for (const std::string& key : {std::string(), name}) {
    const auto given = options.overlayOptions.find(key);
    if (given == options.overlayOptions.end()) continue;
    take(look.window, given->second.window);
    take(look.colourMap, given->second.colourMap);
    take(look.opacity, given->second.opacity);
    take(look.mode, given->second.mode);
  }
}

void takeLabels(gl::LabelAppearances& looks, const RenderOptions& options, const Presets& presets,
                const State& result, const IntensitySummary& values) {
  LabelStyles styles = result.labelStyles;
  for (const auto& [labels, opacity] : options.labelOpacities) {
    for (const Level label : resolveLabels(LabelQuery{labels}, result.labels, styles))
      looks[label] = {true, opacity, looks[label].transfer};
  }
  for (const auto& [labels, preset] : options.labelPresets) {
    const gl::TransferFunction function = preset == RenderOptions::kNoPreset
                                              ? gl::TransferFunction::transparent()
                                              : presets.at(preset).functionFor(result.grid, values);
    for (const Level label : resolveLabels(LabelQuery{labels}, result.labels, styles))
      looks[label] = {true, looks[label].opacity, function};
  }
  gl::checkLabelFunctions(looks);
}

/// `--turn` and `--zoom` belong to the 3D view if there is one, and otherwise to the slices.
void takeSlices(gl::Views& views, const Grid& grid, const RenderOptions& options) {
  const glm::dvec2 radians = glm::radians(options.turnDegrees.value_or(glm::dvec2(0)));
  for (gl::SliceCamera& slice : views.slices) {
    gl::Camera turning{slice.axes()};
    turning.turn(radians.x, radians.y);
    slice.obliqueAxes = turning.axes;
    slice.zoom *= options.zoom;
    if (options.at && options.zoom > 1)
      slice.shift = turning.axes.project(views.cursor - grid.centre());
  }
}

/// The normal of the standard slice view whose plane the voxels `points` leave least.
glm::dvec3 normalOfFlattestView(const std::vector<glm::dvec3>& points, const Grid& grid) {
  std::vector<glm::dvec3> normals;
  normals.reserve(gl::kPlaneNames.size());
  for (const gl::Shot shot; const gl::SliceCamera& slice : shot.slices)
    normals.push_back(slice.axes().towardsViewer());
  return std::ranges::min(normals, {}, [&](const glm::dvec3& normal) {
    const auto heightOf = [&](const glm::dvec3& point) {
      return glm::dot(grid.position(point), normal);
    };
    const auto [lowest, highest] = std::ranges::minmax(points, {}, heightOf);
    return heightOf(highest) - heightOf(lowest);
  });
}

Grid gridOfBox(Grid grid, const Box& box) {
  grid.origin = grid.position(toVector(box.origin));
  grid.size = box.size;
  return grid;
}

/// Fits the camera for each frame of a turntable with `fit`, and keeps the widest.
void fitEveryFrame(gl::Camera& camera, int frames, const std::function<double(gl::Camera)>& fit) {
  constexpr int kMostTried = 72;
  frames = std::min(frames, kMostTried);
  for (int frame = 0; frame < frames; ++frame) {
    const double radius = fit(gl::onTurntable(camera, frame, frames));
    camera.radius = frame == 0 ? radius : std::max(camera.radius, radius);
  }
}

}  // namespace

gl::Animation animationOf(const RenderOptions& options) {
  using enum gl::Animation::Kind;
  gl::Animation animation;
  if (options.turntable) animation = {Turntable, *options.turntable};
  if (options.sweep) animation = {Sweep, options.frames.value_or(0), *options.sweep};
  if (options.keyFrames) animation = {KeyFrames};
  if (options.timeSeries) animation = {.kind = TimeSeries, .framesPerSecond = 10};
  take(animation.framesPerSecond, options.framesPerSecond);
  return animation;
}

gl::Figure figureOf(const RenderOptions& options, const std::optional<gl::Views>& stored) {
  gl::Figure figure;
  if (stored && !stored->annotated) figure.annotations = {gl::Annotation::Markups};
  if (stored) take(figure, stored->figure);
  const auto hasCurve = std::ranges::count(options.markups, Markup::Kind::Curve, &Markup::kind) > 0;
  const bool choosesVolume = options.mode || options.view || options.turntable;
  if (choosesVolume && !gl::parseLayout(figure.layout).has(gl::ViewKind::Volume))
    figure.layout = "3d";
  if (hasCurve && !choosesVolume) figure.layout = "curved";
  if (options.sweep)
    figure.layout = gl::kViewKindNames.at(static_cast<std::size_t>(*options.sweep));
  if (options.slice) figure.layout = gl::kPlaneNames.at(static_cast<std::size_t>(*options.slice));
  take(figure.layout, options.layout);
  take(figure.size, options.size);
  take(figure.dpi, options.dpi);
  if (options.plain) figure.annotations.clear();
  take(figure.annotations, options.annotations);
  if (options.plain || options.background)
    figure.transparent = options.background == gl::Background::Transparent;
  return figure;
}

Presets findPresets(const RenderOptions& options) {
  Presets presets;
  if (!options.preset.empty()) presets[options.preset] = gl::findPreset(options.preset);
  for (const auto& [labels, preset] : options.labelPresets) {
    if (preset != RenderOptions::kNoPreset) presets[preset] = gl::findPreset(preset);
  }
  return presets;
}

gl::Views viewsOf(const RenderOptions& options, const Presets& presets, const std::string& stored,
                  Engine& engine, const State& result, Progress& progress) {
  const Grid& grid = result.grid;
  const IntensitySummary values = intensitySummaryOf(engine, result, progress);
  const gl::Appearance fitted = gl::initialAppearance(grid, values);
  gl::Views views{{.appearance = fitted, .camera = {}, .cursor = gl::middleVoxel(grid)}};
  if (!stored.empty()) views = gl::parseViews(stored, views);
  // The stored windows and colours may belong to another quantity than these steps give.
  if (views.derivation && views.derivation != result.derivation)
    gl::copyValueSettings(views.appearance, fitted);
  views.cursor =
      options.at ? positionOf(*options.at, grid, "--at") : gl::clampToVolume(grid, views.cursor);

  gl::Appearance& look = views.appearance;
  if (!options.preset.empty()) presets.at(options.preset).applyTo(look, grid, values);
  takeAppearance(look, values, options);
  takeCinematic(look.cinematic, grid, options);
  takeCuts(views, grid, options);
  takeLabels(look.labelAppearances, options, presets, result, values);
  for (const std::string& name : options.overlays) {
    if (!look.images.contains(name))
      look.images[name] =
          gl::initialImageAppearance(intensitySummaryOf(engine, result.focusedOn(name), progress));
    takeOverlay(look.images[name], name, options);
  }
  if (!gl::parseLayout(figureOf(options, views).layout).has(gl::ViewKind::Volume))
    takeSlices(views, grid, options);
  if (std::ranges::count(options.markups, Markup::Kind::Curve, &Markup::kind) > 0) views.curve = {};
  take(views.curve.degrees, options.curveDegrees);
  take(views.curve.place, options.curvePlace);
  take(views.curve.widthMm, options.curveWidth);
  return views;
}

gl::Camera cameraOf(const RenderOptions& options, const std::optional<gl::Camera>& stored,
                    const Grid& grid, const gl::Appearance& appearance, glm::ivec2 size,
                    const std::function<std::vector<glm::dvec3>()>& visiblePoints) {
  gl::Camera camera = stored.value_or(gl::Camera());
  if (options.view) camera.axes = gl::axesFrom(*options.view);
  take(camera.projection, options.projection);
  if (options.angleDegrees) camera.tanHalfFov = std::tan(glm::radians(*options.angleDegrees) / 2);
  if (const auto& turn = options.turnDegrees)
    camera.turn(glm::radians(turn->x), glm::radians(turn->y));

  // A projection's picture is the box itself, and along an axis its pixels must match the voxels.
  const bool fitsBox = options.framing ? options.framing == RenderOptions::Framing::Volume
                                       : gl::isProjection(appearance.mode);
  const int frames = options.turntable.value_or(1);
  if (stored && !options.view && !options.framing && !options.crop) {
    if (options.at) camera.target = grid.position(*options.at);
  } else if (fitsBox) {
    const Grid box = options.crop && !options.framing ? gridOfBox(grid, *options.crop) : grid;
    fitEveryFrame(camera, frames, [&](gl::Camera later) {
      later.frame(box);
      return later.radius;
    });
    camera.target = options.at ? grid.position(*options.at) : box.centre();
  } else {
    const std::vector<glm::dvec3> points = visiblePoints();
    camera.radius = grid.finestSpacing();
    camera.frame(points, size);
    if (options.at) camera.target = grid.position(*options.at);
    fitEveryFrame(camera, frames,
                  [&](const gl::Camera& later) { return later.radiusToShow(points, size); });
  }
  camera.radius /= options.zoom;
  return camera;
}

std::vector<Markup> markupsOf(const RenderOptions& options, const Grid& grid, const Grid& source) {
  std::vector<Markup> markups = options.markups;
  for (Markup& markup : markups) {
    const std::string option =
        "--" + lowerCase(Markup::kKindNames.at(static_cast<std::size_t>(markup.kind)));
    for (glm::dvec3& point : markup.points) point = source.index(positionOf(point, grid, option));
    markup.normal = normalOfFlattestView(markup.points, source) * source.direction;
    if (markup.kind == Markup::Kind::Curve && !markup.curve(source))
      throw UsageError("--curve: a curve needs two different points");
  }
  return markups;
}

}  // namespace vxs::app
