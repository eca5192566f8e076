// Times a move of the first slider of a chain of steps in the real window, until all four views
// have drawn the result, and fails if the GPU misses its target.
//
//   window-timer [SIDE]

#include "tests/ui/window_driver.hpp"
#include "ui/views/volume_view.hpp"

#include <fmt/core.h>

#include <QElapsedTimer>
#include <QTimer>

#include "app/report.hpp"
#include "ui/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr double kTargetMs = 16;
constexpr int kMoves = 31;
constexpr const char* kChain =
    "gaussian sigma=1vox\nthreshold min=300\nopen radius=1vox\nislands keep=1\nfill-holes";

/// It ends where Qt starts to put the views together, which takes what the display makes it take.
double millisecondsOfAMove(WindowDriver& driver, Qt::Key key) {
  auto& view = driver.find<ui::VolumeView>("view-3d");
  const Steps before = driver.document().shownSteps;
  QEventLoop loop;
  QElapsedTimer timer;
  double milliseconds = 0;
  QObject::connect(&view, &QOpenGLWidget::aboutToCompose, &loop, [&] {
    if (driver.document().shownSteps == before || milliseconds > 0) return;
    view.makeCurrent();
    glFinish();
    milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
    loop.quit();
  });
  QObject::connect(&driver.window().session(), &ui::Session::failed, &loop, [&] { loop.exit(1); });
  QWidget& slider = driver.find("sigma");
  QTimer::singleShot(0, &loop, [&] {
    timer.start();
    QTest::keyClick(&slider, key);
  });
  if (loop.exec() != 0) throw Error(driver.message().toStdString());
  return milliseconds;
}

int run(int side) {
  const QTemporaryDir folder;
  const Path scan = ui::toPath(folder.filePath("sample.nrrd"));
  writePhantom(scan, {side, side, side});
  qputenv("VOXELSMITH_TEST_SIZE", "1920x1080");
  WindowDriver driver;
  driver.window().open({scan, {}});
  driver.waitForWork();
  ui::Session& session = driver.window().session();
  session.keep(ui::Splice{0, {}, parseRecipe(kChain, "the chain")}, "Chain");
  driver.waitForWork();
  driver.clickCell("steps", 0);
  driver.pictures();

  std::vector<double> times;
  for (int move = -3; move < kMoves; ++move) {
    const double time = millisecondsOfAMove(driver, move % 2 == 0 ? Qt::Key_Left : Qt::Key_Right);
    if (move >= 0) times.push_back(time);
  }
  std::ranges::sort(times);
  const std::string engine = session.engineSummary().toStdString();
  fmt::print("{}, {}³: {:.1f} ms, and the slowest {:.1f} ms\n", engine, side, times[kMoves / 2],
             times.back());
  driver.screenshot("chain");
  if (engine.starts_with("CUDA") && times[kMoves / 2] > kTargetMs)
    throw Error(fmt::format("the median is over the target of {} ms", kTargetMs));
  return 0;
}

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  vxs::test::useTemporaryHome();
  const vxs::ui::Application application(arguments[0]);
  return vxs::app::reportFailures(
      [&] { return vxs::test::run(count > 1 ? std::stoi(arguments[1]) : 512); });
}
