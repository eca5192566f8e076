// The timer behind scripts/benchmark, which supplies the input and reads the results as JSON.
//
//   benchmarks [--benchmark_...] cuda|cpu INPUT OUTPUT_FOLDER STEP...
//
// It times each step on the input, and writes its result as N.raw for the script to check, unless
// the folder is `-`. Of steps joined by semicolons, the last is timed. `histogram` stands for the
// engine's histogram. After `frame:`, all the steps and their 3D view are timed, and that is
// written as N.png. After `mesh:`, the steps' labels are extracted and smoothed by 20 rounds.
// After `table:`, their components are measured, with their axes.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <map>

#include "app/common/engine_choice.hpp"
#include "app/common/report.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/raycast/raycaster.hpp"
#include "gl/scene/presets.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/mesh/smoothing.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/document/document.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/io/open.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/label_export.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs {
namespace {

/// Registers a benchmark that times single calls of `work` by wall clock, after three warm-up
/// calls. Slow calls get fewer repetitions and fewer warm-ups.
void measure(const std::string& name, const std::function<void()>& work) {
  constexpr double kSecondsForAll = 0.25;
  const auto seconds = [&] {
    const auto start = Progress::Clock::now();
    work();
    return std::chrono::duration<double>(Progress::Clock::now() - start).count();
  };
  double once = seconds();
  for (int i = 1; i < 3 && once < kSecondsForAll; ++i) once = seconds();
  benchmark::RegisterBenchmark(name.c_str(),
                               [work](benchmark::State& state) {
                                 while (state.KeepRunning()) work();
                               })
      ->Iterations(1)
      ->Repetitions(static_cast<int>(std::clamp(kSecondsForAll / once, 3.0, 31.0)) | 1)
      ->ReportAggregatesOnly()
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

/// Imitates the window when the user moves the first step's `sigma` slider: it previews the whole
/// list of steps and renders the 3D view.
class SliderMove {
 public:
  SliderMove(const gl::Backend& backend, const std::shared_ptr<const Scan>& scan, Steps steps)
      : document_(
            *backend.engine, scan, backend.engine->capacity() / 3,
            [this, &backend](const State& state) { shown_ = backend.presenter->present(state); }),
        steps_(std::move(steps)),
        camera_(gl::Camera::framing(scan->grid, gl::Side::Anterior, gl::Projection::Perspective)) {
    Progress progress;
    const IntensitySummary values =
        intensitySummaryOf(*backend.engine, document_.state(), progress);
    appearance_ = gl::initialAppearance(scan->grid, values);
    camera_.orbit({-0.4, -0.2});
    camera_.zoom(1.5, scan->grid);  // makes the volume fill the frame
    canvas_.resize({1920, 1080});
  }

  void operator()() {
    Progress progress;
    Steps moved = steps_;
    // Sigma alternates, because an unchanged list would be served from the cache.
    auto sigma = moved.front().get<Length>("sigma");
    sigma.amount *= ++moves_ % 2 == 0 ? 1 : 1.05;
    moved.front().set("sigma", sigma);
    document_.previewList(moved, progress);
    raycaster_.draw(shown_, appearance_, camera_, canvas_);
    glFinish();
  }

  gl::Picture picture() const { return canvas_.read(); }

 private:
  gl::ShownState shown_;
  Document document_;
  Steps steps_;
  gl::Appearance appearance_;
  gl::Camera camera_;
  gl::Raycaster raycaster_;
  gl::Canvas canvas_;
  int moves_ = 0;
};

/// Splits steps at semicolons before a letter. A semicolon before a number separates points.
Steps stepsOf(const std::string& joined) {
  std::string lines = joined;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (lines[i - 1] == ';' && std::isalpha(static_cast<unsigned char>(lines[i])) != 0)
      lines[i - 1] = '\n';
  }
  return parseRecipe(lines, joined);
}

class Suite {
 public:
  /// `after` is the path of a second image of that name, or empty.
  Suite(const gl::Backend& backend, const Path& input, const Path& after)
      : backend_(backend),
        engine_(*backend.engine),
        scan_(load(input, after)),
        source_(sourceState(engine_, *scan_)) {}

  /// Adds a benchmark. `result` is its output path without an extension, or empty for no output.
  void add(const std::string& name, Path result) {
    constexpr std::string_view kFrame = "frame:";
    if (name.starts_with(kFrame))
      return addFrame(name, stepsOf(name.substr(kFrame.size())), result);
    constexpr std::string_view kMesh = "mesh:";
    if (name.starts_with(kMesh)) return addMesh(name, stepsOf(name.substr(kMesh.size())));
    constexpr std::string_view kTable = "table:";
    if (name.starts_with(kTable)) return addTable(name, stepsOf(name.substr(kTable.size())));
    if (!result.empty()) result += ".raw";
    name == "histogram" ? addHistogram(name, result) : addStep(name, stepsOf(name), result);
  }

