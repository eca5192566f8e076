// Tests opening, importing and exporting in the window.

#include "tests/ui/window_in_folder.hpp"

#include "ui/context/app_context.hpp"

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>
#include <QSignalSpy>

#include "ui/widgets/text.hpp"
#include "volume/core/orientation.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/model/segment_terms.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class FilesTest : public WindowInFolder {
  Q_OBJECT

  /// Gives each slice a twin with another UID, which makes a second time point.
  void repeatSeries(const QString& name) const {
    for (const QString& slice : entriesOf(name)) {
      std::string bytes = readTextFile(path(name + slice));
      constexpr std::size_t kDigitOfUid = 8 + 20;
      char& digit = bytes.at(bytes.find(std::string_view("\x08\0\x18\0UI", 6)) + kDigitOfUid);
      digit = digit == '1' ? '2' : '1';
      writeText(name + "again-" + slice, bytes);
    }
  }

  void writeThreeSeries() const {
    writePhantom("a/", {64, 64, 50});
    writePhantom("b/", {96, 80, 40});
    writePhantom("c/", {48, 64, 60});
  }

  static QPushButton& button(QDialogButtonBox::StandardButton which) {
    return *WindowDriver::dialog().findChild<QDialogButtonBox*>()->button(which);
  }

  void answer(QDialogButtonBox::StandardButton which) {
    QTest::mouseClick(&button(which), Qt::LeftButton);
    driver_->waitUntilIdle();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }

  void selectVolume(const QString& size) {
    auto& list = driver_->find<QListWidget>("volumes");
    list.setCurrentItem(list.findItems(size, Qt::MatchContains).constFirst());
  }

 private Q_SLOTS:
  void init() { startAfresh(); }
  void cleanup() { driver_.reset(); }

  void theBrowserShowsThumbnailsAndComesBackForTheOtherVolumes() {
    writeThreeSeries();
    open({path("")});
    WindowDriver::dialog();
    auto& list = driver_->find<QListWidget>("volumes");
    QCOMPARE(list.count(), 3);
    for (int row = 0; row < 3; ++row) {
      const QImage tile = list.item(row)->icon().pixmap(list.iconSize()).toImage();
      QVERIFY(tile.pixelColor(tile.rect().center()).lightness() >
              tile.pixelColor(1, 1).lightness() + 40);
    }
    selectVolume("96x80x40");
    WindowDriver::screenshotOfDialog("browser");
    answer(QDialogButtonBox::Open);
    QCOMPARE(sizeOfScan(), "96x80x40");

    for (const auto& [choice, size] :
         {std::pair{QDialogButtonBox::Cancel, "96x80x40"}, {QDialogButtonBox::Open, "48x64x60"}}) {
      driver_->press(QKeySequence("Ctrl+B"));
      driver_->waitUntilIdle();
      selectVolume("48x64x60");
      answer(choice);
      QCOMPARE(sizeOfScan(), size);
    }
  }

  void aVolumeChosenWhileTheFolderIsBeingReadOpensWhole() {
    writeThreeSeries();
    // The first listing comes after 64 files: all of one series, and the start of the next.
    QObject listener;
    bool chosen = false;
    connect(&driver_->window().app().sources, &ui::SourceController::needsVolumeChoice, &listener,
            [&] {
              // Connect here, so that this slot runs after the slot of the newly made series
              // browser.
              connect(&driver_->window().app().sources, &ui::SourceController::listed, &listener,
                      [&](const VolumeCatalogue*, const VolumeListing& listing) {
                        if (chosen || !listing.entries.back().thumbnail) return;
                        chosen = true;
                        QCOMPARE(driver_->find<QLabel>("listing-status").text(),
                                 "2 volumes so far; still reading\u2026");
                        selectVolume("96x80x14");
                        driver_->window().findChild<QDialog*>()->accept();
                      });
            });
    open({path("")});
    QVERIFY(chosen);
    QCOMPARE(sizeOfScan(), "96x80x40");
  }

  void theBrowserShowsDamagedVolumesWithTheirReasons() {
    writeText("a-garbled.nii", "not a scan");
    writePhantom("b-short.nii", {24, 24, 24});
    std::filesystem::resize_file(path("b-short.nii"), 9000);
    writePhantom("c-sound.nii", {32, 32, 16});
    open({path("")});
    const QDialog& browser = WindowDriver::dialog();
    auto& list = driver_->find<QListWidget>("volumes");
    QCOMPARE(driver_->find<QLabel>("listing-status").text(), "3 volumes (2 damaged)");
    QCOMPARE(list.currentRow(), 2);
    const auto& reason = driver_->find<QLabel>("volume-defect");
    for (const auto& [row, name] : {std::pair{0, "a-garbled.nii: "}, {1, "b-short.nii: "}}) {
      driver_->clickCell("volumes", row);
      QVERIFY2(reason.isVisible() && reason.text().contains(name), qPrintable(reason.text()));
      QVERIFY(!button(QDialogButtonBox::Open).isEnabled());
      Q_EMIT list.itemDoubleClicked(list.item(row));
      QVERIFY(browser.isVisible());
    }
    WindowDriver::screenshotOfDialog("damaged");
    driver_->clickCell("volumes", 2);
    answer(QDialogButtonBox::Open);
    QCOMPARE(sizeOfScan(), "32x32x16");

    // A damaged file in the same folder must not stop a workspace from finding its source's files.
    driver_->pickPath(QKeySequence("Ctrl+S"), folder_->filePath("work.vxs"));
    open({path("work.vxs")});
    QVERIFY(driver_->document().volumeInFiles == 2);
  }

  void aLongGapIsAskedAboutOnceForAllThatFollows() {
    writeSeriesWithGap("gap/");
    repeatSeries("gap/");
    const OpenRequest request{
        path("gap"), {.volume = std::size_t{1}}, {parseStep("threshold min=0")}};
    open(request);
    const QString question = dynamic_cast<QMessageBox&>(WindowDriver::dialog()).text();
    QVERIFY2(question.contains("about 10 slices are missing") && !question.contains("--"),
             qPrintable(question));
    WindowDriver::screenshotOfDialog("gap");
    driver_->answer("not-now");
    QVERIFY(driver_->document().scan == nullptr);
    open(request);
    driver_->answer("fill-gap");
    QCOMPARE(sizeOfScan(), "16x16x30");
    QCOMPARE(driver_->keptSteps().size(), 1);

    driver_->window().app().sources.showTimePoint(1);
    driver_->pickPath(QKeySequence("Ctrl+S"), folder_->filePath("work.vxs"));
    open({path("work.vxs")});
    QVERIFY(driver_->document().timePoint == 1 &&
            !driver_->window().app().workspaces.embedsSource());
    driver_->window().app().sources.showTimePoint(0);
    driver_->window().app().sources.showRegion(Box{{2, 2, 5}, {8, 8, 20}});
    driver_->waitUntilIdle();
    QCOMPARE(sizeOfScan(), "8x8x20");
    QVERIFY(driver_->document().timePoint == 0 && QApplication::activeModalWidget() == nullptr);

    driver_->click("apply-to-whole");
    QTest::keyClicks(&driver_->find("whole-folder"), folder_->filePath("out"));
    driver_->click("whole-run");
    WindowDriver::waitUntil([&] { return driver_->find("whole-run").isEnabled(); });
    QVERIFY2(entriesOf("out").contains("table.csv"), qPrintable(message()));
  }

  void theRawDialogProposesLayoutsAndPreviewsThem() {
    writePhantom("scan.raw", {120, 100, 70});
    open({path("scan.raw")});
    WindowDriver::dialog();
    auto& proposals = driver_->find<QListWidget>("proposals");
    QCOMPARE(proposals.currentItem()->text(), "120x100x70 int16");
    QCOMPARE(proposals.currentRow(), 0);
    WindowDriver::screenshotOfDialog("raw");
    const auto preview = [&] { return driver_->find<QLabel>("preview").pixmap().toImage(); };
    const QImage best = preview();
    QVERIFY(best.pixelColor(best.rect().center()).lightness() >
            best.pixelColor(1, 1).lightness() + 40);

    driver_->type("size-x", "121");
    QVERIFY(preview() != best && !button(QDialogButtonBox::Open).isEnabled());
    proposals.setCurrentRow(0);
    QCOMPARE(preview(), best);
    driver_->dragSlider("preview-slice", 0.8);
    QVERIFY(preview() != best);
    answer(QDialogButtonBox::Open);
    QCOMPARE(sizeOfScan(), "120x100x70");
  }

  void theRawDialogTakesOnlyALayoutThatFits() {
    writePhantom("six.raw", {4, 5, 6});
    std::filesystem::rename(path("six.raw"), path("core_4x5x9_int16.raw"));
    driver_->pickPath(QKeySequence("Ctrl+O"), folder_->filePath("core_4x5x9_int16.raw"));
    QVERIFY(!button(QDialogButtonBox::Open).isEnabled());
    QVERIFY(driver_->find<QLabel>("verdict").text().endsWith("6 slices would fit."));
    driver_->type("size-z", "6");
    answer(QDialogButtonBox::Open);
    QCOMPARE(sizeOfScan(), "4x5x6");
    QVERIFY(message().contains("spacing is unknown"));
  }

  void anUnknownGeometryCanBeSetAndUndone() {
    writePhantom("scan.raw", {40, 40, 30});
    open({path("scan.raw"),
          {.raw = RawLayout{{40, 40, 30}, SampleType::Int16}},
          {parseStep("median")}});
    QVERIFY(message().contains("spacing is unknown") &&
            message().contains("Spacing and orientation"));
    driver_->press(QKeySequence("Ctrl+G"));
    WindowDriver::dialog();
    driver_->type("spacing-z", "2,5", false);
    for (const auto& [box, side] : {std::pair{"side-i", 1}, {"side-j", 2}, {"side-k", 3}})
      driver_->find<QComboBox>(box).setCurrentIndex(side);
    QVERIFY(!button(QDialogButtonBox::Ok).isEnabled());
    driver_->find<QComboBox>("side-k").setCurrentText("Inferior");
    WindowDriver::screenshotOfDialog("geometry");
    answer(QDialogButtonBox::Ok);
    const Grid& grid = driver_->document().shown.grid;
    QVERIFY(grid.oriented && grid.spacing == glm::dvec3(1, 1, 2.5));
    QCOMPARE(lettersOf(grid.direction), "RPI");
    QCOMPARE(message(), "");
    QCOMPARE(driver_->keptSteps().size(), 1);

    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->keptSteps().size(), 1);
    QVERIFY(!grid.oriented && message().contains("spacing is unknown"));
  }

  void aSegCarriesLabelsWithTheirColourBackIn() {
    writePhantom("ct/", {64, 64, 50});
    open({path("ct"), {}, {parseStep("threshold min=300")}});
    const auto plain = driver_->pictures();
    driver_->addStep("Name a label");
    QTest::keyClicks(&driver_->find("name-field"), "Skull");
    QTest::keyClicks(&driver_->find("color-field"), "255,0,0");
    driver_->screenshot("describe");
    driver_->click("keep");
    driver_->click("frame-visible");
    const auto red = driver_->pictures();
    QVERIFY(std::ranges::equal(plain, red, std::not_equal_to{}));
    driver_->pickPath(QKeySequence("Ctrl+Shift+E"), folder_->filePath("seg.dcm"));

    open({path("ct")});
    driver_->pickPath(QKeySequence("Ctrl+I"), folder_->filePath("seg.dcm"));
    QCOMPARE(message(), "");
    driver_->waitUntilIdle();
    driver_->click("frame-visible");
    QVERIFY(driver_->pictures() == red);
    QCOMPARE(nameOf(1, driver_->document().shown.labelStyles), "Skull");
    driver_->press(QKeySequence::Undo);
    driver_->waitUntilIdle();
    QVERIFY(!driver_->document().shown.hasLabels());
  }

  void aStructureSetCarriesTheTypeThatWasChosen() {
    writePhantom("ct/", {64, 64, 50});
    open({path("ct"), {}, {parseStep("threshold min=300")}});
    const std::int64_t voxels = driver_->voxelsOf(1);
    driver_->click("label-type");
    auto& type = driver_->find<QComboBox>("segment-type");
    type.setCurrentText("Skul");
    QVERIFY(!button(QDialogButtonBox::Ok).isEnabled());
    QVERIFY(driver_->find<QLabel>("segment-type-problem").text().contains("skull"));
    QTest::keyClicks(&type, "l");
    WindowDriver::screenshotOfDialog("segment-type");
    QCOMPARE(driver_->find<QComboBox>("segment-category").currentText(), "Anatomical Structure");
    answer(QDialogButtonBox::Ok);
    QCOMPARE(driver_->keptSteps().back(), "describe category=\"Anatomical Structure\" type=Skull");
    driver_->screenshot("label-type");
    driver_->pickPath(QKeySequence("Ctrl+Shift+E"), folder_->filePath("plan"),
                      "DICOM RT structure set (*.rtstruct.dcm)");

    open({path("ct")});
    driver_->pickPath(QKeySequence("Ctrl+I"), folder_->filePath("plan.rtstruct.dcm"));
    QCOMPARE(message(), "");
    QCOMPARE(driver_->voxelsOf(1), voxels);
    QCOMPARE(driver_->document().shown.labelStyles.at(1).coding.concepts.at(kTypeKey).meaning,
             "Skull");
  }

  void aCtWithoutAUnitGetsTheCtWindows() {
    writePhantom("ct_64x64x50_int16.raw", {64, 64, 50});
    open({path("ct_64x64x50_int16.raw"), {.spacing = glm::dvec3(3)}});
    QCOMPARE(driver_->document().scan->info.unit, "");
    QVERIFY(driver_->find<QComboBox>("window").findText("Lung") >= 0);
  }

  void aDicomSeriesKeepsItsStudyUnlessAnonymized() {
    writePhantom("ct/", {16, 16, 5});
    open({path("ct")});
    const auto studyOfExport = [&](const QString& name) {
      driver_->pickPath(QKeySequence("Ctrl+E"), folder_->filePath(name),
                        "DICOM series, in a folder (*)");
      Progress progress;
      return findVolumes(path(name), {}, progress).at(0)->dicomOrigin()->studyUid;
    };
    const std::string source = driver_->document().scan->dicom->studyUid;
    QCOMPARE(studyOfExport("plain"), source);
    driver_->find<QAction>("anonymize").trigger();
    QVERIFY(studyOfExport("anonymous") != source);
  }

  void cancellingALoadOrAnExportChangesNothing() {
    writePhantom("large/", {256, 256, 300});  // three slabs, between which an export can stop
    writePhantom("small.nii", {8, 8, 8});
    ui::Session& session = driver_->window().session();
    // On a busy machine the job can end before this thread sees it run, so `start` may be repeated.
    const auto cancelsOnceStarted = [&](const std::function<void()>& start) {
      const QSignalSpy cancelled(&session, &ui::Session::cancelled);
      for (int attempt = 0; attempt < 5 && cancelled.isEmpty(); ++attempt) {
        start();
        while (session.isBusy() && session.fraction() == 0) QCoreApplication::processEvents();
        session.cancel();
        driver_->waitUntilIdle();
      }
      return cancelled.size() == 1;
    };
    QVERIFY(cancelsOnceStarted([&] {
      open({path("small.nii")});
      driver_->window().app().sources.open({path("large")});
    }));
    QCOMPARE(sizeOfScan(), "8x8x8");

    open({path("large")});
    QVERIFY(cancelsOnceStarted([&] {
      std::filesystem::remove(path("out.nii.gz"));
      driver_->window().app().exports.exportVolume(path("out.nii.gz"), Role::Intensities);
    }));
    QCOMPARE(
        QDir(folder_->path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot),
        (QStringList{"large", "small.nii"}));
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::FilesTest>(count, arguments);
}

#include "files_test.moc"
