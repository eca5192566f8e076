// Tests the tables of labels and of connected components.

#include "tests/ui/blocks.hpp"

#include <QAction>
#include <QHeaderView>

#include "tests/ui/table_text.hpp"
#include "ui/widgets/plot.hpp"

namespace vxs::test {
namespace {

class TablesTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void theDiameterIsCalledEquivalent() {
    blocks_->keep("threshold min=400 max=600");
    QCOMPARE(headerText(*driver_, "label-table", 4), "Equivalent diameter");
    QVERIFY(headerText(*driver_, "pieces", 5, Qt::ToolTipRole).contains("ball of the same volume"));
    QCOMPARE(driver_->cellText("label-table", 0, 4), "7.444 mm");  // for a volume of 216 mm^3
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

  void theLabelTableIsLiveAndCopies() {
    driver_->press(QKeySequence("Ctrl+T"));
    blocks_->keep("threshold min=900");
    driver_->addStep("Threshold");
    driver_->fill("label-field", "2");
    driver_->type("min-value", "400");
    driver_->choose("overwrite-field", "no");
    QCOMPARE(driver_->cellText("label-table", 1, 2), "108");
    driver_->click("copy-label-table");
    QCOMPARE(copiedRows().size(), 3);
    QCOMPARE(copiedRows()[1].mid(0, 4), (QStringList{"1", "Label 1", "1472", "2944"}));
    driver_->find<QAction>("export-table").trigger();
    driver_->givePath(blocks_->path("labels"));
    QVERIFY(readTextFile(ui::toPath(blocks_->path("labels.csv"))).find("\n2,108,216,500,") !=
            std::string::npos);
  }

  void connectedComponentsSortPlotAndJump() {
    blocks_->keep("threshold min=400");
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
    blocks_->keep("islands keep=2");
    QCOMPARE(driver_->cellText("pieces", 0, 3), "320");
    driver_->clickCell("pieces", 0);
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(3) + 15, 5});
    QVERIFY(!driver_->find<QTableView>("pieces").selectionModel()->hasSelection());
  }

  void theTablesNameTheUnitOfTheirValues() {
    blocks_->keep("threshold min=400");
    blocks_->keep("thickness");
    const QAbstractItemModel& rows = *driver_->find<QTableView>("label-table").model();
    QCOMPARE(rows.headerData(5, Qt::Horizontal).toString(), "Mean (mm)");
    driver_->press(QKeySequence("Ctrl+1"));
    driver_->press(QKeySequence("Ctrl+Shift+T"));
    driver_->screenshot("thickness-table");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::TablesTest>(count, arguments);
}

#include "tables_test.moc"
