#include "tests/ui/window_driver.hpp"

#include "ui/context/app_context.hpp"
#include "ui/views/volume_view.hpp"

#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QDockWidget>
#include <QFileDialog>
#include <QLineEdit>
#include <QPointer>
#include <QSlider>
#include <QStyleOptionSlider>
#include <QToolButton>
#include <QWindow>

#include <QMimeData>
#include "app/common/engine_choice.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/model/phantom.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::test {
namespace {

gl::Backend makeBackend(std::optional<std::uint64_t> memory) {
  using Choice = EngineOptions::Choice;
  return app::chooseDrawingEngine(
      {qEnvironmentVariableIsSet("VOXELSMITH_REQUIRE_GPU") ? Choice::Cuda : Choice::Auto,
       qgetenv("VOXELSMITH_TEST_INTEROP") != "off", memory});
}

/// Sets up the temporary home, which must precede the window, and returns the backend factory.
ui::BackendFactory prepare(std::optional<std::uint64_t> memory) {
  useTemporaryHome();
  return [memory] { return makeBackend(memory); };
}

constexpr const char* kScreenshotFolder = "VOXELSMITH_TEST_SCREENSHOTS";

void save(QWidget& widget, const QString& name) {
  widget.grab().save(
      QDir(qEnvironmentVariable(kScreenshotFolder))
          .filePath(name + "-" + qEnvironmentVariable("VOXELSMITH_TEST_INTEROP", "on") + ".png"));
}

/// Without a window manager, nothing else moves the focus between windows.
void activate(QWidget& window) {
  window.activateWindow();
  WindowDriver::waitUntil([&] { return QApplication::activeWindow() == &window; });
}

}  // namespace

void useTemporaryHome() {
  static const QTemporaryDir homes;
  const QString home = homes.filePath(QString("for-") + QTest::currentTestFunction());
  static QString present;
  if (std::exchange(present, home) == home) return;
  for (const char* kind : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
    qputenv(kind, QFile::encodeName(home + "/" + kind));
}

void writePhantom(const Path& path, Int3 size) {
  Progress progress;
  const Scan scan = makePhantom(size, progress);
  const auto engine = cpu::makeEngine();
  OutputFiles files;
  Provenance provenance(scan);
  VolumeExport(path, files).write(*engine, sourceState(*engine, scan), provenance, {}, progress);
  files.commit();
}

void removeSlices(const QString& folder, int first, int last) {
  const QStringList names = QDir(folder).entryList(QDir::Files, QDir::Name);
  for (int number = first; number <= last; ++number) {
    if (!QDir(folder).remove(names.at(number - 1)))
      throw std::runtime_error("cannot remove a slice");
  }
}

WindowDriver::WindowDriver(std::optional<std::uint64_t> memory) : window_(prepare(memory)) {
  window_.scene().setRefining(false);  // progressive refinement would keep changing the image
  const QStringList size = qEnvironmentVariable("VOXELSMITH_TEST_SIZE", "1366x768").split('x');
  window_.resize(size.front().toInt(), size.back().toInt());
  window_.show();
  if (!QTest::qWaitForWindowExposed(&window_))
    throw std::runtime_error("the window did not appear");
}

QStringList WindowDriver::keptSteps() {
  waitUntilIdle();
  QStringList lines;
  for (const Step& step : document().steps) lines.push_back(ui::toQt(step.text()));
  return lines;
}

std::int64_t WindowDriver::voxelsOf(Level label) {
  waitUntilIdle();
  const std::vector<LabelStatistics>& all = *window_.app().labels.statistics();
  const auto found = std::ranges::find(all, label, &LabelStatistics::label);
  return found != all.end() ? found->values.voxels : 0;
}

QString WindowDriver::message() {
  waitUntilIdle();
  const auto& label = find<QLabel>("message");
  return label.isVisible() ? label.text() : QString();
}

void WindowDriver::reveal(QWidget& widget) {
  for (QWidget* holder = &widget; holder != nullptr; holder = holder->parentWidget()) {
    if (qobject_cast<QDockWidget*>(holder) != nullptr) holder->raise();
  }
  QCoreApplication::processEvents();
}

void WindowDriver::waitUntil(const std::function<bool()>& condition) {
  constexpr int kGiveUpMilliseconds = 200'000;
  if (!QTest::qWaitFor(condition, kGiveUpMilliseconds)) throw std::runtime_error("waited in vain");
}

void WindowDriver::waitUntilIdle() {
  waitUntil([&] { return window_.session().isIdle(); });
}

WindowDriver::Pictures WindowDriver::pictures() {
  waitUntilIdle();
  QCoreApplication::processEvents();
  waitUntil([&] { return find<ui::VolumeView>("view-3d").isSharp(); });
  const auto grab = [&](const char* name) { return find<QOpenGLWidget>(name).grabFramebuffer(); };
  return {grab("view-3d"), grab("view-axial"), grab("view-coronal"), grab("view-sagittal")};
}

QList<QImage> WindowDriver::slices() {
  waitUntilIdle();
  QCoreApplication::processEvents();
  const auto grab = [&](const char* name) { return find<QOpenGLWidget>(name).grabFramebuffer(); };
  return {grab("view-axial"), grab("view-coronal"), grab("view-sagittal")};
}

void WindowDriver::screenshot(const QString& name) {
  if (!qEnvironmentVariableIsSet(kScreenshotFolder)) return;
  slices();
  if (find("view-3d").isVisible()) pictures();
  save(window_, name);
}

void WindowDriver::screenshotOf(const QString& widget) {
  if (qEnvironmentVariableIsSet(kScreenshotFolder)) save(find(widget), widget);
}

void WindowDriver::screenshotOfDialog(const QString& name) {
  if (qEnvironmentVariableIsSet(kScreenshotFolder)) save(dialog(), name);
}

void WindowDriver::press(const QKeySequence& keys) {
  activate(window_);
  QTest::keySequence(&window_, keys);
}

void WindowDriver::click(const QString& name) {
  QTest::mouseClick(&findAndRaise(name), Qt::LeftButton);
}

void WindowDriver::clickCell(const QString& table, int row, int column, bool onTick) {
  waitUntilIdle();
  auto& view = findAndRaise<QAbstractItemView>(table);
  const QModelIndex cell = view.model()->index(row, column);
  if (!cell.isValid()) throw std::runtime_error("no such cell in " + table.toStdString());
  view.scrollTo(cell);
  const QRect place = view.visualRect(cell);
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                    onTick ? QPoint(place.left() + 10, place.center().y()) : place.center());
  QCoreApplication::processEvents();
}

