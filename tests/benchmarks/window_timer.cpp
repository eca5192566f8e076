// Times changes in the real window, until all four views have drawn them, and fails if the GPU
// misses its target: a move of the first slider of a chain of steps, and a stroke and its undo
// after many.
//
//   window-timer [SIDE [STROKES]]

#include "tests/ui/window_driver.hpp"
#include "ui/views/volume_view.hpp"

#include <fmt/core.h>

#include <QAction>
#include <QElapsedTimer>
#include <QTimer>

#include "app/report.hpp"
#include "ui/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr double kTargetMs = 16;
constexpr int kRepetitions = 31;
constexpr const char* kChain =
    "gaussian sigma=1vox\nthreshold min=300\nopen radius=1vox\nislands keep=1\nfill-holes";

/// Putting the window on the screen takes what the display makes it take, which on a virtual one is
/// longer than all the rest. So repaints are held back until a change has arrived, and its time
/// ends where Qt starts to put the views together.
class Stopwatch : public QObject {
 public:
  explicit Stopwatch(WindowDriver& driver) : driver_(driver) {
    driver.window().installEventFilter(this);
  }

  double millisecondsOf(const std::function<void()>& change) {
    auto& view = driver_.find<ui::VolumeView>("view-3d");
    const ui::Session& session = driver_.window().session();
    QEventLoop loop;
    QElapsedTimer timer;
    double milliseconds = 0;
    connect(&session, &ui::Session::failed, &loop, [&] { loop.exit(1); });
    connect(&session, &ui::Session::changed, &loop, [&] {
      waiting_ = false;
      if (std::exchange(held_, false))
        QCoreApplication::postEvent(&driver_.window(), new QEvent(QEvent::UpdateRequest));
    });
    connect(&view, &QOpenGLWidget::aboutToCompose, &loop, [&] {
      if (waiting_ || !timer.isValid() || milliseconds > 0) return;
      view.makeCurrent();
      glFinish();
      milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
      loop.quit();
    });
    QTimer::singleShot(0, &loop, [&] {
      waiting_ = true;
      timer.start();
      change();
    });
    if (loop.exec() != 0) throw Error(driver_.message().toStdString());
    return milliseconds;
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

/// A ball of radius 8, dragged for 60 voxels.
Step strokeNumbered(int number, int side) {
  Step step = parseStep("paint points=0,0,0 radius=8vox label=2");
  const glm::dvec3 start(number * 37 % side, number * 101 % side, number * 59 % side);
  step.set("points", Points{start, start + glm::dvec3(30, 10, 0), start + glm::dvec3(40, 36, 0)});
  return step;
}

int run(int side, int strokes) {
  const QTemporaryDir folder;
  const Path scan = ui::toPath(folder.filePath("sample.nrrd"));
  writePhantom(scan, {side, side, side});
  qputenv("VOXELSMITH_TEST_SIZE", "1920x1080");
  WindowDriver driver;
  driver.window().open({scan, {}});
  driver.waitForWork();
  ui::Session& session = driver.window().session();
  const std::string engine = session.engineSummary().toStdString();
  fmt::print("{}, {}³\n\n| Change | ms | The slowest, ms |\n| --- | --- | --- |\n", engine, side);

  Stopwatch stopwatch(driver);
  bool met = true;
  const auto time = [&](const std::string& name, const std::function<void(int)>& change) {
    driver.pictures();
    std::vector<double> times;
    for (int number = -3; number < kRepetitions; ++number) {
      const double milliseconds = stopwatch.millisecondsOf([&] { change(number); });
      if (number >= 0) times.push_back(milliseconds);
    }
    std::ranges::sort(times);
    fmt::print("| {} | {:.1f} | {:.1f} |\n", name, times[kRepetitions / 2], times.back());
    met = met && times[kRepetitions / 2] <= kTargetMs;
  };

  session.keep(ui::Splice{0, {}, parseRecipe(kChain, "the chain")}, "Chain");
  driver.waitForWork();
  driver.clickCell("steps", 0);
  time("The first slider of five steps", [&](int number) {
    QTest::keyClick(&driver.find("sigma"), number % 2 == 0 ? Qt::Key_Left : Qt::Key_Right);
  });

  for (int number = 0; number < strokes; ++number) session.keep(strokeNumbered(number, side));
  time(fmt::format("A stroke after {}", strokes),
       [&](int number) { session.keep(strokeNumbered(2 * strokes + number, side)); });
  time("Its undo", [&](int /*number*/) { driver.find<QAction>("undo").trigger(); });
  if (engine.starts_with("CUDA") && !met)
    throw Error(fmt::format("a median is over the target of {} ms", kTargetMs));
  return 0;
}

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  vxs::test::useTemporaryHome();
  const vxs::ui::Application application(arguments[0]);
  return vxs::app::reportFailures([&] {
    return vxs::test::run(count > 1 ? std::stoi(arguments[1]) : 512,
                          count > 2 ? std::stoi(arguments[2]) : 500);
  });
}
