// Tests the pointer readout, and the rulers, angles and regions that measure in a view.

#include "tests/ui/blocks.hpp"

#include "ui/context/app_context.hpp"

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QOpenGLWidget>
#include <atomic>

#include "gl/marks/annotations.hpp"
#include "tests/ui/table_text.hpp"
#include "ui/widgets/plot.hpp"

namespace vxs::test {
namespace {

class MeasuringTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  /// Whether a measurement's result is within `tolerance`, which allows for pixel rounding.
  bool resultIs(int row, double expected, double tolerance) {
    const QString text = driver_->cellText("measurements", row, 1);
    return std::abs(std::stod(text.toStdString()) - expected) <= tolerance;
  }

  /// Triggers `undo` or `redo`, and returns what the menu called it.
  QString stepHistory(const char* way) {
    driver_->waitUntilIdle();
    auto& action = driver_->find<QAction>(way);
    QString name = action.isEnabled() ? action.text().section(": ", 1) : "nothing";
    driver_->press(action.shortcut());
    driver_->waitUntilIdle();
    return name;
  }

  /// Returns the steps and the measurements as text, for comparing document states.
  QString documentText() {
    const QString steps = driver_->keptSteps().join('\n');
    return steps + ui::toQt(driver_->window().app().measurements.save());
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void queriesWaitUntilTheViewsHaveDrawnAChange() {
    ui::Session& session = driver_->window().session();
    std::atomic<bool> drawn = false;
    std::optional<bool> drawnWhenAsked;
    QObject requester;
    connect(&session, &ui::Session::changed, &requester, [&] {
      connect(&driver_->find<QOpenGLWidget>("view-axial"), &QOpenGLWidget::aboutToCompose,
              &requester, [&] { drawn = true; });
    });
    session.keep(parseStep("threshold min=400"));
    session.postQuery(&requester, [&](ui::DocumentHost& /*host*/, Progress& /*progress*/) {
      return ui::Session::QueryCallback([&, seen = drawn.load()] { drawnWhenAsked = seen; });
    });
    driver_->waitUntilIdle();
    QVERIFY(drawnWhenAsked.value_or(false));
  }

  void thePointerReadsTheShownValueAndLabel() {
    const auto& readout = driver_->find<QLabel>("readout");
    driver_->hover("view-axial", driver_->pixelOf("view-axial", {28, 27, 10}));
    QVERIFY2(readout.text().startsWith("500     voxel 28, 27, 10     L 2"),
             qPrintable(readout.text()));
    for (const char* line : {"threshold min=400", "describe name=Bone", "clamp max=450",
                             "crop from=20,20,5 to=39,39,19"})
      blocks_->keep(line);
    driver_->hover("view-axial", driver_->pixelOf("view-axial", {28, 27, 12}));
    QVERIFY2(readout.text().startsWith("0     voxel 28, 27, 12"), qPrintable(readout.text()));
    driver_->window().scene().moveCursor({28, 27, 20});
    driver_->hover("view-axial", driver_->pixelOf("view-axial", {28, 27, 10}));
    QVERIFY(readout.text().startsWith("450     voxel 28, 27, 10") &&
            readout.text().endsWith("Bone"));
    driver_->hover("view-axial", {2, 2});
    QVERIFY(readout.text().startsWith("20x20x15 voxels"));
  }

  void aRulerIsInMillimetresAndPlotsItsProfile() {
    driver_->press(Qt::Key_M);
    driver_->stroke("view-coronal", {{4, 20, 2}, {22, 20, 14}});
    QVERIFY(resultIs(0, 30, 0.3));
    for (const double x : {1, 35}) driver_->stroke("view-axial", {{x, 9, 10}});
    QVERIFY(resultIs(1, 34, 0.3));
    const auto valueAt = [&](double mm) {
      const QPolygonF& curve = driver_->find<ui::Plot>("profile").points();
      return std::ranges::find_if(curve, [mm](const QPointF& p) { return p.x() >= mm; })->y();
    };
    QCOMPARE(valueAt(8), 1000);
    QCOMPARE(valueAt(18), 0);
    blocks_->keep("invert");
    QCOMPARE(valueAt(8), 0);

    driver_->press(Qt::Key_N);
    driver_->stroke("view-axial", {{35, 9, 10}, {21, 9, 10}});
    QVERIFY(resultIs(1, 20, 0.3));
    driver_->click("copy-profile");
    QCOMPARE(copiedRows().at(1), (QStringList{"0", "1000"}));
    driver_->click("delete-measurement");
    QCOMPARE(driver_->rowCount("measurements"), 1);
  }

  void measurementsAndStepsShareOneHistory() {
    QStringList stages{documentText()};
    const auto stroke = [&](Qt::Key tool, const Points& points) {
      driver_->find("view-axial").setFocus();
      driver_->press(tool);
      driver_->stroke("view-axial", points);
      stages << documentText();
    };
    stroke(Qt::Key_B, {{5, 22, 10}, {14, 22, 10}});
    stroke(Qt::Key_M, {{5, 30, 10}, {15, 30, 10}});
    stroke(Qt::Key_M, {{15, 30, 10}, {18, 30, 10}, {21, 31, 10}, {25, 30, 10}});
    stroke(Qt::Key_B, {{5, 35, 10}, {14, 35, 10}});
    driver_->retype("measurements", 0, 0, "Gap");
    stages << documentText();
    stroke(Qt::Key_S, {{9, 9, 10}, {12.4, 9, 10}});
    stroke(Qt::Key_M, {{30, 5, 10}, {30, 15, 10}});
    for (const char* button : {"delete-measurement", "clear-measurements"}) {
      driver_->click(button);
      stages << documentText();
    }
    const QStringList names{"Paint",        "Draw Ruler 1",   "Move Ruler 1",
                            "Paint",        "Rename Ruler 1", "Draw Disc 1",
                            "Draw Ruler 1", "Delete Ruler 1", "Delete all measurements"};
    for (qsizetype i = names.size(); i-- > 0;) {
      QCOMPARE(stepHistory("undo"), names[i]);
      QCOMPARE(documentText(), stages[i]);
    }
    QCOMPARE(stepHistory("undo"), "nothing");
    QVERIFY(!driver_->window().app().workspaces.hasUnsavedChanges());
    for (qsizetype i = 0; i < names.size(); ++i) {
      QCOMPARE(stepHistory("redo"), names[i]);
      QCOMPARE(documentText(), stages[i + 1]);
    }
    stepHistory("undo");
    QCOMPARE(driver_->cellText("measurements", 1, 1), "1000 \u00B1 0");
    driver_->screenshot("measurements");
    stroke(Qt::Key_M, {{35, 5, 10}, {35, 15, 10}});
    QCOMPARE(stepHistory("redo"), "nothing");
  }

  void undoAfterARulerSparesAPreviewAndUndoDuringADragSparesTheRuler() {
    driver_->addStep("Threshold");
    driver_->waitUntilIdle();
    driver_->find("view-axial").setFocus();
    driver_->press(Qt::Key_M);
    driver_->stroke("view-axial", {{5, 30, 10}, {15, 30, 10}});
    const QString drawn = documentText();
    QWidget& view = driver_->find("view-axial");
    const QPoint end = driver_->pixelOf("view-axial", {15, 30, 10});
    QTest::mousePress(&view, Qt::LeftButton, {}, end);
    QTest::mouseMove(&view, end + QPoint(30, 0));
    QVERIFY(documentText() != drawn);
    stepHistory("undo");
    QTest::mouseRelease(&view, Qt::LeftButton, {}, end + QPoint(30, 0));
    QCOMPARE(documentText(), drawn);
    QCOMPARE(stepHistory("undo"), "Draw Ruler 1");
    QCOMPARE(driver_->keptSteps().size(), 1);
  }

  void aRulerDrawnDuringAStepOutlivesItsCancelling() {
    ui::Session& session = driver_->window().session();
    session.commit("Endless", [](ui::DocumentHost& /*host*/, Progress& progress) {
      for (;; QTest::qSleep(1)) progress.throwIfCancelled();
    });
    driver_->window().app().measurements.add({.name = {}, .points = {{1, 1, 1}, {9, 1, 1}}});
    session.cancel();
    blocks_->keep("median");
    QCOMPARE(driver_->rowCount("measurements"), 1);
    QCOMPARE(stepHistory("undo"), "Median");
    QCOMPARE(stepHistory("undo"), "Draw Ruler 1");
    QCOMPARE(driver_->rowCount("measurements"), 0);
  }

  void anUnknownSpacingGivesNoResultInMillimetres() {
    blocks_->openWithUnknownSpacing();
    const auto& readout = driver_->find<QLabel>("readout");
    driver_->hover("view-axial", {2, 2});
    QVERIFY2(readout.text().contains("voxels of unknown size"), qPrintable(readout.text()));
    driver_->hover("view-axial", driver_->pixelOf("view-axial", {28, 27, 10}));
    QCOMPARE(readout.text(), "500     voxel 28, 27, 10");

    blocks_->keep("threshold min=400");
    blocks_->keep("measure name=all");
    QCOMPARE(headerText(*driver_, "labels", 2), "Voxels");
    QCOMPARE(driver_->cellText("labels", 0, 2), "1580");
    for (const int column : {3, 4, 9}) QCOMPARE(driver_->cellText("label-table", 0, column), "");
    QCOMPARE(driver_->cellText("measurements", 0, 1).section(',', 0, 0), "1580 voxels");

    driver_->press(Qt::Key_S);
    driver_->stroke("view-axial", {{9, 9, 10}, {12.4, 9, 10}});
    QCOMPARE(driver_->cellText("measurements", 0, 1), "1000 \u00B1 0");
    driver_->press(Qt::Key_M);
    driver_->stroke("view-axial", {{5, 30, 10}, {25, 30, 10}});
    QVERIFY(resultIs(1, 20, 0.3) && driver_->cellText("measurements", 1, 1).endsWith(" vox"));
    driver_->click("copy-profile");
    QCOMPARE(copiedRows().front().front(), "Distance (vox)");
    QVERIFY(std::abs(copiedRows().back().front().toDouble() - 20) < 0.3);
    driver_->click("copy-measurements");
    const QList<QStringList> rows = copiedRows();
    QVERIFY(std::abs(rows[1].at(rows[0].indexOf("Voxels")).toInt() - 37) <= 4);
    QVERIFY(std::abs(rows[1].at(rows[0].indexOf("Radius (vox)")).toDouble() - 3.4) < 0.3);
    for (const QStringList& row : rows.mid(1))
      QCOMPARE(row.at(rows[0].indexOf("Volume (mm\u00B3)")), "");
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    driver_->screenshot("unknown-spacing");

    driver_->type("slab-value", "8");
    QCOMPARE(driver_->find<QDoubleSpinBox>("slab-value").suffix(), " vox");
    QCOMPARE(driver_->window().scene().appearance().slabMm, 2.0);
    blocks_->keep("thickness out=thickness");
    QCOMPARE(driver_->cellText("images", 1), "thickness (vox)");
  }

  void theScaleBarOfAnUnknownSpacingCountsVoxels() {
    blocks_->openWithUnknownSpacing();
    constexpr double kPixelsPerVoxel = 4;
    const gl::SliceGeometry picture{
        gl::SliceCamera{}.axes(), {}, 0.25 / kPixelsPerVoxel, {400, 400}};
    gl::Annotations marks(picture.size, 1);
    marks.addForSlice(driver_->document().shown, {}, picture);
    const auto& bar = marks.strokes().front();
    QCOMPARE(std::round(bar.to.x - bar.from.x), 20 * kPixelsPerVoxel);
  }

  void theToolsWorkInVoxelsUntilASpacingIsConfirmed() {
    blocks_->openWithUnknownSpacing();
    driver_->press(Qt::Key_B);
    QCOMPARE(driver_->find<QDoubleSpinBox>("diameter-value").suffix(), " vox");
    driver_->type("diameter-value", "5");
    driver_->stroke("view-axial", {{20, 20, 10}});
    QVERIFY2(driver_->keptSteps().value(0).contains("radius=2.5vox"),
             qPrintable(driver_->message()));
    driver_->find("view-axial").setFocus();
    driver_->press(Qt::Key_R);
    driver_->click("keep");
    QVERIFY2(driver_->keptSteps().value(1).contains("vox"), qPrintable(driver_->message()));
    const auto units = [&] {
      driver_->addStep("Gaussian");
      driver_->waitUntilIdle();
      QStringList names;
      const auto& box = driver_->find<QComboBox>("sigma-unit");
      for (int i = 0; i < box.count(); ++i) names << box.itemText(i);
      driver_->click("discard");
      return names.join(' ');
    };
    QCOMPARE(units(), "voxels");

    driver_->press(QKeySequence("Ctrl+G"));
    QDialog& dialog = WindowDriver::dialog();
    QTest::keyClick(&driver_->find("spacing-known"), Qt::Key_Space);
    WindowDriver::screenshotOfDialog("confirming-a-spacing");
    dialog.accept();
    driver_->waitUntilIdle();
    QCOMPARE(units(), "mm \u00B5m voxels nm cm");
    QCOMPARE(driver_->find<QDoubleSpinBox>("diameter-value").text(), "1.25 mm");
    QCOMPARE(headerText(*driver_, "labels", 2), "Volume");
  }

  void anAngleTakesThreeClicksAndTheSpacing() {
    driver_->press(Qt::Key_A);
    driver_->stroke("view-coronal", {{30, 20, 12}});
    driver_->press(Qt::Key_Escape);
    for (const glm::dvec3& point : Points{{35, 20, 3}, {5, 20, 3}, {29, 20, 15}})
      driver_->stroke("view-coronal", {point});
    QCOMPARE(driver_->rowCount("measurements"), 1);
    QVERIFY(resultIs(0, 45, 1));
  }

  void aRegionsStatisticsFollowTheSteps() {
    driver_->press(Qt::Key_S);
    driver_->stroke("view-axial", {{9, 9, 10}, {12.4, 9, 10}});
    QCOMPARE(driver_->cellText("measurements", 0, 1), "1000 \u00B1 0");
    driver_->choose("tool-shape", "Ball");
    driver_->stroke("view-axial", {{20, 20, 10}, {-5, 20, 10}, {80, 20, 10}});
    blocks_->keep("clamp max=700");
    blocks_->keep("threshold min=600");
    blocks_->keep("measure name==bright");
    driver_->screenshot("statistics");
    driver_->click("copy-measurements");
    const QList<QStringList> rows = copiedRows();
    const auto cell = [&](int row, const char* header) {
      return rows.at(row).at(rows[0].indexOf(header));
    };
    QCOMPARE(cell(1, "Mean"), "700");
    QVERIFY(std::abs(cell(1, "Voxels").toInt() - 37) <= 4);
    QCOMPARE(cell(2, "Voxels"), "32000");
    QCOMPARE(cell(2, "Mean").toDouble(), (1472 * 700 + 108 * 500) / 32000.0);
    QCOMPARE(cell(3, "Name"), "'=bright");
    QCOMPARE(cell(3, "Voxels"), "1472");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::MeasuringTest>(count, arguments);
}

#include "measuring_test.moc"
