// Opens a scan, filters, segments and undoes, round after round, and fails if memory grows. Each
// opening closes the scan before it.
//
//   window-rounds [ROUNDS]

#include "tests/ui/window_driver.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "app/common/report.hpp"
#include "cuda/engine/cuda.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// The allowed growth: less than 15 copies of a test scan, or 20 kB a round over 400 rounds.
constexpr double kMaxGrowthMb = 8;

struct MemoryUse {
  double hostMb = 0;
  double gpuMb = 0;
};

MemoryUse currentMemoryUse() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const auto device = cuda::probe().device;
  return {pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6,
          device ? static_cast<double>(device->memory - device->freeMemory) / 1e6 : 0};
}

int run(int rounds) {
  const QTemporaryDir folder;
  const std::array scans{ui::toPath(folder.filePath("a.nii")), ui::toPath(folder.filePath("b/"))};
  writePhantom(scans[0], {64, 64, 64});
  writePhantom(scans[1], {96, 80, 48});
  WindowDriver driver;
  ui::Session& session = driver.window().session();
  if (session.engineSummary().startsWith("CPU")) driver.press(QKeySequence("Ctrl+3"));
  fmt::print("{}\n\n| After round | Host, MB | GPU, MB |\n| --- | --- | --- |\n",
             session.engineSummary().toStdString());
  std::vector<MemoryUse> uses;
  for (int round = 1; round <= rounds; ++round) {
    driver.window().open(
        {scans.at(round % 2), {}, parseRecipe("median\notsu\nislands keep=1", "")});
    session.keep(parseStep("gaussian"));
    session.undo();
    driver.waitUntilIdle();
    if (driver.keptSteps().size() != 3) throw Error(driver.message().toStdString());
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    if (round % (rounds / 5) != 0) continue;
    uses.push_back(currentMemoryUse());
    fmt::print("| {} | {:.1f} | {:.1f} |\n", round, uses.back().hostMb, uses.back().gpuMb);
  }
  if (uses.back().hostMb > uses.front().hostMb + kMaxGrowthMb ||
      uses.back().gpuMb > uses.front().gpuMb + kMaxGrowthMb)
    throw Error(fmt::format("memory grew by over {} MB", kMaxGrowthMb));
  return 0;
}

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  vxs::test::useTemporaryHome();
  const vxs::ui::Application application(arguments[0]);
  return vxs::app::reportFailures(
      [&] { return vxs::test::run(count > 1 ? std::max(std::stoi(arguments[1]), 5) : 500); });
}
