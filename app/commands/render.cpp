#include <fmt/core.h>

#include "app/commands/commands.hpp"
#include "app/commands/render_views.hpp"
#include "app/common/report.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/marks/markup_shapes.hpp"
#include "gl/scene/environment.hpp"
#include "gl/scene/overlays.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/job_input.hpp"
#include "volume/pipeline/time_curves.hpp"
#include "volume/streaming/memory_budget.hpp"

namespace vxs::app {
namespace {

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

/// Throws a `UsageError` for an option that the mode or the layout cannot follow.
void checkOptions(const RenderOptions& options, gl::RenderMode mode,
                  const gl::FigureLayout& layout) {
  if (options.iso && mode != gl::RenderMode::Iso) throw UsageError("--iso needs --mode iso");
  if (options.slabMm && layout.hasOnly(gl::ViewKind::Volume))
    throw UsageError("--slab needs --slice, or a layout with a slice");
  if (mode != gl::RenderMode::Cinematic &&
      (options.environment || options.environmentDegrees || options.exposure || options.surfaces ||
       options.bounces || options.aperture || options.focus))
    throw UsageError(
        "--environment, --exposure, --surfaces, --bounces, --aperture and --focus need --mode "
        "cinematic");
  if (options.sweep && !layout.has(*options.sweep) &&
      !(options.sweep == gl::ViewKind::Section && layout.followsCurve()))
    throw UsageError("--sweep: the picture does not have that view");
}

std::vector<std::string> optionsWithoutEffect(const RenderOptions& options, gl::RenderMode mode,
                                              bool showsVolume, bool labelled) {
  std::vector<std::string> notices;
  if (!showsVolume && (options.mode || options.view))
    notices.emplace_back("--mode and --view do not apply to a slice; --slab projects one.");
  if (options.angleDegrees && options.projection == gl::Projection::Parallel)
    notices.emplace_back("--angle does not apply to a parallel projection.");
  if (options.plain && !options.annotations &&
      std::ranges::count(options.markups, Markup::Kind::Curve, &Markup::kind) <
          std::ssize(options.markups))
    notices.emplace_back("--plain omits rulers, arrows and text; add --annotations marks.");
  if (!labelled && (options.labelPlacement || !options.labelOpacities.empty() ||
                    !options.labelPresets.empty())) {
    notices.emplace_back("There are no labels to draw.");
  } else if (options.labelPlacement && (!showsVolume || gl::isProjection(mode))) {
    notices.emplace_back("--label-mode applies only to the modes composite, cinematic and iso.");
  } else if (!options.labelPresets.empty() && !(showsVolume && gl::usesTransferFunction(mode))) {
    notices.emplace_back("--label-preset applies only to the modes composite and cinematic.");
  }
  return notices;
}

/// Notices of marks, labels and options that the finished job does not show.
std::vector<std::string> thingsNotShown(const RenderOptions& options, const gl::PictureJob& job,
                                        const State& result) {
  std::vector<std::string> notices;
  const gl::FigureLayout layout = gl::parseLayout(job.figure.layout);
  const bool isStill = job.animation.kind == gl::Animation::Kind::Still;
  std::vector<gl::MarkupView> slices;
  for (const gl::SliceCamera& slice : job.views.slices) {
    if (layout.has(static_cast<gl::ViewKind>(slice.plane)))
      slices.push_back(
          gl::MarkupView::of(slice.geometry(result.grid, job.views.cursor, job.figure.size),
                             result.grid, job.views.appearance.slabMm, 1));
  }
  const Grid source = result.source->wholeGrid();
  const auto liesInNoSlice = [&](const Markup& markup) {
    return markup.kind != Markup::Kind::Curve &&
           std::ranges::all_of(slices, [&](const gl::MarkupView& view) {
             const gl::MarkupShape shape = gl::shapeOf(markup, source, view);
             return shape.lines.empty() && !shape.captionAt;
           });
  };
  if (!layout.has(gl::ViewKind::Volume)) {
    if (isStill && std::ranges::any_of(markupsOf(options, result.grid, source), liesInNoSlice))
      notices.emplace_back("A ruler, an arrow or a text lies in no slice that is drawn; see --at.");
    if (slices.empty() && (options.zoom != 1 || options.turnDegrees))
      notices.emplace_back(
          "A curved reformation takes --curve-width and --curve-angle, not --zoom and --turn.");
  }
  if (options.framesPerSecond && isStill) notices.emplace_back("--fps applies only to movies.");
  for (const auto& [label, look] : job.views.appearance.labelAppearances) {
    if (!result.labels.empty() && !result.labels.layerOf(label) &&
        !(options.labelOpacities.empty() && options.labelPresets.empty()))
      notices.push_back(
          fmt::format("There is no label {} to draw.", numberOf(label, result.labelStyles)));
  }
  return notices;
}

void checkMemory(const Request& request, const JobInput& job, Engine& engine) {
  if (!request.engine.memory) return;
  const MemoryBudget budget(engine, request.engine.memory);
  const MemoryRequirement requirement =
      inCoreRequirement(engine, job.workspace().steps, *job.outline().scan);
  if (budget.holds(requirement)) return;
  throw OutOfMemory(
      fmt::format("render holds the whole volume, which {}.\nMake a smaller one with process, "
                  "and crop or resample.",
                  budget.shortfall(requirement)));
}

/// The size of the figure's first 3D panel, apart from the gaps.
glm::ivec2 sizeOfVolumePanel(const gl::Figure& figure) {
  const gl::FigureLayout layout = gl::parseLayout(figure.layout);
  const gl::Panel& panel =
      *std::ranges::find(layout.panels, gl::ViewKind::Volume, &gl::Panel::kind);
  return glm::max((panel.end - panel.first) * figure.size / layout.cells, 1);
}

/// One run of `render`. Its constructor checks all that can be checked before the scan is loaded.
class RenderRun {
 public:
  RenderRun(const Request& request, Progress& progress)
      : request_(request),
        options_(request.render),
        progress_(progress),
        presets_(findPresets(options_)),
        input_(request, progress, printNotice, options_.timeSeries),
        storedViews_(options_.resetsViews ? "" : input_.workspace().views) {
    if (!storedViews_.empty()) stored_ = gl::parseViews(storedViews_, {});
    job_ = {request.outputs.volume,
            {},
            figureOf(options_, stored_),
            animationOf(options_),
            {.passes = options_.passes, .denoised = options_.denoised}};
    const gl::Appearance look = stored_ ? stored_->appearance : gl::Appearance();
    const gl::RenderMode mode = options_.mode.value_or(look.mode);
    checkOptions(options_, mode, gl::parseLayout(job_.figure.layout));
    notifyAll(printNotice, gl::checkPictureFormat(job_.path, job_.figure, job_.animation));
    if (mode == gl::RenderMode::Cinematic && showsVolume())
      gl::findEnvironment(options_.environment.value_or(look.cinematic.environment));
    keyFramesAfter({});
    // The number of files may depend on the steps, so a trial shows now whether they can be
    // written.
    OutputFiles(input_.inputs()).create(isOneFile() ? job_.path : gl::framePath(job_.path, 1));
  }

