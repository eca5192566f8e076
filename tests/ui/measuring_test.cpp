// Tests the pointer readout, measurements, the statistics tables and the mesh panel.

#include "tests/ui/blocks.hpp"

#include "ui/context/app_context.hpp"

#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QOpenGLWidget>
#include <QTableView>
#include <atomic>

#include "gl/marks/annotations.hpp"
#include "ui/widgets/plot.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class MeasuringTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  void keep(const char* line) {
    driver_->window().session().keep(parseStep(line));
    driver_->waitUntilIdle();
  }

  /// Whether a measurement's result is within `tolerance`, which allows for pixel rounding.
  bool resultIs(int row, double expected, double tolerance) {
    const QString text = driver_->cellText("measurements", row, 1);
    return std::abs(std::stod(text.toStdString()) - expected) <= tolerance;
  }

  static QList<QStringList> copied() {
    QList<QStringList> rows;
    for (const QString& line : QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts))
      rows << line.split('\t');
    return rows;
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

  QString header(const char* table, int section, int role = Qt::DisplayRole) {
    return driver_->find<QTableView>(table)
        .model()
        ->headerData(section, Qt::Horizontal, role)
        .toString();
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
      keep(line);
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
    keep("invert");
    QCOMPARE(valueAt(8), 0);

    driver_->press(Qt::Key_N);
    driver_->stroke("view-axial", {{35, 9, 10}, {21, 9, 10}});
    QVERIFY(resultIs(1, 20, 0.3));
    driver_->click("copy-profile");
    QCOMPARE(copied().at(1), (QStringList{"0", "1000"}));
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
    keep("median");
    QCOMPARE(driver_->rowCount("measurements"), 1);
    QCOMPARE(stepHistory("undo"), "Median");
    QCOMPARE(stepHistory("undo"), "Draw Ruler 1");
    QCOMPARE(driver_->rowCount("measurements"), 0);
  }

  void theDiameterIsCalledEquivalent() {
    keep("threshold min=400 max=600");
    QCOMPARE(header("label-table", 4), "Equivalent diameter");
    QVERIFY(header("pieces", 5, Qt::ToolTipRole).contains("ball of the same volume"));
    QCOMPARE(driver_->cellText("label-table", 0, 4), "7.444 mm");  // for a volume of 216 mm^3
  }

  void anUnknownSpacingGivesNoResultInMillimetres() {
    blocks_->openWithUnknownSpacing();
    const auto& readout = driver_->find<QLabel>("readout");
    driver_->hover("view-axial", {2, 2});
    QVERIFY2(readout.text().contains("voxels of unknown size"), qPrintable(readout.text()));
    driver_->hover("view-axial", driver_->pixelOf("view-axial", {28, 27, 10}));
    QCOMPARE(readout.text(), "500     voxel 28, 27, 10");

    keep("threshold min=400");
    keep("measure name=all");
    QCOMPARE(header("labels", 2), "Voxels");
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
    QCOMPARE(copied().front().front(), "Distance (vox)");
    QVERIFY(std::abs(copied().back().front().toDouble() - 20) < 0.3);
    driver_->click("copy-measurements");
    const QList<QStringList> rows = copied();
    QVERIFY(std::abs(rows[1].at(rows[0].indexOf("Voxels")).toInt() - 37) <= 4);
    QVERIFY(std::abs(rows[1].at(rows[0].indexOf("Radius (vox)")).toDouble() - 3.4) < 0.3);
    for (const QStringList& row : rows.mid(1))
      QCOMPARE(row.at(rows[0].indexOf("Volume (mm\u00B3)")), "");
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    driver_->screenshot("unknown-spacing");

    driver_->type("slab-value", "8");
    QCOMPARE(driver_->find<QDoubleSpinBox>("slab-value").suffix(), " vox");
    QCOMPARE(driver_->window().scene().appearance().slabMm, 2.0);
    keep("thickness out=thickness");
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
    QCOMPARE(header("labels", 2), "Volume");
  }

  void anAnonymousTableHasNoFreeTextOfTheSource() {
    blocks_->writeBytes("named.nrrd",
                        "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
                        "sizes: 40 40 20\nspacings: 1 1 1\nunit:=Doe\n\n" +
                            Blocks::voxels(0));
    driver_->window().open({ui::toPath(blocks_->path("named.nrrd")),
                            {},
                            parseRecipe("threshold min=400\nmeasure", "test")});
    driver_->waitUntilIdle();
    const auto namesThePatient = [&](const char* name) {
      driver_->find<QAction>("export-measures").trigger();
      driver_->givePath(blocks_->path(name));
      return ui::toQt(readTextFile(ui::toPath(blocks_->path(name)))).contains("Doe");
    };
    QVERIFY(namesThePatient("plain.csv"));
    driver_->find<QAction>("anonymize").trigger();
    QVERIFY(!namesThePatient("anonymous.csv"));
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
    keep("clamp max=700");
    keep("threshold min=600");
    keep("measure name==bright");
    driver_->screenshot("statistics");
    driver_->click("copy-measurements");
    const QList<QStringList> rows = copied();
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

  void theLabelTableIsLiveAndCopies() {
    driver_->press(QKeySequence("Ctrl+T"));
    keep("threshold min=900");
    driver_->addStep("Threshold");
    driver_->fill("label-field", "2");
    driver_->type("min-value", "400");
    driver_->choose("overwrite-field", "no");
    QCOMPARE(driver_->cellText("label-table", 1, 2), "108");
    driver_->click("copy-label-table");
    QCOMPARE(copied().size(), 3);
    QCOMPARE(copied()[1].mid(0, 4), (QStringList{"1", "Label 1", "1472", "2944"}));
    driver_->find<QAction>("export-table").trigger();
    driver_->givePath(blocks_->path("labels"));
    QVERIFY(readTextFile(ui::toPath(blocks_->path("labels.csv"))).find("\n2,108,216,500,") !=
            std::string::npos);
  }

  void connectedComponentsSortPlotAndJump() {
    keep("threshold min=400");
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    QCoreApplication::processEvents();
    QCOMPARE(driver_->rowCount("pieces"), 3);
    QCOMPARE(driver_->cellText("pieces", 0, 3), "1152");
    const QHeaderView& header = *driver_->find<QTableView>("pieces").horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(3) + 15, 5});
    QCOMPARE(driver_->cellText("pieces", 0, 3), "108");
    QCOMPARE(driver_->cellText("pieces", 0, 0), "3");
    driver_->clickCell("pieces", 1);
    QCOMPARE(driver_->window().scene().cursor(), glm::dvec3(27.5, 9.5, 20));
    double plotted = 0;
    for (const QPointF& bar : driver_->find<ui::Plot>("piece-sizes").points()) plotted += bar.y();
    QCOMPARE(plotted, 3);
    keep("islands keep=2");
    QCOMPARE(driver_->cellText("pieces", 0, 3), "320");
    driver_->clickCell("pieces", 0);
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(3) + 15, 5});
    QVERIFY(!driver_->find<QTableView>("pieces").selectionModel()->hasSelection());
  }

  void theTablesNameTheUnitOfTheirValues() {
    keep("threshold min=400");
    keep("thickness");
    const QAbstractItemModel& rows = *driver_->find<QTableView>("label-table").model();
    QCOMPARE(rows.headerData(5, Qt::Horizontal).toString(), "Mean (mm)");
    driver_->press(QKeySequence("Ctrl+1"));
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    driver_->screenshot("thickness-table");
  }

  void aClickOnExportCountsStraightAfterTyping() {
    keep("threshold min=400");
    driver_->press(QKeySequence("Ctrl+M"));
    driver_->slices();
    driver_->find("mesh-smoothing-value").setFocus();
    driver_->type("mesh-smoothing-value", "5", false);
    QWidget& button = driver_->find("write-mesh");
    const QRect place = button.geometry();
    QTest::mousePress(&button, Qt::LeftButton);
    QVERIFY(driver_->find<QLabel>("mesh-status").text().startsWith("Making"));
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QCOMPARE(button.geometry(), place);
    QTest::mouseRelease(&button, Qt::LeftButton);
    driver_->givePath(blocks_->path("smooth"));
    QVERIFY(QFile::exists(blocks_->path("smooth.stl")));
    driver_->screenshot("mesh");
  }

  void theMeshPanelReportsOnTheMeshAndFollowsTheSteps() {
    keep("threshold min=400");
    driver_->press(QKeySequence("Ctrl+M"));
    QCOMPARE(driver_->find<QComboBox>("mesh-surface").currentText(), "Smooth");
    driver_->find<QComboBox>("mesh-surface").setCurrentText("Voxels");
    driver_->waitUntilIdle();
    const QLabel& status = driver_->find<QLabel>("mesh-status");
    QVERIFY(status.text().contains("Shells: 3"));
    keep("islands keep=1");
    driver_->waitUntilIdle();
    for (const char* line :
         {"Shells: 1", "Size: 12.00 \u00d7 12.00 \u00d7 16.00 mm", "Watertight: yes"})
      QVERIFY2(status.text().contains(line), qPrintable(status.text()));
    QVERIFY(status.text().contains("Volume: 2.273 ml"));
  }

  void theMeshHoldsOnlyTheVisibleLabels() {
    const auto exported = [&](const QString& name) {
      driver_->findAndRaise("write-mesh");
      driver_->waitUntilIdle();
      driver_->click("write-mesh");
      driver_->givePath(blocks_->path(name));
      return readTextFile(ui::toPath(blocks_->path(name)));
    };
    keep("threshold min=900");
    keep("region label=2 center=16,10,10 size=6mm");  // label 2 touches label 1
    driver_->press(QKeySequence("Ctrl+M"));
    const std::string both = exported("both.stl");
    driver_->clickCell("labels", 0, 3, true);
    const std::string visible = exported("visible.stl");
    QVERIFY(visible.size() < both.size());
    keep("merge from=1 label=0");
    QVERIFY(exported("erased.stl") == visible);
    driver_->clickCell("labels", 1, 3, true);
    driver_->findAndRaise("write-mesh");
    driver_->waitUntilIdle();
    QVERIFY(!driver_->find("write-mesh").isEnabled());
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::MeasuringTest>(count, arguments);
}

#include <QRegularExpression>
#include "measuring_test.moc"
