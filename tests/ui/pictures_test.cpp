// Tests the cinematic mode, 2D transfer functions, curved reformation, figures and movies.

#include "tests/ui/window_in_folder.hpp"

#include "ui/context/app_context.hpp"
#include "ui/views/volume_view.hpp"

#include <QClipboard>
#include <QColorSpace>
#include <QInputDialog>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

#include "ui/panels/display/gradient_editor.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class PicturesTest : public WindowInFolder {
  Q_OBJECT

  ui::Scene& scene() { return driver_->window().scene(); }
  ui::VolumeView& volumeView() { return driver_->find<ui::VolumeView>("view-3d"); }

  void clickSwitch(const QString& name) {
    QWidget& box = driver_->findAndRaise(name);
    QTest::mouseClick(&box, Qt::LeftButton, {}, {5, box.height() / 2});
  }

  void openDialog(QSize size) {
    driver_->press(QKeySequence("Ctrl+P"));
    driver_->type("picture-width", QString::number(size.width()));
    driver_->type("picture-height", QString::number(size.height()));
  }

  QString awaitDialog() {
    WindowDriver::waitUntil([&] { return driver_->find("picture-save").isEnabled(); });
    return driver_->find<QLabel>("picture-message").text();
  }

  QString save(const QString& name) {
    driver_->click("picture-save");
    auto* field = WindowDriver::dialog().findChild<QLineEdit*>("fileNameEdit");
    field->setText(folder_->filePath(name));
    QTest::keyClick(field, Qt::Key_Return);
    return awaitDialog();
  }

  QImage picture(const QString& name) const {
    QImage image(folder_->filePath(name));
    image.setColorSpace({});
    return image.convertToFormat(QImage::Format_RGBA8888);
  }

  /// Saves the workspace, and runs `render` on it.
  void renderWorkspace(const QStringList& options) {
    driver_->window().app().workspaces.save(path("work.vxs"), {});
    driver_->waitUntilIdle();
    QProcess cli;
    cli.setWorkingDirectory(folder_->path());
    cli.start(QCoreApplication::applicationDirPath() + "/voxelsmith-cli",
              QStringList{"render", "work.vxs"} + options);
    QVERIFY2(cli.waitForFinished(-1) && cli.exitCode() == 0, cli.readAllStandardError());
  }

  /// The share of the 3D view's height or width, whichever is more, that bright pixels span.
  double filled() {
    const QImage image = driver_->pictures().front();
    QRect bright;
    for (int i = 0; i < image.width() * image.height(); ++i) {
      const QPoint at(i % image.width(), i / image.width());
      if (image.pixelColor(at).red() > 55) bright |= QRect(at, at);
    }
    return std::max(1.0 * bright.width() / image.width(), 1.0 * bright.height() / image.height());
  }

 private Q_SLOTS:
  void init() {
    startAfresh();
    writePhantom("head.nrrd", {40, 48, 36});
    open({path("head.nrrd")});
  }

  void cleanup() { driver_.reset(); }

  void theViewFramesWhatIsVisibleAndAgainAfterACrop() {
    scene().setAnnotated(false);
    QVERIFY(filled() > 0.75 && filled() < 0.95);
    scene().showClipHandles(true);
    scene().changeAppearance(
        [](gl::Appearance& look) { look.clipping.cropHigh = glm::dvec3(0.45); });
    const double before = scene().camera().radius;
    scene().showClipHandles(false);
    QVERIFY(filled() > 0.7 && scene().camera().radius < 0.8 * before);
    WindowDriver::drag(volumeView(), Qt::RightButton, {100, 50}, {100, 250});
    QVERIFY(filled() < 0.6);
    driver_->click("frame-visible");
    QVERIFY(filled() > 0.7);
  }

  void theCinematicViewConvergesIdlesAndFollowsAStep() {
    driver_->window().resize(900, 560);
    const QImage shaded = driver_->pictures().front();
    driver_->choose("mode", "Cinematic");
    scene().setRefining(true);
    const auto converged = [&] {
      driver_->waitUntilIdle();
      WindowDriver::waitUntil([&] { return volumeView().isDone(); });
      return volumeView().grabFramebuffer();
    };
    const QImage traced = converged();
    driver_->screenshot("cinematic");
    QVERIFY(traced != shaded);
    QCOMPARE(volumeView().grabFramebuffer(), traced);
    driver_->window().session().keep(parseStep("gaussian sigma=2vox"));
    QVERIFY(converged() != traced);

    writeText("empty.hdr", "");
    driver_->click("open-panorama");
    driver_->givePath(folder_->filePath("empty.hdr"));
    QVERIFY(message().contains("empty.hdr"));
    QCOMPARE(scene().appearance().cinematic.environment, Path("studio"));
  }

  void aRegionIsDrawnOverTheGradientHistogramAndRemoved() {
    const QImage plain = driver_->pictures().front();
    clickSwitch("by-gradient");
    auto& editor = driver_->findAndRaise<ui::GradientEditor>("gradient-editor");
    WindowDriver::waitUntil([&] { return editor.hasHistogram(); });
    const QPoint corner = editor.placeOf(-600, 1e9).toPoint();
    const QPoint other = editor.placeOf(-200, 10).toPoint();
    WindowDriver::drag(editor, Qt::LeftButton, other, corner - QPoint(0, 2));
    const auto region = scene().appearance().transfer.regions.at(0);
    QVERIFY(std::abs(region.values.low + 600) < 20 && std::abs(region.values.high + 200) < 20);
    QVERIFY(std::abs(region.gradients.low - 10) < 2 && region.gradients.high > 1e6);
    QVERIFY(driver_->pictures().front() != plain);
    driver_->screenshot("gradient-region");
    QTest::mouseClick(&editor, Qt::RightButton, {}, (corner + other) / 2);
    QCOMPARE(driver_->pictures().front(), plain);
  }

  void aLabelGetsItsOwnFunctionAndKeepsItWhenItIsHidden() {
    driver_->window().session().keep(parseStep("threshold min=-500"));
    const QImage surface = driver_->pictures().front();
    const gl::TransferFunction ofScan = scene().appearance().transfer;
    driver_->choose("transfer-target", "Label 1");
    driver_->choose("label-preset", "CT skin");
    QVERIFY(driver_->pictures().front() != surface);
    driver_->screenshot("label-function");
    for (int i = 0; i < 2; ++i) driver_->clickCell("labels", 0, 3, true);
    QCOMPARE(scene().appearance().labelAppearances.at(1).transfer.value().points.front().value,
             -650);
    QCOMPARE(scene().appearance().transfer, ofScan);
    driver_->choose("label-preset", "Nothing");
    scene().setAnnotated(false);
    QCOMPARE(filled(), 0);
  }

  void aClickedCurveIsStraightenedAndCanBeUndone() {
    driver_->press(Qt::Key_U);
    const double k = scene().state().grid.index(scene().cursor()).z;
    for (const double i : {8, 14, 25, 32}) driver_->stroke("view-axial", {{i, 24, k}});
    driver_->press(Qt::Key_Escape);
    const auto& markups = driver_->window().app().measurements.all();
    QCOMPARE(markups.size(), 1);
    QCOMPARE(markups[0].points.size(), 4);
    const Grid grid = scene().state().grid;
    QVERIFY(std::abs(markups[0].length(grid) / grid.spacing.x - 24) < 0.5);
    auto& straightened = driver_->find<ui::View>("view-curved");
    QVERIFY(straightened.isVisible());
    QTest::mouseClick(&straightened, Qt::LeftButton, {}, straightened.rect().center());
    QVERIFY(std::abs(grid.index(scene().cursor()).x - 20) < 0.5);
    QVERIFY(!straightened.grabFramebuffer().allGray());
    driver_->screenshot("curve");
    driver_->press(QKeySequence::Undo);
    driver_->waitUntilIdle();
    QCOMPARE(markups.at(0).points.size(), 3);
  }

  void theWindowAndRenderGiveTheSameFigure() {
    driver_->window().session().keep(parseStep("threshold min=900"));
    driver_->pictures();
    driver_->choose("colour-map", "Hot");
    const double k = scene().state().grid.index(scene().cursor()).z;
    for (const auto& [key, j] :
         {std::pair{Qt::Key_M, 10}, {Qt::Key_S, 20}, {Qt::Key_O, 30}, {Qt::Key_U, 40}}) {
      driver_->press(key);
      driver_->stroke("view-axial", {{12, j, k}, {18, j, k}});
    }
    driver_->press(Qt::Key_T);
    driver_->stroke("view-axial", {{25, 15, k}});
    dynamic_cast<QInputDialog&>(WindowDriver::dialog()).setTextValue("Lesion <b>");
    WindowDriver::dialog().accept();
    QCOMPARE(driver_->window().app().measurements.all().size(), 5);

    openDialog({480, 240});
    driver_->fill("picture-layout", "axial,3d,curved/axial,coronal,section");
    driver_->type("picture-dpi", "72");
    for (const char* name : {"picture-legend", "picture-letters"}) clickSwitch(name);
    QVERIFY(save("window.png").startsWith("Saved"));
    WindowDriver::waitUntil(
        [&] { return !driver_->find<QLabel>("picture-preview").pixmap().isNull(); });
    driver_->screenshotOf("picture-dialog");
    driver_->click("picture-copy");
    QVERIFY(awaitDialog().startsWith("Copied"));
    QCOMPARE(QGuiApplication::clipboard()->image().convertToFormat(QImage::Format_RGBA8888),
             picture("window.png"));
    renderWorkspace({"-o", "cli.png"});
    QCOMPARE(picture("cli.png"), picture("window.png"));
  }

  void keyFramesMakeAMovieAndAreStored() {
    driver_->pictures();
    openDialog({48, 32});
    driver_->choose("picture-movie", "Key frames");
    driver_->click("add-key-frame");
    driver_->click("picture-save");
    QVERIFY(awaitDialog().contains("two or more key frames"));
    WindowDriver::drag(volumeView(), Qt::LeftButton, {100, 100}, {200, 120});
    driver_->click("add-key-frame");
    driver_->type("key-frame-seconds", "0.5");
    driver_->type("picture-rate", "4");
    driver_->screenshotOf("picture-dialog");
    QVERIFY(save("a.webm").startsWith("Saved 3 frames"));
    QVERIFY(save("window.png").startsWith("Saved 3 frames"));
    QVERIFY(picture("window_0001.png") != picture("window_0003.png"));
    renderWorkspace({"--key-frames", "stored", "--fps", "4", "-o", "cli.png"});
    QCOMPARE(picture("cli_0002.png"), picture("window_0002.png"));
  }

  void aTimeSeriesIsSavedFrameByFrame() {
    std::string file =
        "NRRD0004\ntype: uint8\ndimension: 4\nsizes: 4 4 4 3\nkinds: domain domain domain time\n"
        "spacings: 1 1 1 1\nencoding: raw\n\n";
    for (const char value : {'\x10', '\x40', '\x70'}) file.append(64, value);
    writeText("series.nrrd", file);
    open({path("series.nrrd")});
    scene().changeAppearance([](gl::Appearance& look) { look.window = {0, 255}; });
    openDialog({60, 60});
    driver_->fill("picture-layout", "axial");
    driver_->choose("picture-movie", "Time series");
    QVERIFY(save("t.png").startsWith("Saved 3 frames"));
    QCOMPARE(picture("t_0003.png").pixelColor(30, 45).red(), 0x70);
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::PicturesTest>(count, arguments);
}

#include "pictures_test.moc"
