// Times changes in the real window until all four views have drawn them, and fails if the GPU
// misses its target. The changes are a slider move in the first of five steps, and a brush stroke
// and its undo after many earlier strokes. With `learn`, the change is a stroke that corrects a
// classifier of four labels on 256^3 voxels.
//
//   window-timer [SIDE [STROKES]] | learn

#include "tests/ui/window_driver.hpp"
#include "ui/views/volume_view.hpp"

#include <fmt/core.h>

#include <QAction>
#include <QElapsedTimer>
#include <QTimer>

#include "app/common/report.hpp"
#include "ui/context/app_context.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr double kTargetMs = 16;
constexpr double kLearningTargetMs = 300;
constexpr int kRepetitions = 31;
constexpr const char* kChain =
    "gaussian sigma=1vox\nthreshold min=300\nopen radius=1vox\nislands keep=1\nfill-holes";

struct Times {
  double arrived = 0;  ///< Milliseconds until the window has the new state.
  double drawn = 0;
};

/// Times a change without the display's own latency, which dominates on a virtual display. Timing
/// starts after the previous frame is out, repaints are held back until the new state arrives, and
/// timing ends when Qt starts to compose the views.
class Stopwatch : public QObject {
 public:
  explicit Stopwatch(WindowDriver& driver) : driver_(driver) {
    driver.window().installEventFilter(this);
  }

  Times timesOf(const std::function<void()>& change) {
    auto& view = driver_.find<ui::VolumeView>("view-3d");
    const ui::Session& session = driver_.window().session();
    QEventLoop loop;
    QElapsedTimer timer;
    Times times;
    const auto elapsed = [&] { return static_cast<double>(timer.nsecsElapsed()) / 1e6; };
    connect(&session, &ui::Session::failed, &loop, [&] { loop.exit(1); });
    connect(&session, &ui::Session::changed, &loop, [&] {
      times.arrived = elapsed();
      waiting_ = false;
      if (std::exchange(held_, false))
        QCoreApplication::postEvent(&driver_.window(), new QEvent(QEvent::UpdateRequest));
    });
    connect(&view, &QOpenGLWidget::aboutToCompose, &loop, [&] {
      if (waiting_ || times.drawn > 0) return;
      view.makeCurrent();
      glFinish();
      times.drawn = elapsed();
      loop.quit();
    });
    constexpr int kMillisecondsForTheDisplay = 100;
    QTest::qSleep(kMillisecondsForTheDisplay);
    waiting_ = true;
    QTimer::singleShot(0, &loop, [&] {
      timer.start();
      change();
    });
    if (loop.exec() != 0) throw Error(driver_.message().toStdString());
    return times;
  }

  bool eventFilter(QObject* /*window*/, QEvent* event) override {
    const bool holds = waiting_ && event->type() == QEvent::UpdateRequest;
    held_ = held_ || holds;
    return holds;
  }

 private:
  WindowDriver& driver_;
  bool waiting_ = false;
  bool held_ = false;
};

/// A paint step with a brush of radius 8, dragged for 60 voxels from a place set by `number`.
Step strokeNumbered(int number, int side) {
  Step step = parseStep("paint points=0,0,0 radius=8vox label=2");
  const glm::dvec3 start(number * 37 % side, number * 101 % side, number * 59 % side);
  step.set("points", Points{start, start + glm::dvec3(30, 10, 0), start + glm::dvec3(40, 36, 0)});
  return step;
}

/// Strokes across the sample's air, soft tissue and bone, and on a part that only its place marks.
constexpr const char* kFirstStrokes =
    "paint points=0,128,128;255,128,128;128,0,60 radius=4vox max=-500\n"
    "paint points=0,128,128;255,128,128;128,0,60 radius=4vox min=-499 max=199 label=2\n"
    "paint points=0,128,128;255,128,128;128,0,60 radius=9vox min=200 label=3\n"
    "paint points=100,100,170;150,110,170 radius=4vox label=4";

int run(int side, int strokes, bool learns) {
  const double target = learns ? kLearningTargetMs : kTargetMs;
  const QTemporaryDir folder;
  const Path scan = ui::toPath(folder.filePath("sample.nrrd"));
  writePhantom(scan, {side, side, side});
  qputenv("VOXELSMITH_TEST_SIZE", "1920x1080");
  WindowDriver driver;
  driver.window().scene().setRefining(true);
  driver.window().open({scan, {}});
  driver.waitUntilIdle();
  ui::Session& session = driver.window().session();
  const std::string engine = session.engineSummary().toStdString();
  fmt::print(
      "{}, {}³\n\n| Change | Arrives, ms | Is drawn, ms | The slowest, ms |\n| --- | --- | --- | "
      "--- |\n",
      engine, side);

  Stopwatch stopwatch(driver);
  bool met = true;
  const auto time = [&](const std::string& name, const std::function<void(int)>& change) {
    driver.waitUntilIdle();
    std::vector<Times> all;
    for (int number = -3; number < kRepetitions; ++number) {
      const Times times = stopwatch.timesOf([&] { change(number); });
      if (number >= 0) all.push_back(times);
    }
    std::ranges::sort(all, {}, &Times::drawn);
    const Times& median = all[kRepetitions / 2];
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} |\n", name, median.arrived, median.drawn,
               all.back().drawn);
    met = met && median.drawn <= target;
  };

  if (learns) {
    session.keep(ui::Splice{0, {}, parseRecipe(kFirstStrokes, "the strokes")}, "Strokes");
    driver.waitUntilIdle();
    driver.clickAction("step-classify");
    time("A stroke that corrects a classifier", [&](int number) {
      Step stroke = strokeNumbered(number + 9, side);
      stroke.set("normal", glm::dvec3(0, 0, 1));
      stroke.set("min", Intensity{-499});
      driver.window().app().draft.addInput({stroke}, "Paint");
    });
  } else {
    session.keep(ui::Splice{0, {}, parseRecipe(kChain, "the chain")}, "Chain");
    driver.waitUntilIdle();
    driver.clickCell("steps", 0);
    time("The first slider of five steps", [&](int number) {
      QTest::keyClick(&driver.find("sigma"), number % 2 == 0 ? Qt::Key_Left : Qt::Key_Right);
    });

    for (int number = 0; number < strokes; ++number) session.keep(strokeNumbered(number, side));
    time(fmt::format("A stroke after {}", strokes),
         [&](int number) { session.keep(strokeNumbered(2 * strokes + number, side)); });
    time("Its undo", [&](int /*number*/) { driver.find<QAction>("undo").trigger(); });
  }
  if (engine.starts_with("CUDA") && !met)
    throw Error(fmt::format("a median is over the target of {} ms", target));
  return 0;
}

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  vxs::test::useTemporaryHome();
  const vxs::ui::Application application(arguments[0]);
  return vxs::app::reportFailures([&] {
    if (count > 1 && std::string_view(arguments[1]) == "learn") return vxs::test::run(256, 0, true);
    return vxs::test::run(count > 1 ? std::stoi(arguments[1]) : 512,
                          count > 2 ? std::stoi(arguments[2]) : 500, false);
  });
}
