// End-to-end tasks with mouse and keys, on the scan in VOXELSMITH_JOB_INPUT. Each writes its
// result and recipe to VOXELSMITH_JOB_OUTPUT, for tests/ui/test_window_tasks.py to check.

#include "tests/ui/window_driver.hpp"

#include <QAction>
#include <QDialog>
#include <QDir>
#include <QLabel>

namespace vxs::test {
namespace {

class WindowTasks : public QObject {
  Q_OBJECT

  WindowDriver driver_;
  QString input_ = qEnvironmentVariable("VOXELSMITH_JOB_INPUT");
  QDir output_{qEnvironmentVariable("VOXELSMITH_JOB_OUTPUT")};

  void keep() {
    driver_.click("keep");
    driver_.waitUntilIdle();
  }

  /// The pixel at these fractions of a view's width and height.
  QPoint at(const char* view, double x, double y) {
    QCoreApplication::processEvents();
    const QSize size = driver_.find(view).size();
    return {qRound(x * size.width()), qRound(y * size.height())};
  }

 private Q_SLOTS:
  void cleanup() {
    driver_.pickPath(QKeySequence("Ctrl+Shift+R"), output_.filePath("recipe.txt"));
    QFile engine(output_.filePath("engine.txt"));
    QVERIFY(engine.open(QFile::WriteOnly));
    engine.write(driver_.find<QLabel>("engine").text().toUtf8());
  }

  // With no input, this task runs on the sample and takes the screenshots for docs/guide.md.
  void skull() {
    input_.isEmpty() ? driver_.window().open({})
                     : driver_.pickPath(QKeySequence("Ctrl+Shift+O"), input_);
    driver_.waitUntilIdle();
    driver_.screenshot("skull-opened");
    driver_.addStep("threshold");
    driver_.type("min-value", "300");
    driver_.screenshot("skull-threshold");
    keep();
    driver_.addStep("islands");
    QTest::keyClicks(&driver_.find("keep-field"), "1");
    keep();
    const std::int64_t whole = driver_.voxelsOf(1);

    driver_.press(Qt::Key_C);
    QWidget& view = driver_.find("view-3d");
    QTest::mousePress(&view, Qt::LeftButton, {}, at("view-3d", 0.15, 0.3));
    for (const auto& [x, y] :
         {std::pair{0.2, 0.1}, {0.35, 0.02}, {0.7, 0.02}, {0.85, 0.1}, {0.88, 0.33}})
      QTest::mouseMove(&view, at("view-3d", x, y));
    driver_.screenshot("skull-scissors");
    QTest::mouseRelease(&view, Qt::LeftButton, {}, at("view-3d", 0.88, 0.33));
    const std::int64_t left = driver_.voxelsOf(1);
    QVERIFY(left > whole / 4 && left < whole);
    driver_.screenshot("skull-cut");
    driver_.clickCell("steps", 0);
    driver_.type("min-value", "250");
    QVERIFY(driver_.voxelsOf(1) > left);
    keep();

    driver_.press(QKeySequence("Ctrl+M"));
    driver_.type("mesh-smoothing-value", "5");
    driver_.waitUntilIdle();
    QVERIFY(driver_.find<QLabel>("mesh-status").text().contains("Watertight: yes"));
    QVERIFY(driver_.window().scene().mesh() != nullptr);
    driver_.screenshot("skull-mesh");
    driver_.click("write-mesh");
    driver_.givePath(output_.filePath("skull"));
  }

  void region() {
    driver_.pickPath(QKeySequence("Ctrl+Shift+O"), input_);
    driver_.retype("labels", 0, 1, "Lesion");
    driver_.press(Qt::Key_B);
    driver_.choose("tool-shape", "Ball");
    driver_.trace("view-axial", {at("view-axial", 0.35, 0.4), at("view-axial", 0.4, 0.45),
                                 at("view-axial", 0.38, 0.6)});
    driver_.choose("tool-shape", "Disc");
    driver_.trace("view-coronal", {at("view-coronal", 0.6, 0.4), at("view-coronal", 0.65, 0.5)});
    const std::int64_t painted = driver_.voxelsOf(1);
    QVERIFY(painted > 0);
    driver_.hover("view-axial", at("view-axial", 0.6, 0.6));
    driver_.screenshot("region-painted");

    driver_.find("view-axial").setFocus();
    driver_.press(Qt::Key_G);
    driver_.type("tool-tolerance", "40");
    driver_.trace("view-axial", {at("view-axial", 0.55, 0.55)});
    QVERIFY(driver_.voxelsOf(1) > painted);
    driver_.find("view-axial").setFocus();
    driver_.press(Qt::Key_M);
    driver_.trace("view-axial", {at("view-axial", 0.15, 0.5), at("view-axial", 0.85, 0.55)});
    driver_.screenshot("region-grown");
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("region.dcm"));
  }