  void run() {
    files_.commit();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::ClearRegisteredBenchmarks();  // the benchmarks hold the engine's volumes
  }

 private:
  std::shared_ptr<const Scan> load(const Path& input, const Path& after) {
    const auto scanIn = [&](const Path& path) {
      return std::make_shared<Scan>(
          loadScan(*findVolumes(path, {}, progress_).front(), {}, progress_));
    };
    const auto scan = scanIn(input);
    if (!after.empty()) linkImage(*scan, "after", scanIn(after), nullptr);
    return scan;
  }

  void addFrame(const std::string& name, const Steps& steps, Path result) {
    const auto move = std::make_shared<SliderMove>(backend_, scan_, steps);
    measure(name, [move] { (*move)(); });
    if (!result.empty()) gl::writePng(move->picture(), files_.create(result += ".png"));
  }

  void addHistogram(const std::string& name, const Path& result) {
    const auto count = [this] {
      return histogramOf({engine_, progress_}, {*source_.intensities, nullptr, {}});
    };
    const Histogram counts = count();
    if (!result.empty()) files_.create(result).write(std::as_bytes(std::span(counts)));
    measure(name, count);
  }

  const State& stateAfter(const Steps& steps) {
    const auto [entry, isNew] = inputs_.try_emplace(linesOf(steps), source_);
    for (const Step& step : isNew ? steps : Steps{})
      entry->second = step.run(entry->second, engine_, progress_);
    return entry->second;
  }

  void addMesh(const std::string& name, const Steps& steps) {
    measure(name, [this, &state = stateAfter(steps)] {
      const ExecutionContext context{engine_, progress_};
      MarchingCubes(context, state, state.labels.layers.at(0), false)
          .forEachPart(INT64_MAX, [&](const EngineMesh& mesh, std::size_t /*repeated*/) {
            smooth(context, mesh, {.smoothing = 20});
          });
      engine_.wait();
    });
  }

  void addTable(const std::string& name, const Steps& steps) {
    measure(name, [this, &state = stateAfter(steps)] {
      measureComponents({engine_, progress_}, state, Connectivity::Faces,
                        [](const LabelStatistics& /*row*/) {}, {.axes = true});
    });
  }

  void addStep(const std::string& name, Steps steps, const Path& result) {
    const Step step = steps.back();
    steps.pop_back();
    State before = stateAfter(steps);
    if (step.operation().name == "saved-labels") {
      // The labels so far stand for those of a workspace.
      Scan reopened = *scan_;
      reopened.savedLabels.layers = downloaded(engine_, before.labels);
      before.source = std::make_shared<const Scan>(reopened);
    }
    if (!result.empty()) {
      const State after = step.run(before, engine_, progress_);
      benchmark::AddCustomContext("level of " + name, fmt::format("{}", after.scale.step));
      Provenance provenance(*scan_);
      if (step.operation().writes == Role::Labels) {
        LabelExport file(result, files_);
        file.write(after, slicesOf(downloaded(engine_, after.labels)), provenance, progress_);
        file.finish();
      } else {
        VolumeExport(result, files_).write(engine_, after, provenance, std::nullopt, progress_);
      }
    }
    measure(name, [this, step, before] {
      step.run(before, engine_, progress_);
      engine_.wait();
    });
  }

  const gl::Backend& backend_;
  Engine& engine_;
  Progress progress_;
  std::shared_ptr<const Scan> scan_;
  State source_;
  std::map<std::vector<std::string>, State> inputs_;
  OutputFiles files_;
};

int run(std::vector<std::string> arguments) {
  constexpr std::string_view kAfter = "--after=";
  Path after;
  if (!arguments.empty() && arguments.front().starts_with(kAfter)) {
    after = arguments.front().substr(kAfter.size());
    arguments.erase(arguments.begin());
  }
  if (arguments.size() < 4)
    throw UsageError("usage: benchmarks [--after=IMAGE] cuda|cpu INPUT OUTPUT_FOLDER|- STEP...");
  const bool onGpu = arguments[0] == "cuda";
  std::optional<gl::EglContext> context;
  if (onGpu) context.emplace();
  using Choice = EngineOptions::Choice;
  const gl::Backend backend =
      onGpu ? app::chooseDrawingEngine({Choice::Cuda}) : app::chooseEngine({Choice::Cpu});
  benchmark::AddCustomContext("engine", backend.summary);
  Suite suite(backend, arguments[1], after);
  for (std::size_t i = 3; i < arguments.size(); ++i)
    suite.add(arguments[i],
              arguments[2] == "-" ? Path() : Path(arguments[2]) / std::to_string(i - 3));
  suite.run();
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