QString WindowDriver::cellText(const QString& table, int row, int column) {
  waitUntilIdle();
  return find<QAbstractItemView>(table).model()->index(row, column).data().toString();
}

int WindowDriver::rowCount(const QString& table) {
  waitUntilIdle();
  return find<QAbstractItemView>(table).model()->rowCount();
}

void WindowDriver::retype(const QString& table, int row, int column, const QString& text) {
  activate(window_);
  clickCell(table, row, column);
  QTest::keyClick(&find(table), Qt::Key_F2);
  auto* editor = find(table).findChild<QLineEdit*>();
  if (editor == nullptr) throw std::runtime_error("that cell cannot be edited");
  QTest::keyClicks(editor, text);
  QTest::keyClick(editor, Qt::Key_Return);
  QCoreApplication::processEvents();
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  waitUntilIdle();
}

void WindowDriver::addStep(const QString& search) {
  QTest::keyClicks(&findAndRaise("add-step"), search);
  QTest::keyClick(&find("add-step"), Qt::Key_Return);
  QCoreApplication::processEvents();
}

void WindowDriver::choose(const QString& name, const QString& text) {
  auto& box = findAndRaise<QComboBox>(name);
  const int index = std::max(box.findText(text), box.findData(text));
  if (index < 0) throw std::runtime_error("no entry " + text.toStdString());
  box.showPopup();
  QWidget* list = QApplication::activePopupWidget()->findChild<QAbstractScrollArea*>();
  QTest::keyClick(list, Qt::Key_Home);
  for (int i = 0; i < index; ++i) QTest::keyClick(list, Qt::Key_Down);
  QTest::keyClick(list, Qt::Key_Return);
  waitUntil([&] { return QApplication::activePopupWidget() == nullptr; });
  QCoreApplication::processEvents();
}

void WindowDriver::type(const QString& name, const QString& text, bool confirm) {
  auto& box = findAndRaise<QAbstractSpinBox>(name);
  box.selectAll();
  QTest::keyClicks(&box, text);
  if (confirm) box.interpretText();
}

void WindowDriver::fill(const QString& name, const QString& text) {
  auto& line = findAndRaise<QLineEdit>(name);
  line.selectAll();
  QTest::keyClicks(&line, text);
}