  void run(const gl::Backend& backend) {
    Engine& engine = *backend.engine;
    const Workspace& workspace = input_.workspace();
    checkMemory(request_, input_, engine);
    checkOverlays(options_, predictSteps(workspace.steps, *input_.outline().scan));
    const auto scan = input_.load();
    if ((options_.slabMm > 0 || options_.curveWidth) && !scan->grid.spacingKnown)
      throw UsageError(
          "--slab and --curve-width are in mm, and the voxel spacing is unknown; give it with "
          "--spacing");
    const State result = input_.runSteps(engine, scan);
    job_.views = viewsOf(options_, presets_, storedViews_, engine, result, progress_);
    if (!options_.resetsViews) markups_ = parseMarkups(workspace.measurements);
    for (const Markup& markup : markupsOf(options_, result.grid, scan->wholeGrid())) {
      const bool follows = options_.followsSkeleton && markup.kind == Markup::Kind::Curve;
      markups_.push_back(follows ? alongSkeleton(markup, engine, result, progress_) : markup);
    }
    const gl::FigureContents contents = contentsOf(backend, result, progress_);
    const gl::Appearance& look = job_.views.appearance;
    notifyAll(printNotice,
              optionsWithoutEffect(options_, look.mode, showsVolume(), contents.state.hasLabels()));
    notifyAll(printNotice, thingsNotShown(options_, job_, result));

    gl::OffscreenRenderer renderer(backend.makeFrameFilter);
    if (showsVolume()) {
      job_.views.camera =
          cameraOf(options_, stored_ ? std::optional(stored_->camera) : std::nullopt, result.grid,
                   look, sizeOfVolumePanel(job_.figure),
                   [&] { return renderer.visiblePoints(contents.state, look); });
    }
    if (auto keys = keyFramesAfter(job_.views)) job_.views.keyFrames = std::move(*keys);
    if (const Markup* curve = gl::followedCurve(markups_, job_.views.curve);
        curve != nullptr && gl::parseLayout(job_.figure.layout).followsCurve())
      fmt::print("The curve's length is {}.\n", captionOf(*curve, scan->wholeGrid()));
    gl::writePictures(renderer, job_, contents,
                      options_.timeSeries ? followTime(backend, result) : gl::ContentsAt(),
                      input_.files(), progress_);
    input_.commit();
    if (const Path next = gl::framePath(
            job_.path, job_.animation.frameCount(job_.views, result.grid,
                                                 contents.curveFor(job_.views.curve)) +
                           1);
        !isOneFile() && std::filesystem::exists(next))
      printNotice(fmt::format("{} is left from an earlier, longer series.", displayName(next)));
  }

