// Tests the mesh panel.

#include "tests/ui/blocks.hpp"

#include <QComboBox>

namespace vxs::test {
namespace {

class MeshTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void aClickOnExportCountsStraightAfterTyping() {
    blocks_->keep("threshold min=400");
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
    blocks_->keep("threshold min=400");
    driver_->press(QKeySequence("Ctrl+M"));
    QCOMPARE(driver_->find<QComboBox>("mesh-surface").currentText(), "Smooth");
    driver_->find<QComboBox>("mesh-surface").setCurrentText("Voxels");
    driver_->waitUntilIdle();
    const QLabel& status = driver_->find<QLabel>("mesh-status");
    QVERIFY(status.text().contains("Shells: 3"));
    blocks_->keep("islands keep=1");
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
    blocks_->keep("threshold min=900");
    blocks_->keep("region label=2 center=16,10,10 size=6mm");  // label 2 touches label 1
    driver_->press(QKeySequence("Ctrl+M"));
    const std::string both = exported("both.stl");
    driver_->clickCell("labels", 0, 3, true);
    const std::string visible = exported("visible.stl");
    QVERIFY(visible.size() < both.size());
    blocks_->keep("merge from=1 label=0");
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
  return vxs::test::runWindowTests<vxs::test::MeshTest>(count, arguments);
}

#include "mesh_test.moc"