void WindowDriver::clickAction(const QString& name) {
  for (QObject* holder : find<QAction>(name).associatedObjects()) {
    if (auto* button = qobject_cast<QToolButton*>(holder);
        button != nullptr && button->isVisible()) {
      QTest::mouseClick(button, Qt::LeftButton);
      return waitUntilIdle();
    }
  }
  throw std::runtime_error("no button shows " + name.toStdString());
}

void WindowDriver::dragSlider(const QString& name, double share) {
  auto& slider = findAndRaise<QSlider>(name);
  QStyleOptionSlider option;
  option.initFrom(&slider);
  option.maximum = slider.maximum();
  const auto handleAt = [&](int value) {
    option.sliderPosition = value;
    return slider.style()
        ->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, &slider)
        .center();
  };
  drag(slider, Qt::LeftButton, handleAt(slider.value()),
       handleAt(qRound(share * slider.maximum())));
}

void WindowDriver::drag(QWidget& widget, Qt::MouseButton button, QPoint from, QPoint to) {
  constexpr int kMoves = 4;
  QTest::mousePress(&widget, button, {}, from);
  for (int move = 1; move <= kMoves; ++move) {
    QTest::mouseMove(&widget, from + (to - from) * move / kMoves);
    QCoreApplication::processEvents();
  }
  QTest::mouseRelease(&widget, button, {}, to);
}

QPoint WindowDriver::pixelOf(const QString& view, const glm::dvec3& point) {
  QCoreApplication::processEvents();
  return ui::ViewGeometry::of(find<ui::View>(view))
      .pixel(document().scan->wholeGrid().position(point))
      .toPoint();
}

void WindowDriver::trace(const QString& view, const std::vector<QPoint>& pixels) {
  QWidget& widget = find(view);
  QTest::mousePress(&widget, Qt::LeftButton, {}, pixels.front());
  for (const QPoint& pixel : std::span(pixels).subspan(1)) QTest::mouseMove(&widget, pixel);
  QTest::mouseRelease(&widget, Qt::LeftButton, {}, pixels.back());
  waitUntilIdle();
}

void WindowDriver::stroke(const QString& view, const Points& points) {
  std::vector<QPoint> pixels;
  for (const glm::dvec3& point : points) pixels.push_back(pixelOf(view, point));
  trace(view, pixels);
}

// Sends the event directly, because QTest would move the real pointer, whose event comes later.
void WindowDriver::hover(const QString& view, QPoint pixel) {
  QMouseEvent event(QEvent::MouseMove, pixel, find(view).mapToGlobal(pixel), Qt::NoButton, {}, {});
  QCoreApplication::sendEvent(&find(view), &event);
  waitUntilIdle();
}

void WindowDriver::drop(const QString& name, const QString& path) {
  QWidget& target = findAndRaise(name);
  QMimeData files;
  files.setUrls({QUrl::fromLocalFile(path)});
  QDragEnterEvent enter(target.rect().center(), Qt::CopyAction, &files, Qt::LeftButton, {});
  QCoreApplication::sendEvent(&target, &enter);
  QDropEvent drop(target.rect().center(), Qt::CopyAction, &files, Qt::LeftButton, {});
  QCoreApplication::sendEvent(&target, &drop);
  waitUntilIdle();
}

void WindowDriver::answer(const QString& button) {
  auto* wanted = dialog().findChild<QWidget*>(button);
  if (wanted == nullptr) throw std::runtime_error("no answer named " + button.toStdString());
  QTest::mouseClick(wanted, Qt::LeftButton);
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  waitUntilIdle();
}

void WindowDriver::pickPath(const QKeySequence& keys, const QString& path, const QString& filter) {
  press(keys);
  givePath(path, filter);
}

void WindowDriver::givePath(const QString& path, const QString& filter) {
  const QPointer<QDialog> asked = &dialog();
  if (!filter.isEmpty()) qobject_cast<QFileDialog*>(asked)->selectNameFilter(filter);
  auto* name = asked->findChild<QLineEdit*>("fileNameEdit");
  name->setFocus();
  name->selectAll();
  QTest::keyClicks(name, path);
  QTest::keyClick(name, Qt::Key_Return);
  if (asked != nullptr && asked->isVisible())
    throw std::runtime_error("the dialog refused " + path.toStdString());
  waitUntilIdle();
}

QDialog& WindowDriver::dialog() {
  const auto shown = [] { return qobject_cast<QDialog*>(QApplication::activeModalWidget()); };
  waitUntil([&] { return shown() != nullptr && shown()->windowHandle()->isExposed(); });
  activate(*shown());
  return *shown();
}

}  // namespace vxs::test
