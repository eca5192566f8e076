#pragma once

#include "ui/shell/main_window.hpp"

#include <QImage>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>

#include "ui/shell/application.hpp"

namespace vxs::test {

/// Puts an empty folder in place of the user's settings and journals, once for each test function.
/// A later window of the same test finds what an earlier one left there.
void useTemporaryHome();

/// Writes the sample phantom at the given size. A path that ends in a slash makes a DICOM series.
void writePhantom(const Path& path, Int3 size);

/// Deletes slices `first` to `last`, counted from 1, of a series that `writePhantom` wrote.
void removeSlices(const QString& folder, int first, int last);

/// Drives the real window with mouse and keys. VOXELSMITH_TEST_INTEROP (`on` or `off`) sets
/// CUDA-OpenGL interop, and VOXELSMITH_TEST_SIZE (such as `1366x768`) the window's size. A missing
/// widget or a timeout throws, which fails the test.
class WindowDriver {
 public:
  using Pictures = std::array<QImage, 4>;  ///< The 3D, axial, coronal and sagittal views.

  /// `memory` is a limit in bytes, like the option `--memory`.
  explicit WindowDriver(std::optional<std::uint64_t> memory = {});

  ui::MainWindow& window() { return window_; }
  const ui::Snapshot& document() { return window_.session().snapshot(); }
  QStringList keptSteps();
  /// A label's voxel count, as the label table shows it.
  std::int64_t voxelsOf(Level label);
  /// What the message bar shows, if anything.
  QString message();

  template <typename Widget = QWidget>
  Widget& find(const QString& name) {
    auto* widget = window_.findChild<Widget*>(name);
    if (widget == nullptr) throw std::runtime_error("no widget named " + name.toStdString());
    return *widget;
  }

  /// Finds a widget by name, and brings its dock to the front.
  template <typename Widget = QWidget>
  Widget& findAndRaise(const QString& name) {
    auto& widget = find<Widget>(name);
    reveal(widget);
    return widget;
  }

  static void waitUntil(const std::function<bool()>& condition);
  void waitUntilIdle();
  /// Grabs the four views, once all jobs are done and the 3D view is at full resolution.
  Pictures pictures();
  /// Grabs the axial, coronal and sagittal views, once all jobs are done.
  QList<QImage> slices();
  /// Saves the whole window in VOXELSMITH_TEST_SCREENSHOTS, if that is set.
  void screenshot(const QString& name);
  static void screenshotOfDialog(const QString& name);
  void screenshotOf(const QString& widget);

  void press(const QKeySequence& keys);
  void click(const QString& name);
  /// Clicks a table cell: on its check box if `onTick`, and otherwise in its middle.
  void clickCell(const QString& table, int row, int column = 0, bool onTick = false);
  QString cellText(const QString& table, int row, int column = 0);
  int rowCount(const QString& table);
  /// Types into a cell of a table.
  void retype(const QString& table, int row, int column, const QString& text);
  /// Searches for a step, and takes the first match.
  void addStep(const QString& search);
  /// Picks the entry with this text or value in a combo box.
  void choose(const QString& name, const QString& text);
  /// Replaces the number in a spin box.
  void type(const QString& name, const QString& text, bool confirm = true);
  /// Replaces the text of a field.
  void fill(const QString& name, const QString& text);
  /// Clicks the tool button of an action, which must be visible.
  void clickAction(const QString& name);
  /// Drags a slider's handle to a fraction of its length.
  void dragSlider(const QString& name, double share);
  static void drag(QWidget& widget, Qt::MouseButton button, QPoint from, QPoint to);
  /// The pixel at which a view shows a point given in the scan's voxel coordinates.
  QPoint pixelOf(const QString& view, const glm::dvec3& point);
  /// Drags the left button through pixels of a view. One pixel is a click.
  void trace(const QString& view, const std::vector<QPoint>& pixels);
  /// Drags the left button through points given in the scan's voxel coordinates.
  void stroke(const QString& view, const Points& points);
  void hover(const QString& view, QPoint pixel);
  /// Drops a file on a widget.
  void drop(const QString& name, const QString& path);
  /// Answers the file dialog that is opening.
  void givePath(const QString& path, const QString& filter = {});
  /// Clicks a button of the message box that is opening.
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
