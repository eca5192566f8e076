// The main job in the window, on the scan in VOXELSMITH_JOB_INPUT. It exports each stage to
// VOXELSMITH_JOB_OUTPUT, with the steps beside it, for tests/ui/test_main_job.py to check. A raw
// scan takes its layout from VOXELSMITH_JOB_RAW: three sizes, a type and three spacings.

#include "tests/ui/window_driver.hpp"

#include <QDialog>
#include <QDir>
#include <QLabel>

namespace vxs::test {
namespace {

class WindowJob : public QObject {
  Q_OBJECT

  WindowDriver driver_;
  QDir output_{qEnvironmentVariable("VOXELSMITH_JOB_OUTPUT")};

  void openInput() {
    const QStringList raw =
        qEnvironmentVariable("VOXELSMITH_JOB_RAW").split(' ', Qt::SkipEmptyParts);
    driver_.pickPath(QKeySequence(raw.isEmpty() ? "Ctrl+Shift+O" : "Ctrl+O"),
                     qEnvironmentVariable("VOXELSMITH_JOB_INPUT"));
    if (raw.isEmpty()) return;
    QDialog& dialog = WindowDriver::dialog();
    for (int axis = 0; axis < 3; ++axis) {
      driver_.type(QString("size-") + QChar('x' + axis), raw.at(axis));
      driver_.type(QString("spacing-") + QChar('x' + axis), raw.at(4 + axis));
    }
    driver_.choose("type", raw.at(3));
    QTest::keyClick(&dialog, Qt::Key_Return);
  }

  /// Adds a step by dragging its slider, and returns whether all four views followed.
  bool addStep(const QString& title, const QString& slider, double share) {
    driver_.addStep(title);
    const auto before = driver_.pictures();
    driver_.dragSlider(slider, share);
    const auto after = driver_.pictures();
    driver_.screenshot(title.toLower());
    driver_.click("keep");
    driver_.waitUntilIdle();
    return std::ranges::equal(before, after, std::not_equal_to{});
  }

  void exportAs(const QString& name, const char* keys = "Ctrl+E") {
    driver_.pickPath(QKeySequence(keys), output_.filePath(name));
    QVERIFY2(output_.exists(name),
             qPrintable(name + ": " + driver_.find<QLabel>("message").text()));
  }

  void write(const QString& name, const QString& text) {
    QFile file(output_.filePath(name));
    QVERIFY(file.open(QFile::WriteOnly));
    file.write(text.toUtf8());
  }

 private Q_SLOTS:
  void opensFiltersUndoesAndExports() {
    openInput();
    driver_.waitUntilIdle();
    QVERIFY(driver_.document().scan != nullptr);
    driver_.screenshot("opened");

    QVERIFY(addStep("Gaussian", "sigma", 0.25));
    exportAs("gaussian.nii.gz");
    const auto smoothed = driver_.pictures();
    QVERIFY(addStep("Median", "radius", 0.4));
    exportAs("median.nrrd");
    QVERIFY(addStep("Threshold", "min", 0.35));
    exportAs("labels.nii", "Ctrl+Shift+E");
    QCOMPARE(driver_.keptSteps().size(), 3);
    write("steps.txt", driver_.keptSteps().join('\n'));
    write("engine.txt", driver_.find<QLabel>("engine").text());

    for (const int left : {2, 1}) {
      driver_.press(QKeySequence::Undo);
      QCOMPARE(driver_.keptSteps().size(), left);
    }
    QVERIFY(driver_.pictures() == smoothed);
    exportAs("undone.raw");
  }
};

}  // namespace
}  // namespace vxs::test

int main(int count, char** arguments) {
  return vxs::test::runWindowTests<vxs::test::WindowJob>(count, arguments);
}

#include "window_job.moc"
