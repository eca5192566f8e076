// Our side of scripts/benchmark, which supplies the input and reads the results as JSON.
//
//   benchmarks [--benchmark_...] cuda|cpu INPUT OUTPUT_FOLDER STEP...
//
// It times each step on the input, and writes its result as N.raw for the script to check. Of steps
// joined by semicolons, the last is timed. The word `histogram` stands for the engine's histogram.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "app/engine_choice.hpp"
#include "app/report.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/draw/raycaster.hpp"
#include "gl/scene/presets.hpp"
#include "volume/core/text.hpp"
#include "volume/document/document.hpp"
#include "volume/io/open.hpp"
#include "volume/io/output/export.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/primitives/statistics.hpp"

namespace vxs {
namespace {

constexpr int kWarmUps = 3;

/// Each repetition times one call, by the clock, after the same warm-ups as the peer has.
void add(const std::string& name, int repetitions, const std::function<void()>& work) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [work, warm = false](benchmark::State& state) mutable {
                                 for (int i = 0; i < kWarmUps && !warm; ++i) work();
                                 warm = true;
                                 while (state.KeepRunning()) work();
                               })
      ->Iterations(1)
      ->Repetitions(repetitions)
      ->ReportAggregatesOnly()
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

/// What the window does when a slider moves: a new preview, and the 3D view of it.
class SliderMove {
 public:
  SliderMove(const gl::Backend& backend, const std::shared_ptr<const Scan>& scan)
      : document_(
            *backend.engine, scan, backend.engine->capacity() / 3,
            [this, &backend](const State& state) { shown_ = backend.presenter->present(state); }),

        camera_(gl::Camera::framing(scan->grid, gl::Side::Anterior, gl::Projection::Perspective)) {
    Progress progress;
    const Overview values = overviewOf(*backend.engine, document_.state(), progress);
    appearance_ = gl::firstAppearance(scan->grid, values);
    camera_.orbit({-0.4, -0.2});
    camera_.zoom(1.5, scan->grid);  // to fill the frame
    canvas_.resize({1920, 1080});
  }

  void operator()() {
    Progress progress;
    // A repeated step would only be looked up.
    document_.setPreview(
        parseStep(++moves_ % 2 == 0 ? "gaussian sigma=1vox" : "gaussian sigma=1.05vox"), progress);
    raycaster_.draw(shown_, appearance_, camera_, canvas_);
    glFinish();
  }

  gl::Picture picture() const { return canvas_.read(); }

 private:
  gl::ShownState shown_;
  Document document_;
  gl::Appearance appearance_;
  gl::Camera camera_;
  gl::Raycaster raycaster_;
  gl::Canvas canvas_;
  int moves_ = 0;
};

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4)
    throw UsageError("usage: benchmarks cuda|cpu INPUT OUTPUT_FOLDER STEP...");
  const bool onGpu = arguments[0] == "cuda";
  const Path output = arguments[2];
  std::optional<gl::EglContext> context;
  if (onGpu) context.emplace();
  using Choice = app::EngineOptions::Choice;
  const gl::Backend backend =
      onGpu ? app::chooseDrawingEngine({Choice::Cuda}) : app::chooseEngine({Choice::Cpu});
  benchmark::AddCustomContext("engine", backend.summary);
  Engine& engine = *backend.engine;
  Progress progress;
  const auto scan = std::make_shared<const Scan>(
      loadScan(*findVolumes(arguments[1], {}, progress).front(), {}, progress));
  const State source = sourceState(engine, *scan);

  OutputFiles files;
  Provenance provenance(*scan);
  for (std::size_t i = 3; i < arguments.size(); ++i) {
    const Path result = output / fmt::format("{}.raw", i - 3);
    const int repetitions = onGpu ? 31 : 5;
    if (arguments[i] == "histogram") {
      const auto count = [&] {
        return histogramOf({engine, progress}, {*source.intensities, nullptr, {}});
      };
      const Histogram counts = count();
      files.create(result).write(std::as_bytes(std::span(counts)));
      add(arguments[i], repetitions, count);
      continue;
    }
    const std::vector<std::string_view> lines = split(arguments[i], ";");
    State before = source;
    for (const std::string_view line : std::span(lines).first(lines.size() - 1))
      before = parseStep(line).run(before, engine, progress);
    const Step step = parseStep(lines.back());
    VolumeExport(result, step.operation().writes.value(), files)
        .write(engine, step.run(before, engine, progress), provenance, std::nullopt, progress);
    add(arguments[i], repetitions, [&, step, before] {
      step.run(before, engine, progress);
      engine.wait();
    });
  }
  std::optional<SliderMove> sliderMove;
  if (onGpu) add("frame", 31, std::ref(sliderMove.emplace(backend, scan)));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // they hold volumes of the engine
  if (sliderMove) gl::writePng(sliderMove->picture(), files.create(output / "frame.png"));
  files.commit();
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
