#pragma once

#include "ui/main_window.hpp"

#include <QImage>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>

#include "ui/application.hpp"

namespace vxs::test {

/// Puts an empty folder in place of the user's settings and journals, once for each test function.
/// A later window of the same test finds what an earlier one left there.
void useTemporaryHome();

/// The sample at another size. A name that ends in a slash is a DICOM series.
void writePhantom(const Path& path, Int3 size);

/// Takes slices out of a series that `writePhantom` wrote. They count from 1.
void removeSlices(const QString& folder, int first, int last);

/// The real window, worked with mouse and keys. Its engine follows VOXELSMITH_TEST_INTEROP (`on` or
/// `off`), and its size VOXELSMITH_TEST_SIZE (such as `1366x768`). A widget that is missing or a
/// wait that never ends throws, which fails the test.
class WindowDriver {
 public:
  using Pictures = std::array<QImage, 4>;  ///< 3D, axial, coronal, sagittal.

  /// `memory` is as `--memory` gives it.
  explicit WindowDriver(std::optional<std::uint64_t> memory = {});

  ui::MainWindow& window() { return window_; }
  const ui::Snapshot& document() { return window_.session().snapshot(); }
  QStringList keptSteps();
  /// As the label table has it.
  std::int64_t voxelsOf(Level label);
  /// What the message bar shows, if anything.
  QString message();

  template <typename Widget = QWidget>
  Widget& find(const QString& name) {
    auto* widget = window_.findChild<Widget*>(name);
    if (widget == nullptr) throw std::runtime_error("no widget named " + name.toStdString());
    return *widget;
  }

  /// The same, with its dock brought to the front.
  template <typename Widget = QWidget>
  Widget& reach(const QString& name) {
    auto& widget = find<Widget>(name);
    reveal(widget);
    return widget;
  }

  static void waitUntil(const std::function<bool()>& condition);
  void waitForWork();
  /// The four views, once all work is done and the 3D view is sharp.
  Pictures pictures();
  /// Axial, coronal and sagittal, once all work is done.
  QList<QImage> slices();
  /// Saves the whole window in VOXELSMITH_TEST_SCREENSHOTS, if that is set.
  void screenshot(const QString& name);
  static void screenshotOfDialog(const QString& name);
  void screenshotOf(const QString& widget);

  void press(const QKeySequence& keys);
  void click(const QString& name);
  /// Clicks the check box of a cell, or else its middle.
  void clickCell(const QString& table, int row, int column = 0, bool onTick = false);
  QString cellText(const QString& table, int row, int column = 0);
  int rowCount(const QString& table);
  /// Types into a cell of a table.
  void retype(const QString& table, int row, int column, const QString& text);
  /// Searches for a step, and takes the first match.
  void addStep(const QString& search);
  /// Picks the entry with this text in a combo box.
  void choose(const QString& name, const QString& text);
  /// Replaces the number in a spin box.
  void type(const QString& name, const QString& text, bool confirm = true);
  /// Drags a slider's handle to a share of its length.
  void dragSlider(const QString& name, double share);
  static void drag(QWidget& widget, Qt::MouseButton button, QPoint from, QPoint to);
  /// Where a view shows a point of the source's grid.
  QPoint pixelOf(const QString& view, const glm::dvec3& point);
  /// Drags the left button through pixels of a view. One pixel is a click.
  void trace(const QString& view, const std::vector<QPoint>& pixels);
  /// The same through points of the source's grid.
  void stroke(const QString& view, const Points& points);
  void hover(const QString& view, QPoint pixel);
  /// Answers the file dialog that is opening.
  void givePath(const QString& path, const QString& filter = {});
  /// Clicks a button of the question that is opening.
  void answer(const QString& button);
  /// Presses a shortcut, and answers the file dialog that it opens.
  void pickPath(const QKeySequence& keys, const QString& path, const QString& filter = {});
  static QDialog& dialog();

 private:
  static void reveal(QWidget& widget);

  ui::MainWindow window_;
};

template <typename Tests>
int runWindowTests(int count, char** arguments) {
  useTemporaryHome();  // file dialogs save their history
  const ui::Application application(arguments[0]);
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  Tests tests;
  return QTest::qExec(&tests, count, arguments);
}

}  // namespace vxs::test
