// Tests workspaces, and the recovery of unsaved changes.

#include "tests/ui/blocks.hpp"

#include "ui/context/app_context.hpp"

#include <QAction>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QProcess>
#include <QToolBar>
#include <csignal>

#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr const char* kDoomedHome = "VOXELSMITH_TEST_DOOMED_STATE";

class WorkspaceTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Blocks> blocks_;
  WindowDriver* driver_ = nullptr;

  /// Makes unsaved changes: a threshold step, a brush stroke and a ruler.
  void makeEdits() {
    driver_->window().session().keep(parseStep("threshold min=400"));
    driver_->press(Qt::Key_B);
    driver_->type("diameter-value", "1");
    driver_->stroke("view-axial", {{5, 22, 10}, {14, 22, 10}});
    driver_->find("view-axial").setFocus();
    driver_->press(Qt::Key_M);
    driver_->stroke("view-axial", {{5, 30, 10}, {15, 30, 10}});
  }

  bool editsAreRestored() {
    return driver_->keptSteps().size() == 2 && driver_->voxelsOf(1) == 1590 &&
           driver_->rowCount("measurements") == 1;
  }

  /// Destroys the window without closing it, like a crash, and starts another for the same user.
  void restart() {
    blocks_->driver.reset();
    blocks_->driver = std::make_unique<WindowDriver>();
    driver_ = blocks_->driver.get();
  }

  void save(const QString& name) { driver_->pickPath(QKeySequence("Ctrl+S"), blocks_->path(name)); }
  void open(const QString& name) { driver_->pickPath(QKeySequence("Ctrl+O"), blocks_->path(name)); }
  void move(const QString& from, const QString& to) {
    const Path target = ui::toPath(blocks_->path(to));
    std::filesystem::create_directories(target.parent_path());
    std::filesystem::rename(ui::toPath(blocks_->path(from)), target);
  }
  static QString question() { return dynamic_cast<QMessageBox&>(WindowDriver::dialog()).text(); }
  /// Types the threshold's minimum, leaving the number unconfirmed and the focus in its box.
  void typeMinimum(const QString& number) {
    driver_->clickCell("steps", 0);
    driver_->waitUntilIdle();
    driver_->press(Qt::Key_F12);  // makes the window the active one
    driver_->find("min-value").setFocus();
    driver_->type("min-value", number, false);
  }
  std::string savedRecipe() {
    driver_->waitUntilIdle();
    return formatRecipe(WorkspaceFile(ui::toPath(blocks_->path("work.vxs"))).steps());
  }
  QString title() { return driver_->window().windowTitle(); }

 private Q_SLOTS:
  void init() {
    blocks_ = std::make_unique<Blocks>();
    driver_ = blocks_->driver.get();
  }

  void cleanup() { blocks_.reset(); }

  void aWorkspaceComesBackWholeAfterItsFolderHasMoved() {
    makeEdits();
    driver_->window().scene().moveCursor({7, 8, 12});
    QCOMPARE(title(), "blocks.nrrd* - Voxelsmith");
    save("work");
    QCOMPARE(title(), "work.vxs - Voxelsmith");
    restart();
    QVERIFY(AbandonedJournal::findAll().empty());
    for (const QString name : {"work.vxs", "blocks.nrrd"}) move(name, "moved/" + name);
    open("moved/work.vxs");
    QVERIFY(editsAreRestored());
    QCOMPARE(driver_->window().scene().cursor(), glm::dvec3(7, 8, 12));
    QCOMPARE(title(), "work.vxs - Voxelsmith");

    driver_->window().session().keep(parseStep("islands keep=1"));
    driver_->press(QKeySequence("Ctrl+S"));
    driver_->waitUntilIdle();
    QCOMPARE(WorkspaceFile(ui::toPath(blocks_->path("moved/work.vxs"))).steps().size(), 3);
  }

  void aWorkspaceCanHoldItsScan() {
    makeEdits();
    driver_->find<QAction>("embed").trigger();
    save("work");
    restart();
    QVERIFY(QFile::remove(blocks_->path("blocks.nrrd")));
    open("work.vxs");
    QVERIFY(editsAreRestored() && driver_->find<QAction>("embed").isChecked());
  }

  void aSourceThatWasReplacedBeforeSavingGoesIntoTheWorkspace() {
    makeEdits();
    blocks_->write("blocks.nrrd");  // rewrites the file with identical voxels
    save("work");
    QCOMPARE(driver_->message(), "");
    QVERIFY(!driver_->find<QAction>("embed").isChecked());

    blocks_->write("blocks.nrrd", 450);
    driver_->press(QKeySequence("Ctrl+S"));
    QVERIFY(driver_->message().contains("holds the scan itself"));
    QVERIFY(driver_->find<QAction>("embed").isChecked() && !title().contains('*'));
    driver_->screenshot("held-source");
    restart();
    open("work.vxs");
    QVERIFY(QApplication::activeModalWidget() == nullptr && editsAreRestored());
  }

  void aSeriesThatLostOrGainedSlicesBeforeSavingGoesIntoTheWorkspace() {
    writePhantom(ui::toPath(blocks_->path("series/")), {16, 16, 12});
    const QString last = "series/" + QDir(blocks_->path("series")).entryList(QDir::Files).back();
    for (const auto& [from, to] :
         {std::pair<QString, QString>{last, "aside.dcm"}, {"aside.dcm", last}}) {
      driver_->window().open(
          {ui::toPath(blocks_->path("series")), {}, {parseStep("threshold min=0")}});
      const std::int64_t voxels = driver_->voxelsOf(1);
      const Int3 size = driver_->document().scan->grid.size;
      move(from, to);
      const QString name = QString("of-%1.vxs").arg(size.z);
      save(name);
      QVERIFY(driver_->message().contains("holds the scan itself"));
      restart();
      open(name);
      QCOMPARE(driver_->voxelsOf(1), voxels);
      QVERIFY(driver_->document().scan->grid.size == size);
    }
  }

  void undoLeavesTheMeasurementsThatAWorkspaceCameWith() {
    makeEdits();
    save("work");
    restart();
    open("work.vxs");
    driver_->click("clear-measurements");
    QCOMPARE(driver_->rowCount("measurements"), 0);
    driver_->press(QKeySequence::Undo);
    QVERIFY(editsAreRestored() && !title().contains('*'));
    driver_->press(QKeySequence::Undo);
    QVERIFY(driver_->keptSteps().isEmpty() && driver_->rowCount("measurements") == 1);
  }

  void aWriteProtectedFileIsKept() {
    makeEdits();
    for (const auto& [action, name] : {std::pair{"save-as", "old.vxs"},
                                       {"save-recipe", "old.txt"},
                                       {"export-table", "old.csv"},
                                       {"export-labels", "old.nii"}}) {
      blocks_->writeBytes(name, "old");
      QVERIFY(QFile::setPermissions(blocks_->path(name), QFile::ReadOwner));
      driver_->find<QAction>(action).trigger();
      driver_->givePath(blocks_->path(name));
      driver_->answer("replace");
      QVERIFY2(driver_->message().contains(name + QString(": it is write-protected")), name);
      QCOMPARE(readTextFile(ui::toPath(blocks_->path(name))), "old");
    }
    QVERIFY(title().contains('*'));
  }

  void aRecipesByteOrderMarkIsIgnored() {
    blocks_->writeBytes("marked.txt", "\xEF\xBB\xBFthreshold min=400\r\n");
    driver_->pickPath(QKeySequence("Ctrl+R"), blocks_->path("marked.txt"));
    QCOMPARE(driver_->keptSteps(), QStringList{"threshold min=400"});
  }

  void aMissingSourceIsAskedFor() {
    makeEdits();
    save("work");
    restart();
    move("blocks.nrrd", "elsewhere/renamed.nrrd");
    open("work.vxs");
    QVERIFY(question().contains("blocks.nrrd, is missing"));
    driver_->answer("find-file");
    driver_->givePath(blocks_->path("elsewhere/renamed.nrrd"));
    QVERIFY(editsAreRestored());
    QCOMPARE(title(), "work.vxs* - Voxelsmith");
  }

  void aChangedSourceIsAskedAboutAndTheSavedLabelsAreOffered() {
    makeEdits();
    save("work");
    restart();
    blocks_->write("blocks.nrrd", 450);
    open("work.vxs");
    QVERIFY(question().contains("has changed"));
    driver_->answer("accept-changed");
    QVERIFY2(question().remove(',').contains(QString::number(32000 - 1590)),
             qPrintable(question()));
    QCOMPARE(driver_->voxelsOf(1), 32000);
    driver_->answer("take-saved");
    QCOMPARE(driver_->voxelsOf(1), 1590);
  }

  void stepsThatCannotRunAreKeptSwitchedOff() {
    Progress progress;
    const ui::Snapshot& document = driver_->document();
    saveWorkspace(ui::toPath(blocks_->path("work.vxs")),
                  {*document.link, document.scan, parseRecipe("median\nsuv", "test")}, progress);
    open("work.vxs");
    QVERIFY(driver_->message().contains("switched off"));
    QCOMPARE(formatRecipe(document.steps), "# off: median radius=1vox\n# off: suv\n");
    QVERIFY(driver_->window().app().workspaces.file().empty());
  }

  void aDamagedWorkspaceOrAFailedSaveLosesNothing() {
    makeEdits();
    QVERIFY(QFile::copy(blocks_->path("blocks.nrrd"), blocks_->path("bad.vxs")));
    open("bad.vxs");
    driver_->answer("drop-work");
    QVERIFY(driver_->message().contains("bad.vxs"));
    driver_->window().app().workspaces.save(ui::toPath(blocks_->path("bad.vxs/work.vxs")));
    QVERIFY(driver_->message().contains("work.vxs"));
    QVERIFY(editsAreRestored() && title().contains('*'));
    restart();
    QCOMPARE(AbandonedJournal::findAll().size(), 1);
  }

  void closingAsksFirst() {
    makeEdits();
    QVERIFY(!driver_->window().close());
    driver_->answer("not-now");
    QVERIFY(!driver_->window().close());
    driver_->answer("save-work");
    driver_->givePath(blocks_->path("work"));
    WindowDriver::waitUntil([&] { return !driver_->window().isVisible(); });
    restart();
    open("work.vxs");
    QVERIFY(editsAreRestored());

    driver_->press(QKeySequence::Undo);
    driver_->waitUntilIdle();
    QVERIFY(!driver_->window().close());
    driver_->answer("drop-work");
    WindowDriver::waitUntil([&] { return !driver_->window().isVisible(); });
    restart();
    QVERIFY(AbandonedJournal::findAll().empty());
  }

  void recoveryIsOfferedUntilAcceptedOrDeleted() {
    makeEdits();
    for (const char* choice : {"not-now", "recover", "delete-work"}) {
      restart();
      driver_->window().offerRecovery();
      QVERIFY(question().contains("blocks.nrrd"));
      driver_->answer(choice);
      QCOMPARE(editsAreRestored(), QString(choice) == "recover");
    }
    restart();
    QVERIFY(AbandonedJournal::findAll().empty());
  }

  void aKillDuringALongStepLosesOnlyThatStep() {
    if (qEnvironmentVariableIsSet(kDoomedHome)) {
      qputenv("XDG_STATE_HOME", qgetenv(kDoomedHome));
      restart();
      driver_->window().open({ui::toPath(qEnvironmentVariable(kDoomedHome) + "/blocks.nrrd")});
      driver_->waitUntilIdle();
      makeEdits();
      driver_->window().session().keep(parseStep("diffusion iterations=1000"));
      WindowDriver::waitUntil([&] { return driver_->window().app().workspaces.isJournalled(); });
      std::raise(SIGKILL);
    }
    QProcess doomed;
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    variables.insert(kDoomedHome, blocks_->folder.path());
    variables.insert("TMPDIR", blocks_->folder.path());  // so the child leaves no files behind
    doomed.setProcessEnvironment(variables);
    doomed.start(QCoreApplication::applicationFilePath(), {QTest::currentTestFunction()});
    QVERIFY(doomed.waitForFinished(-1) && doomed.exitStatus() == QProcess::CrashExit);
    qputenv("XDG_STATE_HOME", QFile::encodeName(blocks_->folder.path()));
    restart();
    driver_->window().offerRecovery();
    driver_->answer("recover");
    QVERIFY(editsAreRestored());
  }

  void savingExportingAndClosingTakeWhatIsTyped() {
    driver_->window().session().keep(parseStep("threshold min=100"));
    save("work");
    typeMinimum("400");
    driver_->press(QKeySequence("Ctrl+S"));
    QCOMPARE(savedRecipe(), "threshold min=400\n");

    typeMinimum("600");
    QTest::mouseClick(
        driver_->find<QToolBar>("file-bar").widgetForAction(&driver_->find<QAction>("save")),
        Qt::LeftButton);
    QCOMPARE(savedRecipe(), "threshold min=600\n");

    driver_->clickCell("labels", 0, 1);
    QTest::keyClick(&driver_->find("labels"), Qt::Key_F2);
    QTest::keyClicks(driver_->find("labels").findChild<QLineEdit*>(), "Bone");
    driver_->press(QKeySequence("Ctrl+S"));
    QCOMPARE(savedRecipe(), "threshold min=600\ndescribe name=Bone\n");

    typeMinimum("700");
    driver_->pickPath(QKeySequence("Ctrl+Shift+R"), blocks_->path("recipe"));
    QVERIFY(readTextFile(ui::toPath(blocks_->path("recipe.txt"))).starts_with("threshold min=700"));
    driver_->click("discard");

    typeMinimum("800");
    QVERIFY(!driver_->window().close());
    driver_->answer("save-work");
    QVERIFY(savedRecipe().starts_with("threshold min=800"));
  }

  void aWorkspaceEndingInAThicknessRestoresTheScansAppearance() {
    const ValueRange window{-100, 1300};
    driver_->window().scene().changeAppearance(
        [&](gl::Appearance& appearance) { appearance.window = window; });
    for (const char* line : {"threshold min=900", "thickness"})
      driver_->window().session().keep(parseStep(line));
    const auto pictures = driver_->slices();
    restart();
    driver_->window().offerRecovery();
    driver_->answer("recover");
    QVERIFY(driver_->slices() == pictures);
    save("work");
    restart();
    open("work.vxs");
    QVERIFY(driver_->slices() == pictures);
    QVERIFY(driver_->find<QDoubleSpinBox>("tool-high").value() < 20);
    driver_->clickCell("steps", 1, 0, true);
    driver_->waitUntilIdle();
    QCOMPARE(driver_->window().scene().appearance().window, window);
    QCOMPARE(driver_->find<QDoubleSpinBox>("tool-high").value(), 1000);
  }

  void recoveryIsOfferedBeforeTheFirstInputAsksAnything() {
    makeEdits();
    QVERIFY(QDir(blocks_->folder.path()).mkdir("two"));
    for (const char* name : {"two/a/", "two/b/"})
      writePhantom(ui::toPath(blocks_->path(name)), {16, 16, 5});
    const auto start = [&] {
      restart();
      driver_->window().start({ui::toPath(blocks_->path("two"))});
      driver_->waitUntilIdle();
    };
    start();
    driver_->answer("not-now");
    QCOMPARE(driver_->rowCount("volumes"), 2);
    start();
    driver_->answer("recover");
    QVERIFY(editsAreRestored() && QApplication::activeModalWidget() == nullptr);
  }

  void aFileDialogProposesANameInTheLastFolder() {
    const auto proposal = [&](const char* keys) {
      driver_->press(QKeySequence(keys));
      auto& dialog = dynamic_cast<QFileDialog&>(WindowDriver::dialog());
      QString name = dialog.selectedFiles().value(0);
      dialog.reject();
      return name;
    };
    QCOMPARE(proposal("Ctrl+S"), blocks_->path("blocks.vxs"));
    QVERIFY(QDir(blocks_->folder.path()).mkdir("out"));
    driver_->pickPath(QKeySequence("Ctrl+E"), blocks_->path("out/copy.nrrd"));
    QCOMPARE(proposal("Ctrl+E"), blocks_->path("out/blocks-volume"));
    driver_->find<QAction>("anonymize").trigger();
    QCOMPARE(proposal("Ctrl+E"), blocks_->path("out/scan-volume"));
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::WorkspaceTest>(count, arguments);
}

#include "workspace_test.moc"