  void pores() {
    driver_.pickPath(QKeySequence("Ctrl+O"), input_);
    QDialog& layout = WindowDriver::dialog();
    for (const char* box : {"spacing-x", "spacing-y", "spacing-z"}) driver_.type(box, "0.02");
    QTest::keyClick(&layout, Qt::Key_Return);
    driver_.waitUntilIdle();
    driver_.addStep("median");
    keep();
    driver_.addStep("otsu");
    driver_.choose("side-field", "below");
    keep();
    driver_.addStep("islands");
    driver_.choose("border-field", "drop");
    keep();

    driver_.press(QKeySequence("Ctrl+Shift+T"));
    QCoreApplication::processEvents();
    driver_.clickCell("pieces", 0);
    driver_.screenshot("pores");
    driver_.click("write-pieces");
    driver_.givePath(output_.filePath("pores"));
  }

  // The input is a folder with CT_image.nii.gz and PET_image.nii.gz, in SUV.
  void lesion() {
    driver_.pickPath(QKeySequence("Ctrl+O"), input_ + "/CT_image.nii.gz");
    driver_.drop("images-panel", input_ + "/PET_image.nii.gz");
    QCOMPARE(driver_.rowCount("images"), 2);
    QCOMPARE(driver_.window().session().chosenImage(), "pet");
    driver_.screenshot("lesion-fused");

    driver_.press(Qt::Key_L);
    driver_.trace("view-axial", {at("view-axial", 0.5, 0.5)});
    driver_.retype("labels", 0, 1, "Lesion");
    driver_.press(QKeySequence("Ctrl+T"));
    QCOMPARE(driver_.rowCount("label-table"), 1);
    driver_.screenshot("lesion-measured");
    driver_.click("write-label-table");
    driver_.givePath(output_.filePath("table"));
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("lesion.dcm"));
  }

  // The input has the folders `baseline` and `later`, with a lesion of over 400 in soft tissue.
  void followUp() {
    driver_.pickPath(QKeySequence("Ctrl+Shift+O"), input_ + "/baseline");
    driver_.click("add-image-folder");
    driver_.givePath(input_ + "/later");
    const QString later = QString::fromStdString(driver_.window().session().chosenImage());
    driver_.choose("image-mode", "Checkerboard");
    driver_.screenshot("follow-up-before");
    driver_.click("start-register");
    driver_.choose("type-field", "deformable");
    driver_.waitUntilIdle();
    QVERIFY(driver_.find<QLabel>("chosen").text().contains("folded 0"));
    driver_.screenshot("follow-up-registered");
    keep();
    driver_.find<QAction>("export-transform").trigger();
    driver_.givePath(output_.filePath("transform.nii.gz"), "Displacement field");
    driver_.addStep("Local change in volume");
    driver_.fill("out-field", "growth");
    keep();

    driver_.clickCell("images", 0);
    driver_.addStep("calculate");
    driver_.fill("expr-field", later + " - scan");
    driver_.fill("out-field", "change");
    keep();
    driver_.addStep("threshold");
    driver_.type("min-value", "400");
    keep();
    driver_.addStep("islands");
    driver_.fill("keep-field", "1");
    keep();
    const auto choose = [&](const char* image) {
      const std::vector<std::string> names = driver_.document().imageNames();
      driver_.clickCell("images",
                        static_cast<int>(std::ranges::find(names, image) - names.begin()));
    };
    choose("change");
    driver_.pickPath(QKeySequence("Ctrl+E"), output_.filePath("change.nii.gz"));
    choose("growth");
    driver_.press(QKeySequence("Ctrl+T"));
    driver_.screenshot("follow-up-measured");
    driver_.click("write-label-table");
    driver_.givePath(output_.filePath("growth"));
  }

  // The input is a folder with two DICOM series, a PET in Bq/ml and then its CT.
  void series() {
    const gl::Appearance& appearance = driver_.window().scene().appearance();
    const auto openTicked = [&](std::initializer_list<int> rows) {
      driver_.pickPath(QKeySequence("Ctrl+Shift+O"), input_);
      QDialog& browser = WindowDriver::dialog();
      for (const int row : rows) {
        driver_.clickCell("volumes", row);
        QTest::keyClick(&driver_.find("volumes"), Qt::Key_Space);
      }
      WindowDriver::screenshotOfDialog("series-browser");
      QTest::keyClick(&browser, Qt::Key_Return);
    };
    openTicked({0});
    QCOMPARE(driver_.keptSteps(), QStringList{"suv"});
    QVERIFY(appearance.mode == gl::RenderMode::Mip && appearance.inverted);
    driver_.screenshot("series-pet");

    openTicked({0, 1});
    QCOMPARE(driver_.keptSteps(), QStringList{"suv in=pet"});
    driver_.press(Qt::Key_L);
    driver_.trace("view-axial", {at("view-axial", 0.5, 0.5)});
    driver_.press(QKeySequence("Ctrl+T"));
    QCOMPARE(driver_.rowCount("label-table"), 1);
    driver_.screenshot("series-fused");
    driver_.click("write-label-table");
    driver_.givePath(output_.filePath("table"));
  }

