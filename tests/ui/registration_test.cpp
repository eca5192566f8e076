// Moving an image by hand, and judging an alignment, in the window.

#include "tests/ui/blocks.hpp"
#include "ui/context/app_context.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class RegistrationTests : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  /// Writes the blocks' voxels, or as labels their values, 6 mm further to the left.
  QString writeShifted(const QString& name) {
    blocks_->writeBytes(name,
                        "NRRD0004\ntype: short\nendian: little\nencoding: raw\ndimension: 3\n"
                        "sizes: 40 40 20\nspace: left-posterior-superior\nspace origin: (6,0,0)\n"
                        "space directions: (1,0,0) (0,1,0) (0,0,2)\n\n" +
                            Blocks::voxels(0));
    return blocks_->path(name);
  }

  int axialGreyAt(const glm::dvec3& voxel) {
    const QImage axial = driver_->slices().front();
    return qGray(axial.pixel(driver_->pixelOf("view-axial", voxel) * axial.devicePixelRatio()));
  }

  void show(const QString& mode) {
    driver_->window().scene().changeAppearance([](gl::Appearance& all) {
      all.window = all.images.at("followup").window = {0, 1000};
      all.showLabels = false;
    });
    driver_->choose("image-mode", mode);
  }

  glm::dvec3 centreOfImage() {
    driver_->waitUntilIdle();
    return driver_->document().shown.imageNamed("followup").centre;
  }

  void apply() {
    driver_->click("keep");
    driver_->waitUntilIdle();
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
    driver_->drop("images-panel", writeShifted("followup.nrrd"));
    driver_->waitUntilIdle();
  }
  void cleanup() { blocks_.reset(); }

  // Along x, the large block covers 4 to 15 in the scan, and 10 to 21 in the image.
  void theDifferenceIsGreyWhereTheImagesAgree() {
    show("Difference");
    driver_->screenshot("difference");
    QVERIFY(axialGreyAt({7.5, 9, 10}) < 5);
    QVERIFY(std::abs(axialGreyAt({12, 9, 10}) - 128) < 3);
    QVERIFY(axialGreyAt({18, 9, 10}) > 250);
    driver_->click("start-register");
    apply();
    QVERIFY(glm::distance(centreOfImage(), glm::dvec3(19.5, 19.5, 19)) < 0.05);
    for (const double x : {7.5, 12.0, 18.0}) QVERIFY(std::abs(axialGreyAt({x, 9, 10}) - 128) < 3);
  }

  void aCheckerboardAndFlickerShowEachImageInTurn() {
    show("Checkerboard");
    driver_->screenshot("checkerboard");
    // The squares are 4 mm wide, and here only the image is bright.
    QCOMPARE(axialGreyAt({17.5, 5.5, 10}) + axialGreyAt({17.5, 9.5, 10}), 255);
    QCOMPARE(axialGreyAt({17.5, 5.5, 10}), axialGreyAt({17.5, 13.5, 10}));
    show("Flicker");
    for (const int grey : {0, 255, 0})
      WindowDriver::waitUntil([&] { return axialGreyAt({17.5, 9.5, 10}) == grey; });
  }

  void handlesShiftTheImageAndTurnItAboutTheCrosshair() {
    driver_->click("start-transform");
    driver_->stroke("view-axial", {{20, 20, 10}, {17, 21, 10}, {14, 22, 10}});
    QVERIFY(glm::distance(centreOfImage(), glm::dvec3(19.5, 21.5, 19)) < 0.3);
    const glm::dvec3 arm = centreOfImage() - glm::dvec3(20, 20, 20);
    const QPoint pivot = driver_->pixelOf("view-axial", {20, 20, 10});
    // The axial view has L to the right and P down, so this is a quarter turn from L to P.
    driver_->trace("view-axial",
                   {pivot + QPoint(56, 0), pivot + QPoint(40, 40), pivot + QPoint(0, 56)});
    driver_->screenshot("move-handles");
    QVERIFY(glm::distance(centreOfImage(), glm::dvec3(20 - arm.y, 20 + arm.x, 19)) < 0.1);
    apply();
    QVERIFY(glm::distance(driver_->document().steps.at(0).get<glm::dvec3>("rotate"),
                          glm::dvec3(0, 0, 90)) < 1.5);
  }

  void aStartByHandIsEditedWithoutTheRegistrationAfterIt() {
    for (const char* line : {"transform in=followup translate=-3,0,0", "register in=followup"})
      driver_->window().session().keep(parseStep(line));
    QVERIFY(std::abs(centreOfImage().x - 19.5) < 0.05);
    driver_->clickCell("steps", 0);
    QCOMPARE(centreOfImage().x, 22.5);
    driver_->stroke("view-axial", {{20, 20, 10}, {19, 20, 10}, {18, 20, 10}});
    QVERIFY(std::abs(centreOfImage().x - 20.5) < 0.3);
    apply();
    QCOMPARE(driver_->keptSteps().size(), 2);
    QVERIFY(std::abs(centreOfImage().x - 19.5) < 0.05);
  }

  void pairsOfLandmarksMoveTheImageWithItsLabels() {
    driver_->click("add-image-labels");
    driver_->givePath(writeShifted("masks.nrrd"));
    QCOMPARE(driver_->voxelsOf(1000), 1152 + 320);
    QCOMPARE(driver_->voxelsOf(500), 108);
    driver_->click("start-landmarks");
    const auto click = [&](const glm::dvec3& voxel) {
      driver_->stroke("view-axial", {voxel});
      driver_->waitUntilIdle();
    };
    click({4, 4, 10});
    click({10, 4, 10});
    QVERIFY(std::abs(centreOfImage().x - 19.5) < 0.3);
    // The image has now moved, so a true match is a second click at the same place.
    for (const glm::dvec3 corner : {glm::dvec3(31, 31, 10), {31, 6, 10}, {6, 30, 10}}) {
      click(corner);
      click(corner);
    }
    click({6, 30, 10});  // removes that pair
    click({15, 15, 10});
    driver_->screenshot("landmarks");
    apply();
    QCOMPARE(driver_->document().steps.at(0).get<Points>("moving").size(), 3);
    QVERIFY(glm::distance(centreOfImage(), glm::dvec3(19.5, 19.5, 19)) < 0.3);

    driver_->window().session().keep(parseStep("measure label=1000"));
    driver_->waitUntilIdle();
    QCOMPARE(driver_->document().measures.at(0).statistics.mean, 1000);
    driver_->pickPath(QKeySequence("Ctrl+Shift+S"), blocks_->path("work.vxs"));
    driver_->window().open({});
    driver_->pickPath(QKeySequence("Ctrl+O"), blocks_->path("work.vxs"));
    QCOMPARE(driver_->voxelsOf(500), 108);
  }

  void aShippedRecipeTakesTheAddedImageWhateverItsName() {
    driver_->click("recipe-follow-up");
    driver_->waitUntilIdle();
    QCOMPARE(driver_->document().imageNames(),
             (std::vector<std::string>{"scan", "after", "change", "growth"}));
    driver_->window().session().undo();
    driver_->waitUntilIdle();
    QCOMPARE(driver_->document().imageNames().back(), "followup");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::RegistrationTests>(count, arguments);
}

#include "registration_test.moc"
