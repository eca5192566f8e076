// Tests layouts, remembered settings, time points, DICOM tags and privacy.

#include "tests/ui/blocks.hpp"

#include <QDialog>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QTreeWidget>

#include "ui/context/app_context.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class PreferencesTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  /// Lists the visible views as `3acs` (3D, axial, coronal, sagittal), with a dash if hidden.
  QString visibleViews() {
    QString marks;
    for (const QString view : {"3d", "axial", "coronal", "sagittal"})
      marks += driver_->find("view-" + view).isVisible() ? view.front() : '-';
    return marks;
  }

  QList<QAction*> recentFiles() {
    auto& menu = driver_->find<QMenu>("recent");
    menu.popup({});
    menu.close();
    return menu.actions();
  }

  QByteArray bytesOf(const QString& name) const {
    return QByteArray::fromStdString(readTextFile(ui::toPath(blocks_->path(name))));
  }

  /// Writes the blocks as a NIfTI file of three time points, each brighter by 100.
  void writeSeries(const QString& name) const {
    driver_->window().app().exports.exportVolume(ui::toPath(blocks_->path(name)),
                                                 Role::Intensities);
    driver_->waitUntilIdle();
    QByteArray series = bytesOf(name);
    constexpr int kDimensions = 40;  // the byte offset of the NIfTI header's `dim` array
    series[kDimensions] = 4;
    series[kDimensions + 2 * 4] = 3;
    blocks_->writeBytes(name, series + Blocks::voxels(0, 100) + Blocks::voxels(0, 200));
  }

  void closeAndStartAgain() {
    QVERIFY(driver_->window().close());
    blocks_->driver.reset();
    blocks_->driver = std::make_unique<WindowDriver>();
    driver_ = blocks_->driver.get();
  }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void layoutsShowTheirViewsAndADoubleClickComesBack() {
    for (const auto& [keys, views] : {std::pair{"Ctrl+2", "3acs"},
                                      {"Ctrl+4", "3---"},
                                      {"Ctrl+6", "--c-"},
                                      {"Ctrl+3", "-acs"}}) {
      driver_->press(QKeySequence(keys));
      QCOMPARE(visibleViews(), views);
    }
    for (const char* views : {"---s", "-acs"}) {
      QTest::mouseDClick(&driver_->find("view-sagittal"), Qt::LeftButton);
      QCOMPARE(visibleViews(), views);
    }
  }

  void theLayoutTheDocksAndTheFilesAreRemembered() {
    driver_->press(QKeySequence("Ctrl+T"));
    driver_->window().addDockWidget(Qt::RightDockWidgetArea,
                                    &driver_->find<QDockWidget>("steps-dock"));
    closeAndStartAgain();
    const auto stepsArea = [&] {
      return driver_->window().dockWidgetArea(&driver_->find<QDockWidget>("steps-dock"));
    };
    QCOMPARE(visibleViews(), "-acs");
    QVERIFY(driver_->find("table-dock").isVisible() && stepsArea() == Qt::RightDockWidgetArea);
    driver_->find<QAction>("reset-panels").trigger();
    QVERIFY(!driver_->find("table-dock").isVisible() && stepsArea() == Qt::LeftDockWidgetArea);

    QCOMPARE(recentFiles().front()->text(), blocks_->path("blocks.nrrd"));
    recentFiles().front()->trigger();
    driver_->waitUntilIdle();
    QCOMPARE(driver_->window().windowTitle(), "blocks.nrrd - Voxelsmith");
  }

  void aDroppedFileAsksAboutUnsavedChanges() {
    driver_->window().session().keep(parseStep("median"));
    blocks_->write("other.nrrd");
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(blocks_->path("other.nrrd"))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&driver_->window(), &enter);
    QApplication::sendEvent(&driver_->window(), &drop);
    driver_->answer("drop-work");
    QCOMPARE(driver_->window().windowTitle(), "other.nrrd - Voxelsmith");
  }

  void theStepsAndTheViewsStayFromOneTimePointToTheNext() {
    QVERIFY(!driver_->find("time-point").isVisible());
    writeSeries("series.nii");
    driver_->window().open({ui::toPath(blocks_->path("series.nii")),
                            {.volume = std::size_t{1}},
                            {parseStep("threshold min=650")}});
    QCOMPARE(driver_->voxelsOf(1), 1472);
    ui::Scene& scene = driver_->window().scene();
    scene.moveCursor({7, 8, 12});
    const ValueRange window = scene.appearance().window;
    QTest::keyClick(&driver_->find("time-point"), Qt::Key_End);
    QCOMPARE(driver_->voxelsOf(1), 1580);
    QVERIFY(scene.cursor() == glm::dvec3(7, 8, 12) && scene.appearance().window == window);

    driver_->pickPath(QKeySequence("Ctrl+S"), blocks_->path("work.vxs"));
    driver_->press(QKeySequence::Undo);
    QCOMPARE(driver_->voxelsOf(1), 1472);
    driver_->window().open({ui::toPath(blocks_->path("work.vxs"))});
    QCOMPARE(driver_->voxelsOf(1), 1580);
    QVERIFY(driver_->document().timePoint == 2 && driver_->find("time-point").isVisible());
  }

  void noTimePointIsReadFromAFileThatHasChanged() {
    writeSeries("series.nii");
    driver_->window().open({ui::toPath(blocks_->path("series.nii")),
                            {.volume = std::size_t{1}},
                            {parseStep("threshold min=650")}});
    driver_->waitUntilIdle();
    QTest::keyClick(&driver_->find("time-point"), Qt::Key_End);
    driver_->pickPath(QKeySequence("Ctrl+S"), blocks_->path("work.vxs"));
    QVERIFY(!driver_->window().app().workspaces.embedsSource());

    blocks_->writeBytes("series.nii", bytesOf("series.nii").chopped(Blocks::voxels(0).size()) +
                                          Blocks::voxels(900));
    QTest::keyClick(&driver_->find("time-point"), Qt::Key_Left);
    QVERIFY(driver_->message().contains("has changed since it was opened"));
    driver_->press(QKeySequence("Ctrl+S"));
    QVERIFY(driver_->message().contains("holds the scan itself"));
    driver_->window().open({ui::toPath(blocks_->path("work.vxs"))});
    QCOMPARE(driver_->voxelsOf(1), 1580);
  }

  void hiddenPatientDetailsStayOutOfMessagesAndTheBrowser() {
    QVERIFY(QDir(blocks_->folder.path()).mkdir("Doe, Jane"));
    blocks_->write("Doe, Jane/Doe.nrrd");
    blocks_->writeBytes("Doe, Jane/Doe.nii", "");
    driver_->press(QKeySequence("Ctrl+H"));
    driver_->window().open({ui::toPath(blocks_->path("Doe, Jane/Doe.nii"))});
    QCOMPARE(driver_->message(), "(a file): the file is empty");
    driver_->window().open({ui::toPath(blocks_->path("Doe, Jane"))});
    QCOMPARE(WindowDriver::dialog().windowTitle(), "Volumes");
    for (int row = 0; row < 2; ++row) {
      driver_->clickCell("volumes", row);
      QVERIFY(!(driver_->cellText("volumes", row) + driver_->find<QLabel>("volume-defect").text())
                   .contains("Doe"));
    }
  }

  void aRealDicomSeriesHasItsTimePoints() {
    const QDir series(qEnvironmentVariable("VOXELSMITH_DATA") + "/mr_4d");
    if (!series.exists()) QSKIP("VOXELSMITH_DATA has no mr_4d");
    driver_->window().open({ui::toPath(series.path()), {.volume = std::size_t{2}}});
    const auto second = driver_->slices();
    QVERIFY(driver_->document().timePoint == 1 && driver_->document().timePoints == 3);
    QTest::keyClick(&driver_->find("time-point"), Qt::Key_Left);
    QVERIFY(driver_->slices() != second && driver_->document().timePoint == 0);
  }

  void tagsAreListedAndPatientDetailsCanBeHidden() {
    writePhantom(ui::toPath(blocks_->path("Doe_Jane/")), {16, 16, 5});
    for (const QString& name : QDir(blocks_->path("Doe_Jane")).entryList(QDir::Files)) {
      const QByteArray tag("\x10\0\x10\0PN", 6);
      const QByteArray named = tag + QByteArray("\x08\0Doe^Jane", 10);
      blocks_->writeBytes("Doe_Jane/" + name,
                          bytesOf("Doe_Jane/" + name).replace(tag + QByteArray(2, 0), named));
    }
    driver_->window().open({ui::toPath(blocks_->path("Doe_Jane"))});
    driver_->waitUntilIdle();
    driver_->press(QKeySequence("Ctrl+D"));
    const auto valueOf = [&](const QString& search) {
      driver_->find<QLineEdit>("tag-search").setText(search);
      return driver_->cellText("tags", 0, 2);
    };
    QCOMPARE(valueOf("0008,0060"), "CT");
    QCOMPARE(valueOf("patient name"), "Doe^Jane");
    QVERIFY(driver_->find<QLabel>("patient").text().startsWith("Doe Jane"));
    const QString study = valueOf("study instance");
    QVERIFY(study.startsWith("2.") || study.startsWith("1."));
    QVERIFY(driver_->window().windowTitle().contains("Doe_Jane"));

    driver_->press(QKeySequence("Ctrl+H"));
    QCOMPARE(valueOf("study instance"), "(hidden)");
    QCOMPARE(valueOf(study), "");
    QCOMPARE(valueOf("Jane"), "");
    QCOMPARE(valueOf("rows"), "16");
    QCOMPARE(driver_->window().windowTitle(), "Scan - Voxelsmith");
    QCOMPARE(driver_->find<QLabel>("patient").text(), "Patient details hidden");
    closeAndStartAgain();
    QCOMPARE(recentFiles().front()->text(), "Recent file 1");
  }

  void anotherWindowDoesNotShowThisOnesPatient() {
    driver_->press(QKeySequence("Ctrl+H"));
    ui::Preferences other;
    other.setHidesPatient(false);
    other.stored().sync();
    driver_->window().open({ui::toPath(blocks_->path("blocks.nrrd"))});
    driver_->waitUntilIdle();
    QCOMPARE(driver_->window().windowTitle(), "Scan - Voxelsmith");
  }

  void aFloatingPanelProposesNoNameOfTheScanWhileAnonymizing() {
    driver_->window().session().keep(parseStep("threshold min=400"));
    driver_->find<QAction>("anonymize").trigger();
    driver_->press(QKeySequence("Ctrl+T"));
    driver_->find<QDockWidget>("table-dock").setFloating(true);
    driver_->waitUntilIdle();
    driver_->click("write-label-table");
    QCOMPARE(WindowDriver::dialog().findChild<QLineEdit*>("fileNameEdit")->text(),
             "scan-labels.csv");
  }

  void aNumberBoxLeavesTheShortcutsToTheWindow() {
    driver_->addStep("gaussian");
    for (const bool floats : {false, true}) {
      driver_->find<QDockWidget>("steps-dock").setFloating(floats);
      for (const Qt::Key key : {Qt::Key_E, Qt::Key_Z}) {
        QKeyEvent claim(QEvent::ShortcutOverride, key, Qt::ControlModifier);
        claim.ignore();
        QApplication::sendEvent(&driver_->find("sigma-value"), &claim);
        QVERIFY(!claim.isAccepted());
      }
    }
  }

  /// ui/test_window_tasks.py also runs this test in a locale with a decimal comma.
  void numbersAreTypedAsTheLocaleHasThemAndStoredWithAPoint() {
    qInfo().noquote() << "a half is" << QLocale().toString(0.5);
    ui::Session& session = driver_->window().session();
    session.keep(parseStep("resample spacing=1.25mm"));
    driver_->addStep("threshold");
    driver_->type("min-value", QLocale().toString(400.5));
    driver_->click("keep");
    QVERIFY(driver_->keptSteps().back().startsWith("threshold min=400.5"));
    for (const QString name : {"out.nrrd", "out.mha", "out.tif", "out/"}) {
      driver_->window().app().exports.exportVolume(ui::toPath(blocks_->path(name)),
                                                   Role::Intensities);
      driver_->waitUntilIdle();
      driver_->window().open({ui::toPath(blocks_->path(name))});
      driver_->waitUntilIdle();
      // Compare as floats, because a TIFF does not keep the spacing in double precision.
      QCOMPARE(static_cast<float>(driver_->document().scan->grid.spacing.x), 1.25F);
    }
    QVERIFY(bytesOf("out.nrrd").contains("(1.25,0,0)"));
  }

  void helpListsEveryShortcutAndNoTwoAreAlike() {
    driver_->press(Qt::Key_F1);
    const auto& list = driver_->find<QTreeWidget>("shortcuts");
    QStringList seen;
    for (const QAction* action : driver_->window().findChildren<QAction*>()) {
      if (action->shortcut().isEmpty()) continue;
      const QString keys =
          QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText);
      QVERIFY2(!list.findItems(keys, Qt::MatchRecursive, 1).isEmpty(), qPrintable(keys));
      if (action->shortcutContext() != Qt::WidgetShortcut) seen << keys;
    }
    QVERIFY(seen.size() > 30);
    QCOMPARE(seen.removeDuplicates(), 0);
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::PreferencesTest>(count, arguments);
}

#include "preferences_test.moc"