  // The input is a CT whose liver lies at the patient's right in the middle slice. Counting each
  // stroke, click and answered dialog, this takes 15 actions, without the export of the first
  // result.
  void liver() {
    driver_.pickPath(QKeySequence("Ctrl+O"), input_);
    driver_.clickAction("step-classify");
    driver_.screenshot("liver-begun");
    driver_.retype("labels", 0, 1, "Liver");
    driver_.stroke("view-axial", {{52, 82, 15},
                                  {66, 75, 15},
                                  {88, 72, 15},
                                  {100, 56, 15},
                                  {100, 38, 15},
                                  {90, 32, 15},
                                  {86, 50, 15}});
    driver_.click("add-label");
    driver_.stroke("view-axial", {{4, 50, 15},
                                  {30, 45, 15},
                                  {60, 30, 15},
                                  {58, 60, 15},
                                  {45, 70, 15},
                                  {40, 90, 15},
                                  {70, 95, 15}});
    driver_.screenshot("liver-learnt");
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("first.nii"));
    // The label has leaked into the body wall and the spleen, and misses the liver's dome.
    driver_.stroke(
        "view-axial",
        {{20, 30, 15}, {45, 14, 15}, {75, 14, 15}, {100, 19, 15}, {116, 45, 15}, {108, 78, 15}});
    driver_.stroke("view-coronal", {{80, 50, 2}, {30, 50, 2}, {25, 50, 27}, {52, 50, 27}});
    driver_.stroke("view-sagittal",
                   {{61, 90, 26}, {61, 88, 3}, {61, 40, 3}, {61, 20, 26}, {61, 44, 26}});
    driver_.clickCell("labels", 0, 2);
    driver_.stroke(
        "view-coronal",
        {{98, 50, 2}, {86, 50, 12}, {78, 50, 18}, {74, 50, 26}, {94, 50, 27}, {102, 50, 20}});
    driver_.screenshot("liver-corrected");
    keep();
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("liver.nii"));
  }

  // The input is a noisy, shaded sample of three phases. This takes 12 actions.
  void phases() {
    driver_.pickPath(QKeySequence("Ctrl+O"), input_);
    driver_.screenshot("phases-opened");
    driver_.click("first-correct-background");
    keep();
    driver_.addStep("median");
    keep();
    driver_.addStep("phases");
    driver_.fill("classes-field", "3");
    keep();
    driver_.press(QKeySequence("Ctrl+T"));
    QCOMPARE(driver_.rowCount("label-table"), 3);
    driver_.screenshot("phases-measured");
    driver_.click("write-label-table");
    driver_.givePath(output_.filePath("phases"));
  }

  // The input has an organ of 100 and, at its centre, a lesion of 40.
  void organ() {
    driver_.pickPath(QKeySequence("Ctrl+O"), input_);
    driver_.retype("labels", 0, 1, "Lesion");
    driver_.addStep("threshold");
    driver_.type("min-value", "20");
    driver_.click("max-used");
    driver_.type("max-value", "70");
    keep();
    const std::int64_t lesion = driver_.voxelsOf(1);

    driver_.click("add-label");
    driver_.retype("labels", 1, 1, "Organ");
    driver_.addStep("threshold");
    driver_.type("min-value", "70");
    keep();
    const std::int64_t hollow = driver_.voxelsOf(2);
    driver_.addStep("Fill holes");
    keep();
    QVERIFY(driver_.voxelsOf(2) >= hollow + lesion);
    driver_.addStep("Smooth a label");
    keep();
    QCOMPARE(driver_.voxelsOf(1), lesion);
    QCOMPARE(driver_.cellText("labels", 1, 5), driver_.cellText("labels", 0, 2));
    driver_.screenshot("organ-shared");

    driver_.pickPath(QKeySequence("Ctrl+Shift+S"), output_.filePath("organ.vxs"));
    driver_.window().open({});
    QCOMPARE(driver_.keptSteps().size(), 0);
    driver_.pickPath(QKeySequence("Ctrl+O"), output_.filePath("organ.vxs"));
    QCOMPARE(driver_.voxelsOf(1), lesion);
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("organ.dcm"));
    driver_.pickPath(QKeySequence("Ctrl+Shift+E"), output_.filePath("flat.tif"));
    WindowDriver::screenshotOfDialog("organ-flatten");
    driver_.answer("export-flat");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::WindowTasks>(count, arguments);
}

#include "window_tasks.moc"
