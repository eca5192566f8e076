#include "tests/ui/window_driver.hpp"

#include "ui/views/volume_view.hpp"

#include <QAction>
#include <QDialog>
#include <QElapsedTimer>
#include <QLabel>
#include <QPushButton>
#include <QSignalSpy>
#include <QTemporaryDir>

#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class WindowTest : public QObject {
  Q_OBJECT

  std::unique_ptr<WindowDriver> driver_;
  QTemporaryDir folder_;

  QString fileWith(const QString& name, const QByteArray& bytes) {
    QFile file(folder_.filePath(name));
    if (!file.open(QFile::WriteOnly) || file.write(bytes) != bytes.size())
      throw std::runtime_error("cannot write a file");
    return file.fileName();
  }

  /// Lists the views that differ as `3acs` (3D, axial, coronal, sagittal), with a dash if equal.
  static QString differences(const WindowDriver::Pictures& a, const WindowDriver::Pictures& b) {
    QString marks = "3acs";
    for (int i = 0; i < 4; ++i) {
      if (a.at(i) == b.at(i)) marks[i] = '-';
    }
    return marks;
  }

  QString changedBy(const std::function<void()>& action) {
    const auto before = driver_->pictures();
    action();
    return differences(before, driver_->pictures());
  }

  QString changedByDrag(const char* view, Qt::MouseButton button) {
    return changedBy([&] {
      WindowDriver::drag(driver_->find(view), button, {150, 150}, {190, 120});
    });
  }

 private Q_SLOTS:
  void init() {
    driver_ = std::make_unique<WindowDriver>();
    driver_->window().open({});
    driver_->waitUntilIdle();
  }

  void cleanup() { driver_.reset(); }

  void opensOnTheSampleAndNamesItsEngine() {
    QCOMPARE(driver_->window().windowTitle(), "Sample - Voxelsmith");
    for (const QImage& picture : driver_->pictures()) {
      QVERIFY(picture.pixelColor(picture.width() / 2 + 20, picture.height() / 3).lightness() > 60);
    }
    const ui::Session& session = driver_->window().session();
    QVERIFY(driver_->find<QLabel>("engine").text().startsWith(session.engineSummary() + ": " +
                                                              session.engineReason().left(15)));
    QVERIFY(!driver_->find("message").isVisible());
    driver_->screenshot("sample");
  }

  void theMouseMovesTheViews() {
    QCOMPARE(changedByDrag("view-3d", Qt::LeftButton), "3---");
    QCOMPARE(changedByDrag("view-3d", Qt::MiddleButton), "3---");
    QCOMPARE(changedByDrag("view-3d", Qt::RightButton), "3---");
    QCOMPARE(changedByDrag("view-coronal", Qt::MiddleButton), "--c-");
    QCOMPARE(changedByDrag("view-sagittal", Qt::RightButton), "---s");
    QTest::mouseDClick(&driver_->find("view-axial"), Qt::LeftButton);
    QVERIFY(!driver_->find("view-3d").isVisible());
    QTest::mouseDClick(&driver_->find("view-axial"), Qt::LeftButton);
    QVERIFY(driver_->find("view-3d").isVisible());
  }

  void theSlicesAreLinked() {
    const glm::dvec3& cursor = driver_->window().scene().cursor();
    const glm::dvec3 start = cursor;
    QWidget& axial = driver_->find("view-axial");
    QCOMPARE(changedBy([&] {
               QTest::mouseClick(&axial, Qt::LeftButton, {},
                                 axial.rect().center() + QPoint(40, -60));
             }),
             "-acs");
    QVERIFY(cursor.x > start.x + 10);  // the patient's left is on the right
    QVERIFY(cursor.y < start.y - 10);  // anterior is up
    QCOMPARE(cursor.z, start.z);

    QWheelEvent wheel({9, 9}, {}, {}, {0, 3 * QWheelEvent::DefaultDeltasPerStep}, {}, {},
                      Qt::NoScrollPhase, false);
    QCOMPARE(changedBy([&] { QApplication::sendEvent(&axial, &wheel); }), "-acs");
    QCOMPARE(cursor.z, start.z + 3);
  }

  void theDisplayControlsReachTheirViews() {
    QCOMPARE(changedBy([&] { driver_->choose("window", "Bone"); }), "-acs");
    QCOMPARE(changedBy([&] { driver_->choose("preset", "CT skin"); }), "3---");
    QCOMPARE(changedBy([&] { driver_->choose("mode", "Maximum intensity"); }), "3---");
  }

  void aPreviewCanBeDiscardedKeptUndoneAndRedone() {
    const auto source = driver_->pictures();
    driver_->addStep("Threshold");
    driver_->type("min-value", "300");
    const auto labelled = driver_->pictures();
    QCOMPARE(differences(source, labelled), "3acs");
    QCOMPARE(driver_->keptSteps(), QStringList());
    driver_->screenshot("sample-threshold");
    driver_->click("discard");
    QCOMPARE(differences(source, driver_->pictures()), "----");

    driver_->addStep("Threshold");
    driver_->type("min-value", "300");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps(), QStringList{"threshold min=300 overwrite=share"});
    driver_->press(QKeySequence::Undo);
    QCOMPARE(differences(source, driver_->pictures()), "----");
    QVERIFY(!driver_->find<QAction>("export-labels").isEnabled());
    driver_->press(QKeySequence("Ctrl+Shift+Z"));
    QCOMPARE(differences(labelled, driver_->pictures()), "----");
  }

  void everyStepHasAFormThatPreviewsOrSaysWhatItLacks() {
    ui::Session& session = driver_->window().session();
    session.keep(parseStep("resample spacing=8mm"));
    session.keep(parseStep("threshold min=150"));
    driver_->waitUntilIdle();
    for (const Operation& operation : operations()) {
      driver_->addStep(ui::toQt(operation.title));
      driver_->waitUntilIdle();
      const auto& preview = driver_->document().preview;
      const bool isWhole = operation.example.empty() && operation.name != "suv";
      QVERIFY2((preview && &preview->operation() == &operation) == isWhole, operation.name.c_str());
      QVERIFY2(isWhole || driver_->find("remark").isVisible(), operation.name.c_str());
      driver_->click("discard");
      driver_->waitUntilIdle();
    }
  }

  void theDisplayFollowsANewQuantityAndComesBack() {
    driver_->window().session().keep(parseStep("threshold min=-300"));
    const auto source = driver_->pictures();
    driver_->window().session().keep(parseStep("distance"));
    driver_->window().session().keep(parseStep("measure name=head"));
    driver_->waitUntilIdle();
    const ValueRange window = driver_->window().scene().appearance().window;
    QVERIFY(window.low == 0 && window.high > 30 && window.high < 100);
    driver_->addStep("Islands");
    driver_->screenshot("distance");
    driver_->click("discard");
    for (int i = 0; i < 2; ++i) driver_->window().session().undo();
    QCOMPARE(differences(source, driver_->pictures()), "----");
  }

  void aLengthKeepsItsSizeInAnotherUnit() {
    driver_->addStep("Gaussian");
    driver_->type("sigma-value", "2");
    driver_->choose("sigma-unit", "mm");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps(), QStringList{"gaussian sigma=1.8mm"});
  }

  void whatIsTypedIsWhatIsKept() {
    const auto keep = [&](const QString& title, const QString& box, const QString& text) {
      driver_->addStep(title);
      driver_->type(box, text, false);
      driver_->find<QPushButton>("keep").click();  // like the shortcut, this leaves the focus alone
      return driver_->keptSteps().constLast();
    };
    QCOMPARE(keep("Gaussian", "sigma-value", "1,5"), "gaussian sigma=1.5vox");
    QCOMPARE(keep("Gaussian", "sigma-value", "0.125"), "gaussian sigma=0.125vox");
    QCOMPARE(keep("Threshold", "min-value", "300.5"), "threshold min=300.5 overwrite=share");
    driver_->addStep("Threshold");
    driver_->choose("min-unit", "%");
    driver_->type("min-value", "40");
    driver_->type("min-value", "7x7");
    driver_->type("min-value", "1,5,");
    driver_->click("keep");
    QCOMPARE(driver_->keptSteps().constLast(), "threshold min=40% overwrite=share");
  }

  void aStepThatCannotWorkCannotBeKept() {
    driver_->addStep("Threshold");
    QTest::keyClicks(&driver_->find("within-field"), "2;3");
    QVERIFY(!driver_->find("keep").isEnabled());
    QVERIFY(driver_->find<QLabel>("remark").text().contains("within=2;3"));
    driver_->addStep("Median");
    driver_->type("radius-value", "99");
    QVERIFY(!driver_->find("keep").isEnabled());
    QVERIFY(driver_->find<QLabel>("remark").text().contains("limit"));

    driver_->type("radius-value", "19");
    driver_->click("keep");
    driver_->window().session().cancel();
    QCOMPARE(driver_->keptSteps(), QStringList());
    QVERIFY(driver_->find("keep").isVisible() && driver_->find("keep").isEnabled());
    QVERIFY(driver_->find<QLabel>("remark").text().contains("did not finish"));

    driver_->press(QKeySequence("F12"));  // makes the window the active one
    driver_->find("radius-value").setFocus();
    QTest::keySequence(&driver_->find("radius-value"), QKeySequence::Undo);
    QVERIFY(!driver_->find("keep").isVisible());
  }

  void anExportGetsItsEndingAsksBeforeReplacingAndOutlastsClosing() {
    const QString old = fileWith("head_0.5mm.nii.gz", "precious");
    driver_->pickPath(QKeySequence("Ctrl+E"), folder_.filePath("head_0.5mm"));
    WindowDriver::dialog();
    QCOMPARE(QFile(old).size(), 8);
    driver_->click("replace");
    QVERIFY(!driver_->window().close());
    WindowDriver::waitUntil([&] { return !driver_->window().isVisible(); });
    QVERIFY(QFile(old).size() > 1'000'000);
  }

  void theViewTurnsDuringALongStepAndCancellingLeavesTheOldPicture() {
    const auto before = driver_->pictures();
    ui::Session& session = driver_->window().session();
    auto& view = driver_->find<ui::VolumeView>("view-3d");
    // This median takes under three seconds on a fast GPU, so it is repeated.
    session.keep(
        [](ui::DocumentHost&, Progress&) { return Steps(30, parseStep("median radius=19vox")); },
        "Median");
    WindowDriver::waitUntil([&] { return driver_->find("cancel").isVisible(); });

    int frames = 0;
    QElapsedTimer timer;
    timer.start();
    for (QImage last = before[0]; frames < 3 || !timer.hasExpired(2000); ++frames) {
      WindowDriver::drag(view, Qt::LeftButton, {100, 100}, {120, 100});
      QVERIFY(std::exchange(last, view.grabFramebuffer()) != last);
      QVERIFY(session.isBusy());
    }
    qInfo("%d drags of four moves in %lld ms, at %.0f%% of the step", frames, timer.elapsed(),
          100 * session.fraction());

    const QSignalSpy cancelled(&session, &ui::Session::cancelled);
    driver_->click("cancel");
    QCOMPARE(driver_->keptSteps(), QStringList());
    QCOMPARE(cancelled.size(), 1);
    driver_->press(QKeySequence("Ctrl+0"));
    QCOMPARE(differences(before, driver_->pictures()), "----");
  }

  void aBadFileIsNamedAndTheDocumentStays() {
    driver_->window().session().keep(parseStep("median"));
    const auto scan = driver_->document().scan;
    const QString header = "NRRD0004\ntype: short\ndimension: 3\nsizes: 9 9 9\nencoding: raw\n\n";
    const std::array<std::pair<QString, QString>, 3> faults{
        {{folder_.filePath("gone.nii"), "No such file"},
         {fileWith("cut.nrrd", header.toUtf8() + "abc"), "truncated"},
         {fileWith("<b>.nii", QByteArray(999, 'x')), "not a NIfTI"}}};
    for (const auto& [path, cause] : faults) {
      driver_->window().open({ui::toPath(path)});
      QCOMPARE(driver_->keptSteps(), QStringList{"median radius=1vox"});
      const auto& message = driver_->find<QLabel>("message");
      QVERIFY2(
          message.isVisible() && message.text().contains(path) && message.text().contains(cause),
          qPrintable(message.text()));
      QCOMPARE(driver_->document().scan, scan);
    }
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::WindowTest>(count, arguments);
}

#include "window_test.moc"
