// Tests the labels panel and the interactive tools.

#include "tests/ui/blocks.hpp"

#include <QAction>
#include <QColorDialog>
#include <QLibrary>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>

#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// Sends a left-button drag through the X server, so that all its events are queued before the
/// window handles any. QTest's own events would bypass that queue.
void queueDrag(xcb_connection_t* connection, QWidget& view, const std::vector<QPoint>& pixels) {
  /// The layout of a pointer event in the X11 protocol.
  struct PointerEvent {
    std::uint8_t type, button;
    std::uint16_t sequence;
    std::uint32_t time, root, window, child;
    std::int16_t rootX, rootY, x, y;
    std::uint16_t state;
    std::uint8_t sameScreen, unused;
  };
  constexpr std::uint8_t kPress = 4;
  constexpr std::uint8_t kRelease = 5;
  constexpr std::uint8_t kMove = 6;
  constexpr std::uint16_t kLeftIsDown = 0x100;
  using Sender = unsigned (*)(xcb_connection_t*, std::uint8_t, std::uint32_t, std::uint32_t,
                              const PointerEvent*);
  const auto sender = reinterpret_cast<Sender>(QLibrary::resolve("xcb", 1, "xcb_send_event"));
  const auto send = [&](std::uint8_t type, QPoint pixel) {
    PointerEvent event{};
    event.type = type;
    event.button = type == kMove ? 0 : 1;
    event.state = type == kPress ? 0 : kLeftIsDown;
    event.window = static_cast<std::uint32_t>(view.window()->winId());
    event.x =
        static_cast<std::int16_t>(view.mapTo(view.window(), pixel).x() * view.devicePixelRatioF());
    event.y =
        static_cast<std::int16_t>(view.mapTo(view.window(), pixel).y() * view.devicePixelRatioF());
    event.rootX = static_cast<std::int16_t>(view.mapToGlobal(pixel).x() * view.devicePixelRatioF());
    event.rootY = static_cast<std::int16_t>(view.mapToGlobal(pixel).y() * view.devicePixelRatioF());
    sender(connection, 0, event.window, 0, &event);
  };
  send(kPress, pixels.front());
  for (const QPoint& pixel : pixels) send(kMove, pixel);
  send(kRelease, pixels.back());
  QCursor::pos();  // a round trip, which waits until the X server has sent the events
}

class ToolsTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  void labelTheBlocks() {
    driver_->window().session().keep(parseStep("threshold min=400"));
    driver_->waitUntilIdle();
  }

  /// Draws a scissors outline around the medium block, in the axial slice.
  void cutRoundTheMediumBlock() {
    driver_->stroke("view-axial", {{21, 2, 10}, {35, 2, 10}, {35, 17, 10}, {21, 17, 10}});
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void aStrokeShowsWhileItIsDrawnAndIsOneStep() {
    driver_->press(Qt::Key_B);
    driver_->type("diameter-value", "1");
    QWidget& view = driver_->find("view-axial");
    QTest::mousePress(&view, Qt::LeftButton, {}, driver_->pixelOf("view-axial", {5, 22, 10}));
    QTest::mouseMove(&view, driver_->pixelOf("view-axial", {14, 22, 10}));
    QCOMPARE(driver_->voxelsOf(1), 10);
    QCOMPARE(driver_->keptSteps().size(), 0);
    QTest::mouseRelease(&view, Qt::LeftButton, {}, driver_->pixelOf("view-axial", {14, 25, 10}));
    QCOMPARE(driver_->voxelsOf(1), 13);
    QCOMPARE(driver_->keptSteps().size(), 1);

    QTest::mousePress(&view, Qt::LeftButton, {}, driver_->pixelOf("view-axial", {30, 30, 10}));
    QCOMPARE(driver_->voxelsOf(1), 14);
    driver_->press(Qt::Key_Escape);
    QTest::mouseRelease(&view, Qt::LeftButton);
    QCOMPARE(driver_->voxelsOf(1), 13);

    QTest::mousePress(&view, Qt::LeftButton, {}, driver_->pixelOf("view-axial", {30, 30, 10}));
    QCOMPARE(driver_->voxelsOf(1), 14);
    driver_->window().session().post("Waiting", [](ui::DocumentHost& /*host*/, Progress& progress) {
      while (true) progress.throwIfCancelled();
    });
    QTest::mouseRelease(&view, Qt::LeftButton, {}, driver_->pixelOf("view-axial", {30, 30, 10}));
    driver_->press(Qt::Key_Escape);  // cancels the queued stroke
    QCOMPARE(driver_->voxelsOf(1), 13);

    driver_->press(Qt::Key_E);
    driver_->stroke("view-axial", {{5, 22, 10}, {7, 22, 10}});
    QCOMPARE(driver_->voxelsOf(1), 10);
    QCOMPARE(driver_->rowCount("steps"), 1);
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 13);
  }

  void theBrushIsADiscOrABallAndKeepsToARange() {
    driver_->press(Qt::Key_B);
    driver_->type("diameter-value", "80");
    driver_->click("tool-limited");
    driver_->type("tool-low", "400");
    driver_->type("tool-high", "600");
    driver_->window().scene().moveCursor({28, 28, 20.9});  // off the centre of the voxel layer
    driver_->stroke("view-axial", {{20, 20, 10}});
    QCOMPARE(driver_->voxelsOf(1), 6 * 6);
    driver_->stroke("view-coronal", {{20, 28, 10}});
    QCOMPARE(driver_->voxelsOf(1), 6 * 6 + 6 * 2);
    driver_->choose("tool-shape", "Ball");
    driver_->stroke("view-axial", {{20, 20, 10}});
    QCOMPARE(driver_->voxelsOf(1), 108);
  }

  void scissorsCutInSlices() {
    labelTheBlocks();
    driver_->press(Qt::Key_C);
    driver_->stroke("view-axial", {{8, 8, 10}});
    driver_->stroke("view-axial", {{2, 8, 10}, {20, 8, 10}, {38, 8, 10}});
    QCOMPARE(driver_->keptSteps().size(), 1);  // neither outline encloses an area
    driver_->choose("cut-depth", "In one slice only");
    cutRoundTheMediumBlock();
    QCOMPARE(driver_->voxelsOf(1), 1580 - 8 * 8);
    driver_->choose("cut-depth", "Through all slices");
    driver_->choose("cut-action", "Erase outside");
    cutRoundTheMediumBlock();
    QCOMPARE(driver_->voxelsOf(1), 320 - 8 * 8);
  }

  void scissorsAndClicksHitWhatThe3dViewShows() {
    labelTheBlocks();
    driver_->press(QKeySequence("Ctrl+1"));
    QWidget& view = driver_->find("view-3d");
    QCoreApplication::processEvents();
    WindowDriver::drag(view, Qt::LeftButton, {100, 40}, {100, 140});  // tilts to a view from above
    const auto shows = [&](QPoint pixel) {
      const QColor colour = driver_->pictures()[0].pixelColor(pixel * view.devicePixelRatioF());
      return colour.hsvSaturation() > 100 && colour.value() > 70;
    };
    driver_->press(Qt::Key_X);
    const QPoint small = driver_->pixelOf("view-3d", {28.5, 28.5, 10});
    QVERIFY(shows(small));
    ui::Scene& scene = driver_->window().scene();
    scene.changeAppearance(
        [](gl::Appearance& appearance) { appearance.clipping.cropHigh.x = 0.5; });
    driver_->trace("view-3d", {small});  // a click must miss what is cropped away
    QCOMPARE(driver_->voxelsOf(1), 1580);
    scene.changeAppearance([](gl::Appearance& appearance) { appearance.clipping = {}; });
    QTest::mouseClick(driver_->find("message").parentWidget()->findChild<QPushButton*>(),
                      Qt::LeftButton);
    QCoreApplication::processEvents();
    driver_->trace("view-3d", {small});
    QCOMPARE(driver_->voxelsOf(1), 1472);

    QPolygon corners;
    for (int corner = 0; corner < 8; ++corner) {
      const Box& box = Blocks::kMedium;
      const glm::dvec3 far(corner & 1, (corner >> 1) & 1, corner >> 2);
      corners << driver_->pixelOf("view-3d", toVector(box.origin) - 0.5 + far * toVector(box.size));
    }
    const QRect loop = corners.boundingRect();
    driver_->press(Qt::Key_C);
    driver_->trace("view-3d",
                   {loop.topLeft(), loop.topRight(), loop.bottomRight(), loop.bottomLeft()});
    QCOMPARE(driver_->voxelsOf(1), 1152);
  }

  void aClickGrowsKeepsAndRemovesConnectedComponents() {
    driver_->press(Qt::Key_G);
    for (const auto& [seed, total] :
         {std::pair{glm::dvec3(8, 8, 10), 1152}, {{28, 28, 10}, 1260}, {{28, 9, 10}, 1580}}) {
      driver_->stroke("view-axial", {seed});
      QCOMPARE(driver_->voxelsOf(1), total);
    }
    QCOMPARE(driver_->rowCount("labels"), 1);
    QCOMPARE(driver_->rowCount("steps"), 3);
    driver_->press(Qt::Key_X);
    driver_->stroke("view-axial", {{8, 8, 10}});
    QCOMPARE(driver_->voxelsOf(1), 428);
    driver_->press(Qt::Key_K);
    driver_->stroke("view-axial", {{8, 8, 10}});
    QVERIFY(driver_->message().contains("no label under"));
    driver_->stroke("view-axial", {{28, 28, 10}});
    QCOMPARE(driver_->voxelsOf(1), 108);
    for (int i = 0; i < 2; ++i) driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1580);
  }

  void aRegionIsDraggedByItsHandles() {
    driver_->press(Qt::Key_R);  // starts a box of 20 mm around voxel 20, 20, 10
    QCOMPARE(driver_->voxelsOf(1), 21 * 21 * 11);
    driver_->stroke("view-axial", {{30, 20, 10}, {34.5, 20, 10}});
    QCOMPARE(driver_->voxelsOf(1), 25 * 21 * 11);
    driver_->stroke("view-coronal", {{22.25, 20, 15}, {22.25, 20, 12.5}});
    QCOMPARE(driver_->voxelsOf(1), 25 * 21 * 8);

    driver_->choose("shape-field", "ball");
    driver_->type("radius-value", "4");
    const auto ball = [&] { return driver_->document().shownSteps.at(0); };
    driver_->waitUntilIdle();
    driver_->stroke("view-axial", {ball().get<glm::dvec3>("center"), {10, 12, 10}});
    driver_->stroke("view-axial", {{10, 16, 10}, {10, 19, 10}});
    driver_->screenshot("region");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps().size(), 1);
    const auto centre = ball().get<glm::dvec3>("center");
    QVERIFY(std::abs(centre.x - 10) < 0.3 && std::abs(centre.y - 12) < 0.3);
    QVERIFY(std::abs(ball().get<Length>("radius").amount - 7) < 0.3);
  }

  void aNameGoesToItsLabelWhileAnotherArrives() {
    ui::Session& session = driver_->window().session();
    session.keep(parseStep("threshold min=900 label=5"));
    QCOMPARE(driver_->voxelsOf(5), 1472);
    driver_->clickCell("labels", 1, 1);
    QTest::keyClick(&driver_->find("labels"), Qt::Key_F2);
    auto* editor = driver_->find("labels").findChild<QLineEdit*>();
    QTest::keyClicks(editor, "Bone");
    session.keep(parseStep("threshold min=400 max=600 label=2"));
    QCOMPARE(driver_->voxelsOf(2), 108);
    QTest::keyClick(editor, Qt::Key_Return);
    WindowDriver::waitUntil([&] { return driver_->keptSteps().size() == 3; });
    QCOMPARE(driver_->keptSteps().back(), "describe label=5 name=Bone");
    QCOMPARE(driver_->cellText("labels", 2, 1), "Bone");
  }

  void labelsAreNamedColouredLockedAndCleared() {
    labelTheBlocks();
    driver_->retype("labels", 0, 1, "<b>Bone</b>");
    driver_->click("label-colour");
    auto& colours = dynamic_cast<QColorDialog&>(WindowDriver::dialog());
    colours.setCurrentColor(QColor(10, 200, 30));
    QTest::keyClick(&colours, Qt::Key_Return);
    driver_->clickCell("labels", 0, 4, true);
    QCOMPARE(driver_->keptSteps().back(), "describe name=<b>Bone</b> color=10,200,30 lock=yes");
    driver_->retype("labels", 0, 1, "a\"b");
    QVERIFY(driver_->message().contains("double quote"));

    driver_->press(Qt::Key_E);
    driver_->stroke("view-axial", {{8, 8, 10}});
    QVERIFY(driver_->message().contains("<b>Bone</b> is locked"));
    driver_->click("add-label");
    driver_->press(Qt::Key_C);
    driver_->choose("cut-action", "Fill inside");
    driver_->stroke("view-axial",
                    {{20.5, 2.5, 10}, {35.5, 2.5, 10}, {35.5, 17.5, 10}, {20.5, 17.5, 10}});
    QCOMPARE(driver_->voxelsOf(2), 15 * 15 * 20);  // a locked label can be shared
    QCOMPARE(driver_->cellText("labels", 1, 2), "9 ml");
    QCOMPARE(driver_->cellText("labels", 1, 5), "640 mm\u00B3");
    driver_->click("clear-label");
    QCOMPARE(driver_->voxelsOf(2), 0);
    QCOMPARE(driver_->voxelsOf(1), 1580);
  }

  void aLabelIsHiddenAndFadedWithoutAStep() {
    labelTheBlocks();
    const auto& looks = driver_->window().scene().appearance().labelAppearances;
    const auto opaque = driver_->slices();
    driver_->dragSlider("label-opacity", 0.5);
    const auto faded = driver_->slices();
    driver_->clickCell("labels", 0, 3, true);
    QVERIFY(faded != opaque && driver_->slices() != faded);
    QVERIFY(!looks.at(1).visible && std::abs(looks.at(1).opacity - 0.5) < 0.05);
    QCOMPARE(driver_->keptSteps().size(), 1);
  }

  void aStrokeKeepsItsCornerWhileTheWindowIsBusy() {
    const auto* x11 = qGuiApp->nativeInterface<QNativeInterface::QX11Application>();
    if (x11 == nullptr) QSKIP("the window is not on X11");
    driver_->press(Qt::Key_B);
    std::vector<QPoint> corners;
    for (const glm::dvec3& point : Points{{5, 5, 10}, {20, 30, 10}, {35, 5, 10}})
      corners.push_back(driver_->pixelOf("view-axial", point));
    queueDrag(x11->connection(), driver_->find("view-axial"), corners);
    WindowDriver::waitUntil([&] { return !driver_->document().steps.empty(); });
    const Points points = driver_->document().steps.front().get<Points>("points");
    QCOMPARE(points.size(), 3);
    QVERIFY(std::abs(points[1].y - 30) < 0.5);
  }

  void aRefusedStrokeLeavesTheSlicesAlone() {
    driver_->window().session().keep(parseStep("describe lock=yes"));
    driver_->waitUntilIdle();
    const glm::dvec3& cursor = driver_->window().scene().cursor();
    const glm::dvec3 before = cursor;
    driver_->press(Qt::Key_B);
    driver_->stroke("view-axial", {{8, 8, 10}, {12, 12, 10}});
    QVERIFY(driver_->message().contains("is locked"));
    QCOMPARE(cursor, before);
    driver_->press(Qt::Key_N);
    driver_->stroke("view-axial", {{8, 8, 10}, {12, 14, 10}});
    QCOMPARE(driver_->find<QLabel>("place-sagittal").text(), "i = 12");
    QCOMPARE(driver_->find<QLabel>("place-coronal").text(), "j = 14");
  }

  void theBrushSliderSuitsEachScan() {
    const auto& slider = driver_->find<QSlider>("diameter");
    const int first = slider.value();
    writePhantom(ui::toPath(blocks_->path("head.nii")), {16, 16, 16});
    for (const char* name : {"head.nii", "blocks.nrrd"}) {
      driver_->window().open({ui::toPath(blocks_->path(name))});
      driver_->waitUntilIdle();
    }
    QCOMPARE(slider.value(), first);
    QCOMPARE(first, 2);  // position 2 is 3 mm, as the slider counts in 1 mm steps from 1 mm
  }

  void regionIsTheChosenToolWhileItIsPlaced() {
    driver_->press(Qt::Key_R);
    QVERIFY(driver_->find<QAction>("region").isChecked() &&
            !driver_->find<QAction>("navigate").isChecked());
    driver_->click("discard");
    QVERIFY(!driver_->find<QAction>("region").isChecked() &&
            driver_->find<QAction>("navigate").isChecked());
  }

  void anAddedLabelStaysListedWithoutVoxels() {
    labelTheBlocks();
    driver_->click("add-label");
    driver_->clickCell("labels", 0, 1);
    QCOMPARE(driver_->rowCount("labels"), 2);
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::ToolsTest>(count, arguments);
}

#include "tools_test.moc"
