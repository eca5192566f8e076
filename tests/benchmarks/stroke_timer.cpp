// Times a brush stroke and its undo after many earlier steps; fails if the GPU misses its target.
//
//   stroke-timer cuda|cuda-no-interop|cpu [SIDE [STROKES]]

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "app/common/engine_choice.hpp"
#include "app/common/report.hpp"
#include "gl/core/egl_context.hpp"
#include "gl/draw/slice_renderer.hpp"
#include "gl/scene/presets.hpp"
#include "volume/document/document.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {
namespace {

constexpr double kTargetMs = 16;
constexpr int kRepetitions = 31;

/// A paint step with a brush of radius 8, dragged through 20 points about 3 voxels apart.
Step randomStroke(std::mt19937& random, int side) {
  std::uniform_real_distribution<double> anywhere(0, side);
  std::uniform_real_distribution<double> onwards(0, 4);
  Points points{{anywhere(random), anywhere(random), anywhere(random)}};
  while (points.size() < 20)
    points.push_back(points.back() + glm::dvec3{onwards(random), onwards(random), 0});
  Step step = parseStep("paint points=0,0,0 radius=8vox label=2");
  step.set("points", points);
  return step;
}

/// Draws the three slice views offscreen.
class Views {
 public:
  Views(const Grid& grid, const IntensitySummary& values)
      : appearance_(gl::initialAppearance(grid, values)) {
    canvas_.resize({960, 540});
  }

  void draw(const gl::ShownState& shown) {
    for (const gl::Plane plane : {gl::Plane::Axial, gl::Plane::Coronal, gl::Plane::Sagittal}) {
      slicer_.draw(
          shown, appearance_,
          gl::SliceCamera{plane}.geometry(shown.grid, gl::middleVoxel(shown.grid), canvas_.size()),
          canvas_);
    }
  }

 private:
  gl::Appearance appearance_;
  gl::SliceRenderer slicer_;
  gl::Canvas canvas_;
};

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments[0] != "cpu" && !arguments[0].starts_with("cuda")))
    throw UsageError("usage: stroke-timer cuda|cuda-no-interop|cpu [SIDE [STROKES]]");
  const bool onGpu = arguments[0] != "cpu";
  const int side = arguments.size() > 1 ? std::stoi(arguments[1]) : 512;
  const int strokes = arguments.size() > 2 ? std::stoi(arguments[2]) : 500;
  const gl::EglContext context;
  using Choice = EngineOptions::Choice;
  const gl::Backend backend =
      app::chooseDrawingEngine({onGpu ? Choice::Cuda : Choice::Cpu, arguments[0] == "cuda"});
  Progress progress;
  gl::ShownState shown;
  Document document(*backend.engine,
                    std::make_shared<const Scan>(makePhantom({side, side, side}, progress)),
                    backend.engine->capacity() / 3,
                    [&](const State& state) { shown = backend.presenter->present(state); });
  Views views(shown.grid, intensitySummaryOf(*backend.engine, document.state(), progress));
  std::mt19937 random(side);
  const auto paint = [&] { document.append({randomStroke(random, side)}, progress); };
  document.append({parseStep("threshold min=300")}, progress);
  for (int number = 0; number < strokes; ++number) paint();
  views.draw(shown);
  glFinish();

  fmt::print("{}, {}³, after {} strokes\n\n", backend.summary, side, strokes);
  fmt::print("| Change | To its textures, ms | With three slices, ms | The slowest, ms |\n");
  fmt::print("| --- | --- | --- | --- |\n");
  bool met = true;
  const auto time = [&](const char* name, const std::function<void()>& change) {
    std::vector<double> changed;
    std::vector<double> drawn;
    for (int repetition = 0; repetition < kRepetitions; ++repetition) {
      const auto finished = [start = Progress::Clock::now()] {
        glFinish();
        return std::chrono::duration<double, std::milli>(Progress::Clock::now() - start).count();
      };
      change();
      changed.push_back(finished());
      views.draw(shown);
      drawn.push_back(finished());
    }
    std::ranges::sort(changed);
    std::ranges::sort(drawn);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} |\n", name, changed[kRepetitions / 2],
               drawn[kRepetitions / 2], drawn.back());
    met = met && drawn[kRepetitions / 2] <= kTargetMs;
  };
  time("a new stroke", paint);
  time("undo", [&] { document.undo(progress); });
  time("redo", [&] { document.redo(progress); });
  time("a stroke being drawn", [&] { document.setPreview(randomStroke(random, side), progress); });
  if (onGpu && !met) throw Error(fmt::format("a median is over the target of {} ms", kTargetMs));
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
