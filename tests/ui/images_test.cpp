// Several images, channels and time points in the window.

#include <QAbstractItemView>
#include <QDir>

#include "tests/ui/blocks.hpp"
#include "ui/context/app_context.hpp"
#include "ui/widgets/plot.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class ImagesTests : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  const gl::Appearance& appearance() { return driver_->window().scene().appearance(); }

  QColor axialAt(const glm::dvec3& voxel) {
    const QImage axial = driver_->slices().front();
    return axial.pixelColor(driver_->pixelOf("view-axial", voxel) * axial.devicePixelRatio());
  }

  /// Adds the blocks again as `pet`, on a background of 100 and with voxels twice as long in x.
  void addStretchedImage() {
    blocks_->writeBytes(
        "pet.nrrd",
        "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
        "sizes: 40 40 20\nspace: left-posterior-superior\nspace origin: (0.25,0,0)\n"
        "space directions: (2,0,0) (0,1,0) (0,0,2)\n\n" +
            Blocks::voxels(100));
    driver_->drop("images-panel", blocks_->path("pet.nrrd"));
  }

  /// Opens three volumes of the blocks, each brighter by 10, along a fourth axis of this `kind`.
  void openThreeVolumes(const QByteArray& kind) {
    blocks_->writeBytes(
        "three.nrrd",
        "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 4\n"
        "sizes: 40 40 20 3\nspace: left-posterior-superior\nspace origin: (0,0,0)\n"
        "space directions: (1,0,0) (0,1,0) (0,0,2) none\nkinds: space space space " +
            kind + "\n\n" + Blocks::voxels(0) + Blocks::voxels(0, 10) + Blocks::voxels(0, 20));
    driver_->window().open({ui::toPath(blocks_->path("three.nrrd"))});
    driver_->waitUntilIdle();
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }
  void cleanup() { blocks_.reset(); }

  void aDroppedImageIsBlendedUntilItIsHiddenOrRemoved() {
    const auto alone = driver_->slices();
    addStretchedImage();
    QCOMPARE(driver_->cellText("images", 1), "pet");
    QVERIFY(axialAt({22, 10, 10}).lightness() > 60 && axialAt({22, 25, 10}).lightness() < 30);
    driver_->screenshot("images-blended");
    driver_->clickCell("images", 1, 2, true);
    QVERIFY(driver_->slices() == alone);
    driver_->click("remove-image");
    QCOMPARE(driver_->rowCount("images"), 1);
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->rowCount("images"), 2);
  }

  void eachImageHasItsOwnColoursAndOpacity() {
    addStretchedImage();
    driver_->choose("image-colour-map", "Green");
    driver_->type("image-opacity-value", "1");
    const QColor colour = axialAt({22, 10, 10});
    QVERIFY(colour.green() > 200 && colour.red() < 30);
    QCOMPARE(appearance().colourMap, gl::ColourMap::Grey);
  }

  void sideBySideAClickInEitherPaneMovesTheOneCursor() {
    addStretchedImage();
    const auto blended = driver_->slices();
    driver_->click("side-by-side");
    QVERIFY(driver_->slices() != blended);
    driver_->screenshot("images-side-by-side");
    const QRect view = driver_->find("view-axial").rect();
    for (const QPoint pane : {QPoint(2, 2), view.bottomRight() - QPoint(2, 2)}) {
      driver_->hover("view-axial", pane);
      const glm::dvec3 voxel(pane.x() == 2 ? 10 : 30, 12, 10);
      driver_->stroke("view-axial", {voxel});
      QVERIFY(glm::distance(driver_->window().scene().cursor(),
                            driver_->document().shown.grid.position(voxel)) < 1);
    }
  }

  void stepsAndTablesUseTheChosenImage() {
    addStretchedImage();
    driver_->press(QKeySequence("Ctrl+T"));
    driver_->addStep("threshold");
    driver_->type("min-value", "900");
    driver_->click("keep");
    QVERIFY(driver_->keptSteps().front().contains("in=pet"));
    QCOMPARE(driver_->voxelsOf(1), 22 * 12 * 8);
    QCOMPARE(driver_->cellText("label-table", 0, 5).toDouble(), 1000.0);
    driver_->clickCell("images", 0);
    QVERIFY(driver_->cellText("label-table", 0, 5).toDouble() < 500);
    driver_->clickCell("images", 1);
    driver_->click("remove-image");
    QVERIFY(driver_->message().contains("pet"));
    QCOMPARE(driver_->rowCount("images"), 2);
  }

  void aWorkspaceKeepsImagesAndTheirLook() {
    addStretchedImage();
    driver_->choose("image-colour-map", "Viridis");
    const auto shown = driver_->slices();
    driver_->pickPath(QKeySequence("Ctrl+Shift+S"), blocks_->path("work.vxs"));
    openThreeVolumes("time");
    driver_->pickPath(QKeySequence("Ctrl+O"), blocks_->path("work.vxs"));
    QVERIFY(driver_->slices() == shown);
  }

  void unsavedImagesAndOverlapAreRecovered() {
    addStretchedImage();
    for (const char* line :
         {"threshold min=400", "threshold in=pet min=900 label=2 overwrite=share"})
      driver_->window().session().keep(parseStep(line));
    const std::array before{driver_->voxelsOf(1), driver_->voxelsOf(2)};
    WindowDriver::waitUntil([&] { return driver_->window().app().workspaces.isJournalled(); });
    blocks_->driver.reset();
    driver_ = (blocks_->driver = std::make_unique<WindowDriver>()).get();
    driver_->press(QKeySequence("Ctrl+3"));
    driver_->window().offerRecovery();
    driver_->answer("recover");
    QCOMPARE(driver_->cellText("images", 1), "pet");
    QCOMPARE((std::array{driver_->voxelsOf(1), driver_->voxelsOf(2)}), before);
  }

  void channelsOpenAsImagesWhoseHuesAdd() {
    QVERIFY(QDir(blocks_->folder.path()).mkdir("cells.zarr"));
    blocks_->writeBytes("cells.zarr/.zarray",
                        R"({"zarr_format": 2, "shape": [2, 20, 40, 40], "dtype": "<i2",
        "chunks": [1, 20, 40, 40], "compressor": null, "fill_value": 0, "order": "C"})");
    blocks_->writeBytes("cells.zarr/0.0.0.0", Blocks::voxels(0));
    blocks_->writeBytes("cells.zarr/1.0.0.0", Blocks::voxels(1000));
    driver_->window().open({ui::toPath(blocks_->path("cells.zarr"))});
    QCOMPARE(driver_->cellText("images", 1), "channel_2");
    driver_->screenshot("images-channels");
    const QColor both = axialAt({8, 8, 10});
    const QColor second = axialAt({12, 30, 10});
    QVERIFY(both.lightness() > 240);
    QVERIFY(second.red() > 240 && second.blue() > 240 && second.green() < 15);
  }

  void aSeriesOpensAsOnePlaysAndHasACurve() {
    openThreeVolumes("time");
    QCOMPARE(driver_->document().timePoints, 3U);
    driver_->addStep("region");
    driver_->click("keep");
    driver_->click("show-curves");
    driver_->waitUntilIdle();
    const QPolygonF curve = driver_->find<ui::Plot>("curve").points();
    QCOMPARE(curve.size(), 3);
    QVERIFY(std::abs(curve[2].y() - curve[0].y() - 20) < 1e-6);
    driver_->screenshot("images-curve");

    driver_->click("play");
    WindowDriver::waitUntil([&] { return driver_->document().timePoint == 2; });
    driver_->click("play");
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->keptSteps().size(), 1);
    QCOMPARE(driver_->document().timePoint, 0U);
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::ImagesTests>(count, arguments);
}

#include "images_test.moc"
