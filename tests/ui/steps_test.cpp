// Tests finding, editing, reordering and undoing steps.

#include "tests/ui/blocks.hpp"

#include <QAbstractSpinBox>
#include <QAction>
#include <QCheckBox>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <set>

#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class StepsTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  void keep(const std::string& recipe) {
    driver_->window().session().keep(ui::Splice{0, {}, parseRecipe(recipe, "test")}, "Test");
    driver_->waitUntilIdle();
  }

  QString undoText() {
    driver_->waitUntilIdle();
    return driver_->find<QAction>("undo").text();
  }

  void pressInList(const char* keys) {
    driver_->find("steps").setFocus();
    driver_->press(QKeySequence(keys));
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void theSearchFindsStepsByNameAndByWhatTheyDo() {
    const auto firstMatch = [&](const QString& search) {
      driver_->press(QKeySequence("Ctrl+F"));
      QTest::keyClicks(&driver_->find("add-step"), search);
      QString first = driver_->cellText("matches", 0);
      driver_->press(Qt::Key_Escape);
      return first;
    };
    QCOMPARE(firstMatch("thr"), "Threshold");
    QCOMPARE(firstMatch("BLUR"), "Gaussian");
    QCOMPARE(firstMatch("watershed"), "Watershed separation");
    QCOMPARE(firstMatch("pore"), "Porosity and tortuosity");
    QCOMPARE(firstMatch("xyzzy"), "No step matches");
    QVERIFY(driver_->find("steps").isVisible());

    driver_->click("add-step");
    std::set<std::string> categories;
    for (const Operation& operation : operations()) categories.insert(operation.category);
    QCOMPARE(driver_->rowCount("matches"), std::ssize(operations()) + std::ssize(categories));
    QCOMPARE(driver_->cellText("matches", 0), "Filters");
    driver_->screenshot("search");
    driver_->clickCell("matches", 2);
    QCOMPARE(driver_->cellText("steps", 0), "1. Take the median within 1 voxel");
  }

  void anEarlierStepIsEditedLiveAndUndoneByName() {
    keep("threshold min=400.5\nislands min-size=100");
    QCOMPARE(driver_->voxelsOf(1), 1580);
    QVERIFY(driver_->cellText("steps", 1, 1).endsWith("s"));
    driver_->clickCell("steps", 0);
    driver_->type("min-value", "600");
    QCOMPARE(driver_->voxelsOf(1), 1472);
    QCOMPARE(driver_->keptSteps().front(), "threshold min=400.5");
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1580);

    driver_->clickCell("steps", 0);
    driver_->fill("label-field", "2");
    driver_->clickCell("steps", 1);  // choosing another step keeps the previewed edit
    QCOMPARE(driver_->keptSteps().front(), "threshold min=400.5 label=2");
    QCOMPARE(undoText(), "&Undo: Edit Threshold");
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1580);
    QCOMPARE(driver_->find<QAction>("redo").text(), "&Redo: Edit Threshold");
  }

  void theNewestValueOfASliderWins() {
    keep("gaussian sigma=0vox\nthreshold min=900");
    driver_->clickCell("steps", 0);
    driver_->dragSlider("sigma", 0.2);
    driver_->click("keep");
    const std::int64_t live = driver_->voxelsOf(1);
    QVERIFY(live > 0 && live < 1472);
    QCOMPARE(driver_->document().shownSteps, driver_->document().steps);
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1472);
  }

  void stepsAreSwitchedOffMovedAndDeleted() {
    keep("threshold min=400\nislands keep=1\ndescribe name=Block");
    driver_->clickCell("steps", 1, 0, true);
    QCOMPARE(driver_->voxelsOf(1), 1580);
    QCOMPARE(driver_->cellText("steps", 1, 1), "off");
    QCOMPARE(undoText(), "&Undo: Switch off Connected components");
    QVERIFY(!driver_->find("keep").isVisible());
    driver_->clickCell("steps", 1, 0, true);
    QCOMPARE(driver_->voxelsOf(1), 1152);

    driver_->clickCell("steps", 1);
    pressInList("Alt+Up");
    QCOMPARE(driver_->voxelsOf(1), 1580);
    pressInList("Alt+Down");
    QCOMPARE(driver_->voxelsOf(1), 1152);
    pressInList("Del");
    QCOMPARE(driver_->keptSteps(), (QStringList{"threshold min=400", "describe name=Block"}));

    // Drop on the model directly, because a real drag and drop needs the display server.
    QAbstractItemModel& rows = *driver_->find<QAbstractItemView>("steps").model();
    const std::unique_ptr<QMimeData> dragged(rows.mimeData({rows.index(0, 0)}));
    rows.dropMimeData(dragged.get(), Qt::MoveAction, 2, 0, {});
    QCOMPARE(driver_->keptSteps(), (QStringList{"describe name=Block", "threshold min=400"}));
  }

  void aMoveThatCannotWorkIsRefusedWithItsCause() {
    keep("grow seed=28,28,10 min=400\ncrop from=0,0,0 to=19,19,19");
    const QStringList before = driver_->keptSteps();
    driver_->clickCell("steps", 1);
    pressInList("Alt+Up");
    QVERIFY(driver_->message().contains("seed lies outside"));
    QCOMPARE(driver_->keptSteps(), before);
  }

  void aRangeIsDraggedOverTheHistogram() {
    driver_->addStep("Threshold");
    driver_->waitUntilIdle();
    QWidget& range = driver_->find("range");
    const auto at = [&](double share) { return QPoint(qRound(share * range.width()), 20); };
    WindowDriver::drag(range, Qt::LeftButton, at(0.65), at(0.25));
    QCOMPARE(driver_->voxelsOf(1), 1580);
    WindowDriver::drag(range, Qt::LeftButton, at(0.98), at(0.75));
    QCOMPARE(driver_->voxelsOf(1), 108);
    WindowDriver::drag(range, Qt::LeftButton, at(0.25), at(-0.1));
    QCOMPARE(driver_->voxelsOf(1), 32000 - 1472);
    QVERIFY(!driver_->document().preview.value().find<Intensity>("min"));
  }

  void aSeedIsSetByAClick() {
    driver_->addStep("Grow");
    QVERIFY(driver_->find<QLabel>("remark").text().contains("Click in a slice"));
    driver_->stroke("view-axial", {{8, 9, 10}});
    QCOMPARE(driver_->voxelsOf(1), 1152);
    driver_->stroke("view-axial", {{28, 9, 10}});
    driver_->click("keep");
    QCOMPARE(driver_->voxelsOf(1), 320);
    QVERIFY(driver_->keptSteps().front().startsWith("grow seed=28,9,10 "));
  }

  void anEarlierStepsFormUsesItsInputRange() {
    keep("threshold min=400\ndistance");
    driver_->clickCell("steps", 0);
    driver_->waitUntilIdle();
    driver_->dragSlider("min", 0.75);
    QCOMPARE(driver_->voxelsOf(1), 1472);
  }

  void theViewsCompareWithTheStateBeforeTheEditedStep() {
    keep("threshold min=400\ngaussian\nislands keep=1");
    const auto& before = driver_->window().scene().comparison();
    const auto whole = driver_->slices();
    driver_->press(QKeySequence("Ctrl+K"));
    QVERIFY(driver_->slices() != whole);
    QVERIFY(before && !before->hasLabels());
    driver_->clickCell("steps", 1);
    driver_->waitUntilIdle();
    QVERIFY(before && before->hasLabels());
    driver_->screenshot("compare");
    driver_->press(QKeySequence("Ctrl+K"));
    QVERIFY(driver_->slices() == whole);
  }

  void aThicknessIsShownOverTheScanThatItCameFrom() {
    keep("threshold min=900");
    driver_->addStep("thickness");
    driver_->click("keep");
    QVERIFY(driver_->keptSteps().back().endsWith("out=thickness"));
    const auto smallBlock = [&] {
      const QImage axial = driver_->slices().front();
      return axial.pixelColor(driver_->pixelOf("view-axial", {28, 28, 10}) *
                              axial.devicePixelRatio());
    };
    QVERIFY(smallBlock().lightness() > 90 && smallBlock().hsvSaturation() < 10);
    const auto overlaid = driver_->slices();
    driver_->screenshot("thickness");
    driver_->clickCell("images", 1, 2, true);
    QVERIFY(driver_->slices() != overlaid);
  }

  void fiveHundredStrokesAreOneRowThatUnfolds() {
    std::string recipe = "threshold min=900\n";
    for (int i = 0; i < 500; ++i)
      recipe += "paint radius=0vox label=2 points=" + std::to_string(i % 25) + "," +
                std::to_string(i / 25) + ",0\n";
    keep(recipe);
    QCOMPARE(driver_->rowCount("steps"), 2);
    QVERIFY(driver_->cellText("steps", 1).startsWith("2-501. Paint Label 2 in 500 strokes"));
    driver_->clickCell("steps", 1);
    QCOMPARE(driver_->rowCount("steps"), 502);
    driver_->clickCell("steps", 499, 0, true);
    QCOMPARE(driver_->voxelsOf(2), 499);
    driver_->clickCell("steps", 1);
    pressInList("Del");
    QCOMPARE(driver_->keptSteps(), QStringList{"threshold min=900"});
    QCOMPARE(undoText(), "&Undo: Delete 500 strokes");
  }

  void aRecipeIsSavedAndRun() {
    const std::string recipe = "threshold min=400\n# off: islands keep=1\n";
    keep(recipe);
    driver_->pickPath(QKeySequence("Ctrl+Shift+R"), blocks_->path("mine"));
    QCOMPARE(readTextFile(ui::toPath(blocks_->path("mine.txt"))), recipe);
    driver_->press(QKeySequence::Undo);
    driver_->pickPath(QKeySequence("Ctrl+R"), blocks_->path("mine.txt"));
    QCOMPARE(formatRecipe(driver_->document().steps), recipe);
    driver_->pickPath(QKeySequence("Ctrl+R"), blocks_->path("blocks.nrrd"));
    QVERIFY(driver_->message().contains("blocks.nrrd"));
    QCOMPARE(driver_->keptSteps().size(), 2);
  }

  void aTypedNumberIsPreviewedOnceTheTypingPauses() {
    keep("threshold min=400");
    driver_->clickCell("steps", 0);
    driver_->waitUntilIdle();
    driver_->type("min-value", "600.0", false);
    WindowDriver::waitUntil([&] { return driver_->voxelsOf(1) == 1472; });
    QTest::keyClicks(&driver_->find("min-value"), "5");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps(), QStringList{"threshold min=600.05"});
  }

  void remarksAndMessagesMoveNoControl() {
    const auto places = [&] {
      driver_->slices();
      QList<QRect> all;
      for (const char* name : {"view-axial", "min-value", "within-field", "keep"})
        all << QRect(driver_->find(name).mapToGlobal(QPoint()), driver_->find(name).size());
      return all;
    };
    driver_->addStep("Threshold");
    const QList<QRect> before = places();
    QTest::keyClicks(&driver_->find("within-field"), "x");
    driver_->window().open({ui::toPath(blocks_->path("gone.nii"))});
    QVERIFY(driver_->message().contains("gone.nii") && driver_->find("remark").isVisible());
    QCOMPARE(places(), before);
    driver_->screenshot("remark-and-message");
  }

  void aCropIsDraggedOverTheWholeVolume() {
    const Int3& shown = driver_->document().shown.grid.size;
    driver_->addStep("Crop");  // the default box is from 5,5,3 to 34,34,17
    driver_->stroke("view-axial", {{34.5, 19.5, 10}, {24.5, 19.5, 10}});
    QCOMPARE(shown, Blocks::kSize);
    driver_->screenshot("crop");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps(), QStringList{"crop from=5,5,3 to=24,34,17 margin=0vox"});
    QCOMPARE(shown, (Int3{20, 30, 15}));

    driver_->addStep("Median");
    driver_->clickCell("steps", 0);  // choosing another step keeps the median
    QCOMPARE(driver_->message(), "");
    QCOMPARE(shown, Blocks::kSize);
    driver_->stroke("view-axial", {{4.5, 19.5, 10}, {-3, 19.5, 10}});
    driver_->pickPath(QKeySequence("Ctrl+Shift+R"), blocks_->path("mine"));
    QCOMPARE(readTextFile(ui::toPath(blocks_->path("mine.txt"))),
             "crop from=0,5,3 to=24,34,17 margin=0vox\nmedian radius=1vox\n");
    driver_->clickCell("steps", 0);
    driver_->click("discard");
    driver_->waitUntilIdle();
    QCOMPARE(shown, (Int3{25, 30, 15}));
  }

  void aCropStartsAsTheCropBoxOfTheViewsOrTakesALabel() {
    keep("threshold min=900");
    ui::Scene& scene = driver_->window().scene();
    scene.changeAppearance(
        [](gl::Appearance& appearance) { appearance.clipping.cropHigh.x = 0.5; });
    driver_->addStep("Crop");
    QVERIFY(driver_->cellText("steps", 1).contains("from (0, 0, 0) to (19, 39, 19)"));
    QVERIFY(!scene.appearance().clipping.isActive());
    driver_->click("discard");
    QCOMPARE(scene.appearance().clipping.cropHigh.x, 0.5);
    driver_->addStep("Crop");
    driver_->waitUntilIdle();
    QTest::keyClicks(&driver_->find("label-field"), "1");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps().back(), "crop label=1 margin=0vox");
  }

  void aStepThatReshapesALabelSparesTheOthersUnlessAsked() {
    // Label 1 is two plates. Label 2 lies inside the first, and label 3 between the two.
    keep(
        "region center=20,20,5 size=21,21,7vox\nregion center=20,20,5 size=1vox label=2\n"
        "region center=20,20,11 size=21,21,1vox label=3\nmerge from=3 label=1\n"
        "region center=20,20,9 size=3,3,1vox label=3");
    const auto others = [&] { return driver_->voxelsOf(2) + driver_->voxelsOf(3); };
    QCOMPARE(others(), 10);
    for (const char* title :
         {"Fill holes", "Smooth a label", "Dilate", "Close", "Fill between slices"}) {
      driver_->addStep(title);
      QVERIFY2(others() == 10, title);
      QVERIFY(driver_->document().preview.value().text().ends_with("overwrite=share"));
      driver_->choose("overwrite-field", "yes");
      QVERIFY2(others() < 10, title);
      driver_->click("discard");
    }
    for (const char* title : {"Threshold", "Otsu", "Region"}) {
      driver_->addStep(title);
      driver_->waitUntilIdle();
      QVERIFY2(others() == 10, title);
      driver_->click("discard");
    }
  }

  void aStepShowsWhatItChose() {
    keep("threshold min=40%\nclamp max=600\n# off: threshold min=40%\nthreshold min=40%");
    QCOMPARE(driver_->cellText("steps", 0), "1. Threshold Label 1 from 40% \u2192 lowest 400");
    QCOMPARE(driver_->cellText("steps", 2), "3. Threshold Label 1 from 40%");
    QCOMPARE(driver_->cellText("steps", 3), "4. Threshold Label 1 from 40% \u2192 lowest 240");
    driver_->addStep("Otsu");
    QVERIFY(driver_->cellText("steps", 4).contains("\u2192 threshold "));
    const auto& chosen = driver_->find<QLabel>("chosen");
    QVERIFY(chosen.isVisible() && chosen.text().startsWith("This step chose: threshold "));
    driver_->screenshot("chosen");
    driver_->addStep("Dilate");
    driver_->screenshot("dilate");
    QVERIFY(!chosen.isVisible());
  }

  void aStepOnALockedLabelSaysSo() {
    keep("threshold min=400\ndescribe name=Bone lock=yes");
    const auto& remark = driver_->find<QLabel>("remark");
    driver_->addStep("Erode");
    driver_->waitUntilIdle();
    QVERIFY(remark.isVisible() && remark.text().startsWith("Bone is locked"));
    auto& label = driver_->find<QLineEdit>("label-field");
    label.selectAll();
    QTest::keyClicks(&label, "2");
    QTest::keyClick(&label, Qt::Key_Tab);
    driver_->waitUntilIdle();
    QVERIFY(!remark.isVisible());
    driver_->click("discard");
    driver_->clickCell("steps", 0);  // this step comes before the lock
    driver_->waitUntilIdle();
    QVERIFY(!remark.isVisible());
  }

  void rowsAreNamedAfterTheirTools() {
    keep(
        "threshold min=400\npaint points=1,1,1 erase=yes\ngrow seed=8,8,10 within=1\n"
        "scissors outline=0,0,1;3,0,1;3,3,1\ndescribe lock=yes");
    QStringList rows;
    for (int row = 1; row < 5; ++row) rows << driver_->cellText("steps", row);
    QCOMPARE(rows,
             (QStringList{"2. Erase from Label 1", "3. Keep the island of Label 1 at (8, 8, 10)",
                          "4. Cut Label 1: erase inside", "5. Lock Label 1"}));
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::StepsTest>(count, arguments);
}

#include "steps_test.moc"
