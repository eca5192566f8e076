// Tests the display panel and the rendered views, on a small block in a larger volume.

#include "tests/ui/window_driver.hpp"

#include "ui/views/slice_view.hpp"
#include "ui/views/volume_view.hpp"

#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

#include <QTemporaryDir>
#include <glm/geometric.hpp>

#include "ui/panels/display/transfer_editor.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class DisplayTest : public QObject {
  Q_OBJECT

  std::unique_ptr<WindowDriver> driver_;
  QTemporaryDir folder_;

  ui::Scene& scene() { return driver_->window().scene(); }
  const gl::Appearance& appearance() { return scene().appearance(); }
  ui::VolumeView& volumeView() { return driver_->find<ui::VolumeView>("view-3d"); }

  static QPoint placeOf(const ui::View& view, const glm::dvec3& point) {
    const glm::dvec2 pixel = view.pixelOf(point).value() / double{view.pixelScale()};
    return QPointF(pixel.x, view.height() - pixel.y).toPoint();
  }

  void clickSwitch(const QString& name) {
    QWidget& box = driver_->find(name);
    QTest::mouseClick(&box, Qt::LeftButton, {}, {5, box.height() / 2});
  }

  /// Saves a picture through the dialog, and returns the dialog's final message.
  QString savePicture(const QString& name) {
    driver_->click("picture-save");
    auto* field = WindowDriver::dialog().findChild<QLineEdit*>("fileNameEdit");
    field->selectAll();
    QTest::keyClicks(field, folder_.filePath(name));
    QTest::keyClick(field, Qt::Key_Return);
    WindowDriver::waitUntil([&] { return driver_->find("picture-save").isEnabled(); });
    return driver_->find<QLabel>("picture-message").text();
  }

 private Q_SLOTS:
  /// Opens a cube of 40 voxels of 1 mm, with a block of value 200 from 10 to 29 on each axis.
  void init() {
    QDir(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/presets")
        .removeRecursively();
    QByteArray file =
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 40 40 40\nspace: left-posterior-superior\n"
        "space directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (0,0,0)\nencoding: raw\n\n";
    const auto inBlock = [](int index) { return index % 40 >= 10 && index % 40 < 30; };
    for (int i = 0; i < 40 * 40 * 40; ++i)
      file.append(inBlock(i) && inBlock(i / 40) && inBlock(i / 1600) ? '\xC8' : '\0');
    QFile block(folder_.filePath("block.nrrd"));
    QVERIFY(block.open(QFile::WriteOnly) && block.write(file) == file.size() && block.flush());
    driver_ = std::make_unique<WindowDriver>();
    driver_->window().open({ui::toPath(block.fileName())});
    driver_->pictures();
    driver_->find("display").parentWidget()->raise();
  }

  void cleanup() { driver_.reset(); }

  void progressiveRefinementConvergesAndStops() {
    driver_->window().resize(900, 600);
    const QImage draft = driver_->pictures().front();
    clickSwitch("refine");
    WindowDriver::waitUntil([&] { return volumeView().isDone(); });
    QVERIFY(volumeView().grabFramebuffer() != draft);
    QVERIFY(!volumeView().findChild<QTimer*>()->isActive());
    driver_->type("slab-value", "5");  // the slab setting affects only the slices
    QCOMPARE(appearance().slabMm, 5);
    QVERIFY(volumeView().isDone());
  }

  void aClickIn3dMovesTheSlicesThere() {
    const glm::dvec3 onFront{14, 9.5, 24};
    QTest::mouseClick(&volumeView(), Qt::LeftButton, {}, placeOf(volumeView(), onFront));
    QVERIFY(glm::distance(scene().cursor(), onFront) < 1);
    const glm::dvec3 before = scene().cursor();
    QTest::mouseClick(&volumeView(), Qt::LeftButton, {}, {3, 3});
    WindowDriver::drag(volumeView(), Qt::LeftButton, volumeView().rect().center(), {20, 20});
    QCOMPARE(scene().cursor(), before);
  }

  void theCropBoxIsDraggedInASliceAndIn3d() {
    const QImage whole = driver_->pictures().front();
    clickSwitch("cut-handles");
    auto& axial = driver_->find<ui::SliceView>("view-axial");
    WindowDriver::drag(axial, Qt::LeftButton, placeOf(axial, {39.5, 19.5, 20}),
                       placeOf(axial, {19.5, 25, 20}));
    QVERIFY(std::abs(appearance().clipping.cropHigh.x - 0.5) < 0.01);
    WindowDriver::drag(volumeView(), Qt::LeftButton, placeOf(volumeView(), {9.5, 19.5, 39.5}),
                       placeOf(volumeView(), {9.5, 19.5, 23.5}));
    QVERIFY(std::abs(appearance().clipping.cropHigh.z - 0.6) < 0.01);
    driver_->choose("clip", "Facing me");
    driver_->type("clip-position-value", "3");
    QVERIFY(std::abs(glm::dot(appearance().clipping.plane.value().point - glm::dvec3(19.5),
                              scene().camera().axes.towardsViewer()) -
                     3) < 1e-9);
    driver_->screenshot("cuts");
    clickSwitch("cut-handles");
    QVERIFY(driver_->pictures().front() != whole);
    driver_->click("reset-cuts");
    QCOMPARE(driver_->pictures().front(), whole);
  }

  void aDragWithControlMakesTheOtherSlicesOblique() {
    auto& axial = driver_->find<ui::SliceView>("view-axial");
    const QPoint centre = placeOf(axial, scene().cursor());
    const auto send = [&](QEvent::Type type, QPoint offset) {
      QMouseEvent event(type, centre + offset, axial.mapToGlobal(centre + offset), Qt::LeftButton,
                        Qt::LeftButton, Qt::ControlModifier);
      QApplication::sendEvent(&axial, &event);
    };
    send(QEvent::MouseButtonPress, {100, 0});
    send(QEvent::MouseMove, {80, -60});
    const auto coronalRight = [&] { return scene().sliceCamera(gl::Plane::Coronal).axes().right; };
    QVERIFY(glm::distance(coronalRight(), {0.8, -0.6, 0}) < 0.02);
    driver_->click("align-patient");
    QCOMPARE(coronalRight(), glm::dvec3(1, 0, 0));
  }

  void theTransferFunctionIsEditedByItsPoints() {
    auto& editor = driver_->find<ui::TransferEditor>("transfer-editor");
    const gl::TransferFunction start = appearance().transfer;
    const QPoint second = editor.placeOf(start.points[1]).toPoint();
    WindowDriver::drag(editor, Qt::LeftButton, second, second + QPoint(5, 8));
    QVERIFY(appearance().transfer.points[1].value > start.points[1].value);
    QVERIFY(appearance().transfer.points[1].opacity < start.points[1].opacity);
    QCOMPARE(driver_->find<QComboBox>("preset").currentIndex(), -1);

    const QPoint added = editor.placeOf({.value = 10, .opacity = 0.25}).toPoint();
    QTest::mouseDClick(&editor, Qt::LeftButton, {}, added);
    QCOMPARE(appearance().transfer.points.size(), start.points.size() + 1);
    QVERIFY(std::abs(appearance().transfer.at(10).opacity - 0.25) < 0.02);
    QTest::mouseClick(&editor, Qt::RightButton, {},
                      editor.placeOf(appearance().transfer.points.front()).toPoint());
    QCOMPARE(appearance().transfer.points.size(), start.points.size());

    driver_->type("transfer-width-value", "40");
    driver_->type("transfer-level-value", "100");
    QVERIFY(std::abs(appearance().transfer.range().low - 80) < 1e-9 &&
            std::abs(appearance().transfer.range().high - 120) < 1e-9);
  }

  void anOwnPresetIsSavedAndOfferedAtTheNextStart() {
    driver_->type("transfer-level-value", "77");
    const gl::TransferFunction mine = appearance().transfer;
    driver_->click("gallery");
    QTest::keyClicks(&driver_->find("preset-title"), "../My <b>look</b>");
    driver_->click("save-preset");
    auto& thumbnails = driver_->find<QListWidget>("thumbnails");
    QListWidgetItem* last = thumbnails.item(thumbnails.count() - 1);
    QCOMPARE(last->text(), "../My <b>look</b>");
    QVERIFY(thumbnails.findItems("CT bone", Qt::MatchExactly).isEmpty());
    WindowDriver::waitUntil(
        [&] { return last->icon().pixmap(64).toImage().pixelColor(32, 32).red() > 100; });

    driver_ = std::make_unique<WindowDriver>();
    driver_->window().open({ui::toPath(folder_.filePath("block.nrrd"))});
    driver_->waitUntilIdle();
    driver_->choose("preset", "../My <b>look</b>");
    QCOMPARE(appearance().transfer, mine);
    driver_->click("gallery");
    auto& list = driver_->find<QListWidget>("thumbnails");
    driver_->click("gallery");
    QCOMPARE(driver_->window().findChildren<QListWidget*>("thumbnails").size(), 1);
    list.setCurrentRow(list.count() - 1);
    driver_->click("delete-preset");
    QCOMPARE(driver_->find<QComboBox>("preset").findText("../My <b>look</b>"), -1);
  }

  void aWriteProtectedPresetIsKeptAndItsByteOrderMarkIgnored() {
    const QDir shelf(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) +
                     "/presets");
    const QByteArray text =
        "\xEF\xBB\xBF"
        R"({"version": 1, "title": "Mine", "points": [{"value": 0, "color": [1, 1, 1], "opacity": 0},
            {"value": 99, "color": [1, 1, 1], "opacity": 1}]})";
    QFile file(shelf.filePath("mine.json"));
    QVERIFY(shelf.mkpath(".") && file.open(QFile::WriteOnly) && file.write(text) > 0 &&
            file.flush());
    QVERIFY(file.setPermissions(QFile::ReadOwner));
    driver_ = std::make_unique<WindowDriver>();
    driver_->window().open({ui::toPath(folder_.filePath("block.nrrd"))});
    driver_->waitUntilIdle();
    driver_->click("gallery");
    auto& list = driver_->find<QListWidget>("thumbnails");
    list.setCurrentRow(list.count() - 1);
    QCOMPARE(list.currentItem()->text(), "Mine");
    driver_->click("delete-preset");
    driver_->find<QLineEdit>("preset-title").setText("Mine");
    driver_->click("save-preset");
    QCOMPARE(readTextFile(ui::toPath(file.fileName())), text.toStdString());
  }

  void aTurntableAsksAboutAnyFrameAndKeepsAProtectedOne() {
    QFile old(folder_.filePath("old_0002.png"));
    QVERIFY(old.open(QFile::WriteOnly) && old.setPermissions(QFile::ReadOwner));
    driver_->click("save-picture");
    driver_->choose("picture-movie", "Turntable");
    driver_->type("picture-frames", "3");
    savePicture("old.png");
    QVERIFY(driver_->find("replace").isVisible());
    driver_->answer("replace");
    WindowDriver::waitUntil([&] { return driver_->find("picture-save").isEnabled(); });
    QVERIFY(driver_->find<QLabel>("picture-message").text().contains("write-protected"));
    QCOMPARE(QFileInfo(old.fileName()).size(), 0);
  }

  void picturesAndTurntablesAreSaved() {
    driver_->click("save-picture");
    driver_->type("picture-width", "90");
    driver_->type("picture-height", "70");
    clickSwitch("picture-transparent");
    QVERIFY(savePicture("one").startsWith("Saved"));
    const QImage one(folder_.filePath("one.png"));
    QCOMPARE(one.size(), QSize(90, 70));
    QCOMPARE(one.pixelColor(2, 2).alpha(), 0);
    QCOMPARE(one.pixelColor(45, 35).alpha(), 255);

    driver_->choose("picture-movie", "Turntable");
    driver_->type("picture-frames", "3");
    QVERIFY(savePicture("spin.png").startsWith("Saved 3"));
    QCOMPARE(QImage(folder_.filePath("spin_0001.png")), one);
    QVERIFY(QImage(folder_.filePath("spin_0003.png")).size() == one.size());
    QVERIFY(QImage(folder_.filePath("spin_0003.png")) != one);

    savePicture("spin.png");
    QVERIFY(driver_->find("replace").isVisible());
    driver_->answer("replace");
    WindowDriver::waitUntil([&] { return driver_->find("picture-save").isEnabled(); });

    QVERIFY(QDir(folder_.path()).mkdir("busy_0002.png"));
    QVERIFY(savePicture("busy.png").contains("busy_0002.png"));
    QVERIFY(!QFile::exists(folder_.filePath("busy_0001.png")));
  }

  void storedViewsGiveTheSamePictures() {
    driver_->choose("colour-map", "Heat");
    driver_->choose("mode", "Surface");
    driver_->choose("clip", "At the axial slice");
    scene().turnSlicesAbout(gl::Plane::Axial, 0.3);
    WindowDriver::drag(volumeView(), Qt::LeftButton, {100, 100}, {140, 150});
    const auto pictures = driver_->pictures();
    const std::string stored = scene().saveViews();
    driver_->window().open({ui::toPath(folder_.filePath("block.nrrd"))});
    QVERIFY(driver_->pictures() != pictures);
    scene().restoreViews(stored);
    QVERIFY(driver_->pictures() == pictures);
    QCOMPARE(driver_->find<QComboBox>("mode").currentText(), "Surface");
  }

  void aComparisonShowsBeforeLeftOfItsDivider() {
    const gl::ShownState source = scene().state();
    const auto before = driver_->pictures();
    driver_->window().session().keep(parseStep("gaussian sigma=3mm"));
    const auto after = driver_->pictures();
    scene().setComparison(source);
    const auto split = driver_->pictures();
    for (std::size_t view = 0; view < split.size(); ++view) {
      const QSize size = split.at(view).size();
      const QRect left(0, size.height() / 4, size.width() / 2 - 20, size.height() / 2);
      const QRect right = left.translated(size.width() / 2 + 20, 0);
      QCOMPARE(split.at(view).copy(left), before.at(view).copy(left));
      QCOMPARE(split.at(view).copy(right), after.at(view).copy(right));
      QVERIFY(before.at(view).copy(left) != after.at(view).copy(left));
    }
    WindowDriver::drag(volumeView(), Qt::LeftButton, volumeView().rect().center(),
                       {volumeView().width() / 4, 50});
    QVERIFY(std::abs(scene().divider() - 0.25) < 0.01);
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::DisplayTest>(count, arguments);
}

#include "display_test.moc"
