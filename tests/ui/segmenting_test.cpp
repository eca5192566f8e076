// The correction loop, and the ways into a first segmentation.

#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSignalSpy>
#include <QTableView>
#include <QTextBrowser>

#include "tests/ui/blocks.hpp"
#include "ui/context/app_context.hpp"
#include "ui/widgets/sizes.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class SegmentingTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  void keep(const std::string& recipe) {
    driver_->window().session().keep(
        ui::Splice{driver_->document().steps.size(), {}, parseRecipe(recipe, "test")}, "Test");
    driver_->waitUntilIdle();
  }

  QString operationsKept() {
    QStringList names;
    for (const QString& line : driver_->keptSteps()) names << line.section(' ', 0, 0);
    return names.join(' ');
  }

  /// Opens Seeds, and paints the large block as label 1 and the background as label 2.
  void sow() {
    driver_->clickAction("step-grow-from-seeds");
    QVERIFY(driver_->find<QLabel>("remark").text().startsWith("Paint a stroke"));
    driver_->stroke("view-axial", {{9, 9, 10}});
    driver_->press(Qt::Key_2);
    driver_->stroke("view-axial", {{10, 30, 10}});
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void strokesJoinANewStepAndAreUndoneOneByOne() {
    sow();
    QCOMPARE(driver_->voxelsOf(1), 1152);
    QVERIFY(driver_->message().startsWith("Label 2 fills most of the volume"));
    QVERIFY(!driver_->window().scene().appearance().labelAppearances.at(2).visible);
    driver_->click("add-label");
    driver_->retype("labels", 2, 1, "Small");
    driver_->stroke("view-axial", {{28.5, 28.5, 10}});
    QCOMPARE(driver_->voxelsOf(3), 108);
    QCOMPARE(driver_->cellText("steps", 0),
             "1-3. Paint Label 1, Label 2, Small in 3 strokes \u25B8");
    driver_->screenshot("seeds");
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(3), 0);
    QCOMPARE(driver_->voxelsOf(1), 1152);
    driver_->click("keep");
    QCOMPARE(operationsKept(), "paint paint describe grow-from-seeds");
  }

  void strokesGoBeforeAnEarlierStepAndLaterStepsFollow() {
    sow();
    driver_->click("keep");
    driver_->waitUntilIdle();
    keep("measure name=block");
    driver_->clickAction("step-grow-from-seeds");
    driver_->press(Qt::Key_1);
    driver_->stroke("view-axial", {{28, 9, 10}});
    QCOMPARE(operationsKept(), "paint paint paint grow-from-seeds measure");
    QCOMPARE(driver_->document().measures.front().statistics.voxels, 1152 + 320);
    // A stroke over an earlier one takes its voxels.
    driver_->press(Qt::Key_2);
    driver_->stroke("view-axial", {{28, 9, 10}});
    QCOMPARE(driver_->voxelsOf(1), 1152);
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1152 + 320);
    QVERIFY(driver_->window().app().draft.takesStrokes());
  }

  void theResultIsTouchedUpAndItsBackgroundDeleted() {
    sow();
    driver_->click("keep");
    driver_->waitUntilIdle();
    driver_->stroke("view-axial", {{13, 13, 10}});
    const std::int64_t touchedUp = driver_->voxelsOf(1);
    QVERIFY(touchedUp < 1152);
    driver_->pickPath(QKeySequence("Ctrl+Shift+E"), blocks_->path("labels.nrrd"));
    QVERIFY(driver_->message().contains("hidden labels, such as Label 2"));
    driver_->clickAction("step-grow-from-seeds");
    driver_->click("delete-label");
    QCOMPARE(operationsKept(), "paint paint grow-from-seeds paint merge");
    QCOMPARE(driver_->voxelsOf(1), touchedUp);
  }

  void aStrokeIsShownEvenIfItsStepIsCancelled() {
    driver_->clickAction("step-classify");
    ui::AppContext& app = driver_->window().app();
    app.draft.addInput(parseRecipe("paint points=9,9,10\npaint points=9,30,10 label=2", "test"),
                       "Paint");
    QSignalSpy started(&app.session, &ui::Session::started);
    while (started.size() < 2) started.wait();
    app.session.cancel();
    QCOMPARE(operationsKept(), "paint paint");
  }

  void aClassifierIsExportedAndAppliedAndShowsItsUncertainty() {
    keep("paint points=9,9,10;28,9,10 min=900\npaint points=2,20,10;38,20,10;20,2,3 max=0 label=2");
    driver_->clickAction("step-classify");
    driver_->click("uncertainty-field");
    QCOMPARE(driver_->rowCount("images"), 2);
    driver_->screenshot("uncertainty");
    driver_->click("keep");
    const std::int64_t learnt = driver_->voxelsOf(1);
    QVERIFY(learnt > 1000);
    driver_->find<QAction>("export-classifier").trigger();
    driver_->givePath(blocks_->path("model"));
    driver_->window().open({ui::toPath(blocks_->path("blocks.nrrd"))});
    driver_->waitUntilIdle();
    driver_->clickAction("step-classify");
    driver_->click("model-open-file");
    driver_->givePath(blocks_->path("model.json"));
    QCOMPARE(driver_->voxelsOf(1), learnt);
    QCOMPARE(driver_->cellText("steps", 0), "1. Classify with the classifier model.json");
  }

  void aContourIsPlayedFromItsStart() {
    keep("paint points=9,9,10 radius=3vox");
    const std::int64_t start = driver_->voxelsOf(1);
    driver_->addStep("Active contour");
    driver_->type("iterations-value", "6");
    const std::int64_t end = driver_->voxelsOf(1);
    QVERIFY(end > 4 * start);
    QList<int> shown;
    connect(&driver_->window().session(), &ui::Session::changed, this,
            [&] { shown << driver_->document().preview.value().count("iterations"); });
    driver_->click("play-step");
    WindowDriver::waitUntil(
        [&] { return driver_->find<QPushButton>("play-step").text() == "&Play"; });
    driver_->window().session().disconnect(this);
    QCOMPARE(shown, (QList{0, 1, 2, 3, 4, 5, 6}));
    QCOMPARE(driver_->voxelsOf(1), end);
    driver_->screenshot("contour");
  }

  void anEmptyListOffersFirstStepsAndTheShippedRecipes() {
    QVERIFY(driver_->find("first-threshold").isVisible());
    driver_->click("recipe-porosity");
    QVERIFY(driver_->keptSteps().size() > 5);
    QVERIFY(!driver_->find("first-moves").isVisible());
    driver_->press(QKeySequence::Undo);
    driver_->waitUntilIdle();
    driver_->click("first-threshold");
    QCOMPARE(driver_->voxelsOf(1), 1472);
  }

  void labelsAreChosenByNameAndRenamingAddsNoRow() {
    keep("threshold min=400\nthreshold min=900 label=2");
    driver_->retype("labels", 1, 1, "Bright");
    QCOMPARE(driver_->rowCount("steps"), 2);
    driver_->addStep("Erode");
    driver_->waitUntilIdle();
    driver_->click("label-list");
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QTest::mouseClick(menu, Qt::LeftButton, {},
                      menu->actionGeometry(menu->actions().at(1)).center());
    QCOMPARE(driver_->find<QLineEdit>("label-field").text(), "Bright");
    QCOMPARE(driver_->cellText("steps", 2), "3. Erode Bright by 1 voxel");
    driver_->fill("label-field", "Bright, Label 1");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps().back(), "erode radius=1vox label=2,1 overwrite=share");
  }

  void deletingStrokesSparesTheNamesGivenAmongThem() {
    keep("paint points=1,1,1\ndescribe name=Bone\npaint points=9,9,9");
    driver_->clickCell("steps", 0, 0, true);
    QCOMPARE(driver_->cellText("steps", 0, 1), "off");
    driver_->clickCell("steps", 0);
    driver_->clickAction("delete");
    QCOMPARE(driver_->keptSteps(), QStringList{"describe name=Bone"});
  }

  void labelsAreHiddenTogetherAndDeletedWhole() {
    const auto bare = driver_->slices();
    keep(
        "threshold min=400\nthreshold min=900 label=2\ndescribe label=2 name=\"The left lobe of a "
        "very large liver\"");
    auto& table = driver_->find<QTableView>("labels");
    QVERIFY(table.rowHeight(1) > table.rowHeight(0) && driver_->find("display").isVisible());
    driver_->click("show-all-labels");
    QVERIFY(driver_->slices() == bare);
    driver_->click("show-all-labels");
    QVERIFY(driver_->slices() != bare);
    driver_->clickCell("labels", 1, 1);
    driver_->click("delete-label");
    QCOMPARE(driver_->rowCount("labels"), 1);
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(2), 1472);
    QVERIFY(driver_->cellText("labels", 1, 1).endsWith("liver"));
  }

  void theBrushPaintsOnlyInsideAnotherLabel() {
    keep("threshold min=900\ndescribe name=Block");
    driver_->press(Qt::Key_2);
    driver_->press(Qt::Key_B);
    driver_->choose("tool-within", "Inside Block");
    driver_->type("diameter-value", "1");
    driver_->stroke("view-axial", {{0, 9, 10}, {39, 9, 10}});
    QCOMPARE(driver_->voxelsOf(2), 12 + 8);
    QCOMPARE(driver_->voxelsOf(1), 1472);
  }

  void aPlainDragSetsTheWindowAndLevel() {
    const ui::Scene& scene = driver_->window().scene();
    const auto [window, cursor] = std::pair(scene.appearance().window, scene.cursor());
    driver_->clickAction("window-level");
    driver_->trace("view-axial", {{60, 90}, {130, 90}});
    QVERIFY(scene.appearance().window.width() > 1.2 * window.width());
    QCOMPARE(scene.appearance().window.middle(), window.middle());
    QVERIFY(scene.cursor() == cursor);
  }

  void sizesAndPositionsHaveFittingUnits() {
    using enum ui::Dimension;
    QCOMPARE(ui::sizeText(1205955, Volume), "1206 ml");
    QCOMPARE(ui::sizeText(2.2e-5, Volume), "22000 \u00B5m\u00B3");
    QCOMPARE(ui::sizeText(0, Volume), "0 mm\u00B3");
    QCOMPARE(ui::sizeText(0.0125, Length), "12.5 \u00B5m");
    QCOMPARE(driver_->find<QLabel>("position-axial").text(), "S 20.0 mm");
  }

  void onlyWhatMayBeAPatientGetsAnatomicalWords() {
    const auto open = [&](const QByteArray& spacings) {
      blocks_->writeBytes("foam.nrrd",
                          "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
                          "sizes: 40 40 20\nspacings: " +
                              spacings + "\n\n" + Blocks::voxels(0));
      driver_->window().open({ui::toPath(blocks_->path("foam.nrrd"))});
      return driver_->message();
    };
    QVERIFY(open("3 3 3").contains("orientation is unknown"));
    QCOMPARE(open("0.01 0.01 0.01"), "");
    QCOMPARE(driver_->find<QAction>("layout-5").text(), "XY only");
    QCOMPARE(driver_->find<QComboBox>("clip").itemText(4), "At the YZ slice");
    QVERIFY(driver_->find<QLabel>("readout").text().contains("10 x 10 x 10 \u00B5m"));
  }

  void helpOpensTheManualAndFollowsItsLinks() {
    driver_->find<QAction>("manual").trigger();
    auto& page = driver_->find<QTextBrowser>("manual-page");
    QVERIFY(page.toPlainText().contains("volume workstation"));
    page.setSource(QUrl("docs/guide.md"));
    QVERIFY(page.toPlainText().contains("a skull for printing"));
    QVERIFY(!page.document()
                 ->resource(QTextDocument::ImageResource, QUrl("guide/mesh.png"))
                 .value<QImage>()
                 .isNull());
    driver_->screenshotOf("manual-dialog");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::SegmentingTest>(count, arguments);
}

#include "segmenting_test.moc"
