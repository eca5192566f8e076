// The timer behind scripts/benchmark render, which supplies the input and reads the JSON results.
//
//   render-timer INPUT PRESET WxH ZOOM RIGHT,UP REPEATS PICTURE.png
//
// The camera frames the volume from the front, orbits by RIGHT,UP degrees, and zooms by ZOOM.

#include <fmt/core.h>

#include <chrono>
#include <glm/trigonometric.hpp>

#include "app/common/engine_choice.hpp"
#include "app/common/option_values.hpp"
#include "app/common/report.hpp"
#include "gl/core/context.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/raycast/progressive_raycaster.hpp"
#include "gl/scene/presets.hpp"
#include "tests/support/pictures.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {
namespace {

/// The median time of `work` after one warm-up call. OpenGL's timer queries miss software rendering
/// and CUDA, so `byClock` selects the wall clock for those.
double milliseconds(int repeats, bool byClock, const std::function<void()>& work) {
  GLuint query = 0;
  glCreateQueries(GL_TIME_ELAPSED, 1, &query);
  std::vector<double> times;
  work();
  for (int i = 0; i < repeats; ++i) {
    glFinish();
    const auto start = std::chrono::steady_clock::now();
    glBeginQuery(GL_TIME_ELAPSED, query);
    work();
    glEndQuery(GL_TIME_ELAPSED);
    glFinish();
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(query, GL_QUERY_RESULT, &nanoseconds);
    times.push_back(byClock ? elapsed.count() : static_cast<double>(nanoseconds) / 1e6);
  }
  glDeleteQueries(1, &query);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void report(std::string_view name, double value) {
  fmt::print(",\n\"{}\": {}", name, value);
  static_cast<void>(std::fflush(stdout));
}

/// Reports the denoiser's time and error, and leaves the converged picture in `canvas`.
void reportConvergence(gl::Raycaster& raycaster, const gl::RenderInput& input,
                       gl::AccumulationBuffer& frame, const gl::Canvas& canvas, int repeats) {
  constexpr int kEarlyPasses = 4;
  int done = 0;
  const auto pictureAfter = [&](int passes) {
    for (; done < passes; ++done) raycaster.cast(input, {done, true, frame.allRows()}, frame);
    frame.toneMap(input.appearance, 1, canvas, frame.allRows());
    return canvas.read();
  };
  const gl::Picture raw = pictureAfter(kEarlyPasses);
  report("filter_ms", milliseconds(repeats, true, [&] {
           frame.toneMapFiltered(input.appearance, kEarlyPasses, canvas);
         }));
  const gl::Picture filtered = canvas.read();
  if (!frame.hasFilter()) throw Error("the CUDA pass failed");
  const gl::Picture converged = pictureAfter(gl::passesToConverge(input.appearance));
  report("raw_error", test::rootMeanSquareError(raw, converged));
  report("filtered_error", test::rootMeanSquareError(filtered, converged));
}

/// Drives the cinematic mode as the window does once the view has stopped. Reports when the first
/// denoised picture stands, and the error after two seconds, on a scale of 0 to 1.
void reportCinematic(const gl::Backend& backend, const gl::RenderInput& shaded,
                     const gl::Canvas& canvas, int repeats) {
  using Clock = std::chrono::steady_clock;
  constexpr int kReferencePasses = 2048;
  gl::Appearance appearance = shaded.appearance;
  appearance.mode = gl::RenderMode::Cinematic;
  const gl::RenderInput input{shaded.state, appearance, shaded.camera};
  gl::ProgressiveRaycaster view(backend.makeFrameFilter);
  report("cinematic_first_ms", milliseconds(repeats, true, [&] {
           view.restart();
           while (!view.isLit()) view.draw(input, canvas.target());
         }));
  view.restart();
  for (const auto start = Clock::now();
       Clock::now() - start < std::chrono::seconds(2) && !view.isDone();)
    view.draw(input, canvas.target());
  const gl::Picture early = canvas.read();

  gl::Raycaster raycaster;
  gl::AccumulationBuffer frame(backend.makeFrameFilter);
  frame.setRegion(gl::Region::whole(canvas.size()));
  int done = 0;
  const auto cast = [&] { raycaster.cast(input, {done++, true, frame.allRows()}, frame); };
  report("cinematic_pass_ms", milliseconds(repeats, false, cast));
  report("cinematic_filter_ms",
         milliseconds(repeats, true, [&] { frame.toneMapFiltered(appearance, done, canvas); }));
  while (done < kReferencePasses) cast();
  frame.toneMap(appearance, 1, canvas, frame.allRows());
  report("cinematic_error_after_2s", test::rootMeanSquareError(early, canvas.read()) / 255);
}

/// Adds a second image of the same size to `state`, as floats, which glows from 0 upward.
void addOverlay(const gl::Backend& backend, const State& source, const IntensitySummary& values,
                gl::ShownState& state, gl::Appearance& appearance) {
  Progress progress;
  state = backend.presenter->present(
      parseStep("calculate expr=scan out=second").run(source, *backend.engine, progress));
  const double high = values.range.high;
  appearance.images["second"] = {.window = {std::max(values.range.low, 0.0), high}};
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 7)
    throw UsageError("usage: render-timer INPUT PRESET WxH ZOOM RIGHT,UP REPEATS PICTURE.png");
  const gl::EglContext context;
  const gl::ContextInfo info = gl::describeContext();
  const gl::Backend backend = app::chooseDrawingEngine({});
  Progress progress;
  const State source = sourceState(
      *backend.engine, loadScan(*findVolumes(arguments[0], {}, progress).front(), {}, progress));
  const IntensitySummary values = intensitySummaryOf(*backend.engine, source, progress);
  gl::ShownState state = backend.presenter->present(source);

  gl::Appearance appearance;
  appearance.background = gl::Background::Black;
  gl::findPreset(arguments[1]).applyTo(appearance, state.grid, values);
  auto camera = gl::Camera::framing(state.grid, gl::Side::Anterior, gl::Projection::Perspective);
  const glm::dvec2 turn = glm::radians(app::parseAngles(arguments[4]));
  camera.turn(turn.x, turn.y);
  camera.radius /= app::parseValue(arguments[3]);
  const gl::RenderInput input{state, appearance, camera};
  gl::Canvas canvas;
  canvas.resize(app::parsePictureSize(arguments[2]));
  gl::AccumulationBuffer frame(backend.makeFrameFilter);
  frame.setRegion(gl::Region::whole(canvas.size()));

  const int repeats = app::countUpTo(1000)(arguments[5]);
  const auto timeOfFrame = [&](gl::Raycaster& raycaster, bool shadows) {
    return milliseconds(repeats, info.software, [&] {
      raycaster.cast(input, {0, shadows, frame.allRows()}, frame);
      frame.toneMap(appearance, 1, canvas, frame.allRows());
    });
  };
  gl::Raycaster raycaster;
  gl::Raycaster withoutSkipping({.skipping = false});
  fmt::print(R"({{"renderer": "{}")", info.renderer);
  report("camera_mm", camera.distance());
  report("view_degrees", 2 * glm::degrees(std::atan(camera.tanHalfFov)));
  report("unskipped_ms", timeOfFrame(withoutSkipping, false));
  report("shadowed_ms", timeOfFrame(raycaster, true));
  report("shaded_ms", timeOfFrame(raycaster, false));
  report("covered", static_cast<double>(test::brightPart(canvas.read()).pixels) / canvas.size().x /
                        canvas.size().y);
  if (const gl::Appearance alone = appearance; !info.software) {
    addOverlay(backend, source, values, state, appearance);
    report("fused_ms", timeOfFrame(raycaster, false));
    appearance = alone;
  }
  report("rebuild_ms", milliseconds(repeats, info.software, [&] {
           state.intensitiesVersion = {};
           raycaster.prepare(input, false);
         }));
  if (frame.hasFilter()) reportConvergence(raycaster, input, frame, canvas, repeats);
  if (frame.hasFilter() && voxelCount(state.grid.size) <= 512 * 512 * 512)
    reportCinematic(backend, input, canvas, repeats);
  fmt::print("}}\n");
  OutputFiles files;
  gl::writePng(canvas.read(), files.create(arguments[6]));
  files.commit();
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
