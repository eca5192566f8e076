// Tests the window's batch dialog, and the child process that it runs.

#include "tests/ui/window_in_folder.hpp"

#include "ui/context/app_context.hpp"

#include <QDesktopServices>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QSignalSpy>

#include "ui/session/background_command.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// Records the file that the window asks the desktop to open, in place of a spreadsheet program.
class Viewer : public QObject {
  Q_OBJECT

 public:
  Viewer() { QDesktopServices::setUrlHandler("file", this, "open"); }
  ~Viewer() override { QDesktopServices::unsetUrlHandler("file"); }
  Q_INVOKABLE void open(const QUrl& url) { opened = url.toLocalFile(); }

  QString opened;
};

class BatchTest : public WindowInFolder {
  Q_OBJECT

  void dropOnBatch(const QStringList& names) {
    QList<QUrl> urls;
    for (const QString& name : names) urls << QUrl::fromLocalFile(folder_->filePath(name));
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&driver_->find("batch-dialog"), &enter);
    QCoreApplication::sendEvent(&driver_->find("batch-dialog"), &drop);
  }

  QString waitForBatch() {
    WindowDriver::waitUntil([&] { return driver_->find("batch-run").isEnabled(); });
    return driver_->find<QLabel>("batch-message").text();
  }

  QString runBatch() {
    driver_->click("batch-run");
    return waitForBatch();
  }

  QStringList batchStates() {
    QStringList states;
    for (int row = 0; row < driver_->rowCount("batch-inputs"); ++row)
      states << driver_->cellText("batch-inputs", row, 1);
    return states;
  }

 private Q_SLOTS:
  void init() { startAfresh(); }
  void cleanup() { driver_.reset(); }

  void aBatchFillsGapsOnlyIfAskedAndSaysWhereItsKeyIs() {
    writeSeriesWithGap("Doe/");
    writeText("steps.txt", "threshold min=0\nmeasure");
    driver_->press(QKeySequence("Ctrl+Shift+B"));
    dropOnBatch({"Doe/"});
    QTest::keyClicks(&driver_->find("batch-recipe"), folder_->filePath("steps.txt"));
    QTest::keyClicks(&driver_->find("batch-folder"), folder_->filePath("out"));
    QTest::keyClick(&driver_->find("batch-anonymize"), Qt::Key_Space);
    runBatch();
    QVERIFY(driver_->cellText("batch-inputs", 0, 2).contains("slices are missing"));
    QTest::keyClick(&driver_->find("batch-fill-gaps"), Qt::Key_Space);
    const QString said = runBatch();
    QCOMPARE(batchStates(), QStringList{"Done"});
    QVERIFY2(said.contains(folder_->filePath("out-key/key.csv")), qPrintable(said));
    QVERIFY(entriesOf("out").filter("Doe").isEmpty());
    driver_->screenshotOf("batch-dialog");
  }

  void aBatchRunsThePresentStepsAndShowsEachInputsState() {
    writePhantom("a.nii", {24, 24, 24});
    writePhantom("series/", {32, 24, 16});
    writeText("empty.nii", "");
    open({path("a.nii"), {}, parseRecipe("threshold min=300\nmeasure name=bone", "steps")});
    driver_->press(QKeySequence("Ctrl+Shift+B"));
    QCOMPARE(runBatch(), "Add the scans to run it on.");
    driver_->click("batch-add-files");
    driver_->givePath(folder_->filePath("a.nii"));
    dropOnBatch({"unwanted.nii", "empty.nii", "a.nii", "series/"});
    driver_->clickCell("batch-inputs", 1);
    driver_->click("batch-remove");
    QTest::keyClicks(&driver_->find("batch-folder"), folder_->filePath("out"));
    QTest::keyClick(&driver_->find("batch-labels"), Qt::Key_Space);
    driver_->choose("batch-labels-name", "labels.nrrd");
    QVERIFY(!driver_->find("batch-open-table").isEnabled());

    QVERIFY(runBatch().startsWith("1 of 3 inputs failed"));
    QCOMPARE(batchStates(), (QStringList{"Done", "Failed", "Done"}));
    QCOMPARE(driver_->cellText("batch-inputs", 1, 2), "the file is empty");
    QCOMPARE(entriesOf("out/series"), QStringList{"labels.nrrd"});
    driver_->screenshotOf("batch-dialog");
    const Viewer viewer;
    driver_->click("batch-open-table");
    const std::string row = "a.nii,ok,,a," + std::to_string(driver_->voxelsOf(1)) + ",";
    QVERIFY(readTextFile(ui::toPath(viewer.opened)).find(row) != std::string::npos);

    writePhantom("empty.nii", {8, 8, 8});
    QCOMPARE(runBatch(), "All inputs are done.");
    QCOMPARE(batchStates(), (QStringList{"Unchanged", "Done", "Unchanged"}));
    driver_->window().app().preferences.setHidesPatient(true);
    QCOMPARE(driver_->cellText("batch-inputs", 2), "Input 3");
  }

  void aBatchTakesEachScansImagesFromATable() {
    for (const char* name : {"a.nii", "b.nii", "pet.nii"}) writePhantom(name, {24, 24, 24});
    writeText("cohort.csv", "scan,pet\na.nii,pet.nii\nb.nii,gone.nii\n");
    writeText("steps.txt", "measure name=uptake in=pet");
    driver_->press(QKeySequence("Ctrl+Shift+B"));
    dropOnBatch({"cohort.csv"});
    QTest::keyClicks(&driver_->find("batch-recipe"), folder_->filePath("steps.txt"));
    QTest::keyClicks(&driver_->find("batch-folder"), folder_->filePath("out"));
    QVERIFY(runBatch().startsWith("1 of 2 inputs failed"));
    QCOMPARE(batchStates(), (QStringList{"", "Done", "Failed"}));
    QVERIFY(driver_->cellText("batch-inputs", 2, 2).contains("gone.nii"));
  }

  void aBatchLeavesTheWindowInUseAndCanBeCancelled() {
    writePhantom("small.nii", {8, 8, 8});
    writePhantom("endless.nii", {256, 256, 200});
    writeText("wrong.txt", "medain");
    writeText("slow.txt", "median radius=19vox");
    driver_->press(QKeySequence("Ctrl+Shift+B"));
    dropOnBatch({"small.nii", "endless.nii", "later.nii"});
    QTest::keyClicks(&driver_->find("batch-folder"), folder_->filePath("out"));
    driver_->click("batch-find-recipe");
    driver_->givePath(folder_->filePath("wrong.txt"));
    QVERIFY(runBatch().contains("did you mean 'median'?"));

    driver_->click("batch-find-recipe");
    driver_->givePath(folder_->filePath("slow.txt"));
    driver_->click("batch-run");
    WindowDriver::waitUntil([&] { return batchStates().at(1) == "Running"; });
    driver_->click("batch-close");
    open({path("small.nii")});
    QCOMPARE(sizeOfScan(), "8x8x8");
    driver_->press(QKeySequence("Ctrl+Shift+B"));
    QCOMPARE(batchStates(), (QStringList{"Done", "Running", "Waiting"}));
    driver_->screenshotOf("batch-dialog");
    driver_->click("batch-cancel");
    QVERIFY(waitForBatch().startsWith("Cancelled"));
    QCOMPARE(batchStates(), (QStringList{"Done", "Stopped", ""}));
    QCOMPARE(entriesOf("out"), (QStringList{".batch", "small"}));
  }

  void aBackgroundCommandTellsItsProgressAndWhyItFailed() {
    using Command = ui::BackgroundCommand;
    const auto endingOf = [](Command& command, const QStringList& arguments) {
      const QSignalSpy ended(&command, &Command::ended);
      command.start(arguments);
      WindowDriver::waitUntil([&] { return !command.isRunning(); });
      return ended.at(0).at(0).value<Command::Outcome>();
    };
    Command absent(folder_->filePath("absent"));
    QCOMPARE(endingOf(absent, {}), Command::Outcome::Failed);
    QVERIFY(absent.lastError().contains("absent cannot be started"));

    Command command;
    QCOMPARE(endingOf(command, {"process"}), Command::Outcome::Failed);
    QCOMPARE(command.lastError(), "INPUT is required\nSee --help for the options.");
    writePhantom("endless.nii", {256, 256, 200});
    connect(&command, &Command::progressed, &command, &Command::cancel, Qt::SingleShotConnection);
    QCOMPARE(endingOf(command, {"process", folder_->filePath("endless.nii"), "--engine=cpu",
                                "--step=median radius=19vox", "-o", folder_->filePath("out.nii")}),
             Command::Outcome::Cancelled);
    QCOMPARE(entriesOf(""), QStringList{"endless.nii"});
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::BatchTest>(count, arguments);
}

#include "batch_test.moc"