 private:
  bool isOneFile() const {
    return job_.animation.kind == gl::Animation::Kind::Still || gl::isMovieName(job_.path);
  }
  bool showsVolume() const { return gl::parseLayout(job_.figure.layout).has(gl::ViewKind::Volume); }

  /// Reads the file of key frames, if the options name one.
  std::optional<std::vector<gl::KeyFrame>> keyFramesAfter(const gl::Shot& start) const {
    if (!options_.keyFrames || options_.keyFrames == RenderOptions::kStoredKeyFrames)
      return std::nullopt;
    return gl::parseKeyFrames(readTextFile(*options_.keyFrames), start,
                              displayName(*options_.keyFrames));
  }

  /// Presents only the images that can be drawn.
  gl::FigureContents contentsOf(const gl::Backend& backend, State state, Progress& progress) const {
    std::erase_if(state.otherImages, [&](const auto& image) {
      return !job_.views.appearance.images.contains(image.first);
    });
    return gl::figureContentsOf(backend, state, markups_, job_.views.measuredImage, progress);
  }

  /// Counts the time points, and returns the function that gives the contents at each.
  gl::ContentsAt followTime(const gl::Backend& backend, const State& result) {
    const Workspace& workspace = input_.workspace();
    const Steps& steps = workspace.steps;
    series_ = findTimeSeries(workspace.link, *workspace.scan, kScanName, progress_);
    job_.animation.frames = static_cast<int>(series_.points.size());
    Checkpoints runner(*backend.engine, workspace.scan, 0);
    const auto stateBefore = [&](std::size_t count) {
      return count == steps.size()
                 ? result
                 : runner.run({steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(count)},
                              progress_);
    };
    std::vector<std::string> drawn{kScanName};
    for (const auto& [name, look] : job_.views.appearance.images) drawn.push_back(name);
    return
        [this, &backend,
         stateAt = replayInTime(*backend.engine, series_, steps, stateBefore, drawn)](int point) {
          Progress ofPoint(&progress_);
          gl::FigureContents contents = contentsOf(backend, stateAt(point, ofPoint), ofPoint);
          if (!job_.figure.annotations.empty())
            contents.caption = captionOfTimePoint(series_, point);
          return contents;
        };
  }

  const Request& request_;
  const RenderOptions& options_;
  Progress& progress_;
  Presets presets_;
  JobInput input_;
  std::string storedViews_;
  std::optional<gl::Views> stored_;
  gl::PictureJob job_;
  std::vector<Markup> markups_;
  TimeSeries series_;
};

}  // namespace

void runRender(const Request& request, Progress& progress) {
  RenderRun run(request, progress);
  const gl::EglContext context;
  run.run(chooseDrawingEngine(request.engine));
}

}  // namespace vxs::app
