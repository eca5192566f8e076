// Tests scans that do not fit in the window's memory.

#include "tests/ui/window_driver.hpp"

#include "ui/context/app_context.hpp"

#include <QAction>
#include <QCheckBox>
#include <QClipboard>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProcess>

#include "ui/session/background_command.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class LargeTest : public QObject {
  Q_OBJECT

  static constexpr Int3 kSize{256, 240, 250};
  static constexpr std::uint64_t kMemory = 36'000'000;

  QTemporaryDir folder_;
  std::unique_ptr<WindowDriver> driver_;

  Path path(const QString& name) const { return ui::toPath(folder_.filePath(name)); }
  const Scan& scan() { return *driver_->document().scan; }
  QString mark() {
    const auto& label = driver_->find<QLabel>("excerpt");
    return label.isVisible() ? label.text() : QString();
  }

  void open(const OpenRequest& request) {
    driver_->window().open(request);
    driver_->waitUntilIdle();
  }

  void openRegion() {
    driver_->click("choose-region");
    driver_->click("open-region");
    driver_->waitUntilIdle();
  }

  QString reportAfter(const QString& button) {
    driver_->click(button);
    WindowDriver::waitUntil([&] { return driver_->find("whole-run").isEnabled(); });
    return driver_->find<QPlainTextEdit>("whole-report").toPlainText();
  }

 private Q_SLOTS:
  void initTestCase() { writePhantom(path("scan.nii"), kSize); }
  void init() { driver_ = std::make_unique<WindowDriver>(kMemory); }
  void cleanup() { driver_.reset(); }

  void stepsTunedOnARegionRunOnTheWholeScan() {
    open({path("scan.nii"), {.spacing = glm::dvec3(0.7, 0.8, 0.9)}});
    QVERIFY2(mark().startsWith("OVERVIEW"), qPrintable(mark()));
    QCOMPARE(scan().wholeGrid().size, kSize);
    QVERIFY(voxelCount(scan().grid.size) < voxelCount(kSize) / 8);
    driver_->screenshot("overview");

    driver_->window().scene().moveCursor(scan().wholeGrid().position({70, 120, 125}));
    driver_->click("choose-region");
    QVERIFY2(mark().contains("will open at full resolution"), qPrintable(mark()));
    driver_->screenshot("choosing-a-region");
    driver_->click("open-region");
    QCOMPARE(driver_->keptSteps(), QStringList());
    QVERIFY2(mark().startsWith("REGION at full resolution"), qPrintable(mark()));
    const Box box = scan().roi.value().box;
    QCOMPARE(scan().grid.size, box.size);
    QCOMPARE(box.origin.x + box.size.x / 2, 70);

    driver_->press(QKeySequence("Ctrl+3"));
    for (const Step& step : parseRecipe("median\nthreshold min=300", "steps"))
      driver_->window().session().keep(step);
    driver_->press(QKeySequence("B"));
    const double z = scan().wholeGrid().index(driver_->window().scene().cursor()).z;
    driver_->stroke("view-axial", {{65, 115, z}, {80, 125, z}});
    QCOMPARE(driver_->keptSteps().size(), 3);
    QVERIFY(glm::distance(driver_->document().steps.back().get<Points>("points").front(),
                          glm::dvec3(65, 115, z)) < 0.5);
    driver_->screenshot("region");

    driver_->click("apply-to-whole");
    QCOMPARE(reportAfter("whole-run"), "Choose a folder for the results.");
    QTest::keyClicks(&driver_->find("whole-folder"), folder_.filePath("out"));
    QVERIFY(reportAfter("whole-plan").contains("That takes"));
    driver_->screenshotOf("whole-dialog");
    QVERIFY(!QFile::exists(folder_.filePath("out/table.csv")));
    const QString report = reportAfter("whole-run");
    QVERIFY2(report.contains("runs in slabs") && report.contains("results are in"),
             qPrintable(report));

    QStringList words{"process", folder_.filePath("scan.nii"), "--spacing=0.7,0.8,0.9", "--table",
                      folder_.filePath("at-once.csv")};
    for (const QString& step : driver_->keptSteps()) words << "--step" << step;
    QCOMPARE(QProcess::execute(ui::BackgroundCommand::defaultProgram(), words), 0);
    QCOMPARE(readTextFile(path("out/table.csv")), readTextFile(path("at-once.csv")));

    // Imported whole-scan labels must show in the region, and again in the overview.
    const std::int64_t inRegion = driver_->voxelsOf(1);
    driver_->click("whole-close");
    for (int step = 0; step < 3; ++step) driver_->window().session().undo();
    driver_->window().app().sources.importLabels(path("out/labels.ome.zarr"));
    QVERIFY(std::abs(driver_->voxelsOf(1) - inRegion) < inRegion / 100);  // edge voxels differ
    driver_->click("leave-region");
    QVERIFY(driver_->voxelsOf(1) > 0);
    QVERIFY(scan().roi.value().isOverview());
    driver_->click("apply-to-whole");
    const auto& fromLabels = driver_->find<QCheckBox>("whole-from-labels");
    QVERIFY(fromLabels.isVisible() && !fromLabels.isChecked());
  }

  void aRegionIsUndoneAndComesBackWithItsWorkspace() {
    open({path("scan.nii"), {}, parseRecipe("threshold min=0", "steps")});
    openRegion();
    const std::optional<RegionOfInterest> region = scan().roi;
    const std::int64_t voxels = driver_->voxelsOf(1);
    driver_->pickPath(QKeySequence("Ctrl+S"), folder_.filePath("region.vxs"));
    driver_->pickPath(QKeySequence("Ctrl+Shift+E"), folder_.filePath("part.nii.gz"));
    driver_->waitUntilIdle();
    QVERIFY2(driver_->message().contains("holds only a region"), qPrintable(driver_->message()));
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->keptSteps().size(), 1);
    QVERIFY(mark().startsWith("OVERVIEW"));

    open({path("region.vxs")});
    QVERIFY(scan().roi == region);
    QCOMPARE(driver_->voxelsOf(1), voxels);
    driver_->click("leave-region");
    driver_->waitUntilIdle();
    QVERIFY(mark().startsWith("OVERVIEW"));
  }

  void aRegionOfAReplacedScanIsSavedWithItsVoxels() {
    QVERIFY(std::filesystem::copy_file(path("scan.nii"), path("copy.nii")));
    open({path("copy.nii"), {}, parseRecipe("threshold min=0", "steps")});
    openRegion();
    const std::int64_t voxels = driver_->voxelsOf(1);
    driver_->pickPath(QKeySequence("Ctrl+S"), folder_.filePath("held.vxs"));
    QVERIFY(!driver_->window().app().workspaces.embedsSource());
    writePhantom(path("copy.nii"), {8, 8, 8});
    driver_->press(QKeySequence("Ctrl+S"));
    QVERIFY(driver_->message().contains("holds the scan itself"));
    open({path("held.vxs")});
    QCOMPARE(driver_->voxelsOf(1), voxels);
    QVERIFY(mark().startsWith("REGION"));
  }

  void overviewStatisticsCannotBeExportedOrCopied() {
    open({path("scan.nii"), {}, parseRecipe("threshold min=0", "steps")});
    driver_->find<QAction>("export-table").trigger();
    QVERIFY(driver_->message().contains("only approximate"));
    QApplication::clipboard()->setText("before");
    driver_->press(QKeySequence("Ctrl+T"));
    driver_->click("copy-label-table");
    QCOMPARE(QApplication::clipboard()->text(), "before");
    openRegion();
    driver_->click("copy-label-table");
    QVERIFY(QApplication::clipboard()->text().startsWith("Label\t"));
  }

  void aScanLongerThanATextureOpensAsAnOverview() {
    QFile file(folder_.filePath("long.raw"));
    QVERIFY(file.open(QFile::WriteOnly) && file.write(QByteArray(4 * 4 * kMaxSide, 7)) > 0);
    file.close();
    open({path("long.raw"), {.raw = RawLayout{{4, 4, kMaxSide}, SampleType::Uint8}}});
    QVERIFY2(mark().contains("stands for 1x1x"), qPrintable(mark() + driver_->message()));
  }

  void theMemoryPlanFollowsTheStepsAndWarns() {
    writePhantom(path("small.nii"), {128, 128, 128});
    open({path("small.nii")});
    QCOMPARE(mark(), "");
    const auto plan = [&] {
      WindowDriver::waitUntil([&] { return driver_->window().session().isIdle(); });
      return driver_->find<QLabel>("memory-plan").text();
    };
    const QString bare = plan();
    QVERIFY2(bare.startsWith("Needs at most"), qPrintable(bare));
    driver_->window().session().keep(parseStep("threshold min=300"));
    QVERIFY2(plan().startsWith("Needs at most") && plan() != bare, qPrintable(plan()));
    driver_->window().session().keep(parseStep("distance"));
    QVERIFY2(plan().contains("may not fit"), qPrintable(plan()));
    driver_->screenshot("memory-plan");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::LargeTest>(count, arguments);
}

#include "large_test.moc"
