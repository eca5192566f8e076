#include "tests/ui/window_driver.hpp"

#include "ui/views/volume_view.hpp"

#include <QAbstractScrollArea>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QPointer>
#include <QSlider>
#include <QStyleOptionSlider>
#include <QWindow>

#include "app/engine_choice.hpp"
#include "ui/text.hpp"

namespace vxs::test {
namespace {

gl::Backend makeBackend() {
  using Choice = app::EngineOptions::Choice;
  return app::chooseDrawingEngine(
      {qEnvironmentVariableIsSet("VOXELSMITH_REQUIRE_GPU") ? Choice::Cuda : Choice::Auto,
       qgetenv("VOXELSMITH_TEST_INTEROP") != "off"});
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

WindowDriver::WindowDriver() : window_(makeBackend) {
  window_.scene().setRefining(false);  // so that a sharp picture stays as it is
  window_.resize(1280, 800);
  window_.show();
  if (!QTest::qWaitForWindowExposed(&window_))
    throw std::runtime_error("the window did not appear");
}

QStringList WindowDriver::keptSteps() {
  waitForWork();
  QStringList lines;
  for (const Step& step : document().steps) lines.push_back(ui::toQt(step.text()));
  return lines;
}

void WindowDriver::waitUntil(const std::function<bool()>& condition) {
  constexpr int kGiveUpMilliseconds = 200'000;
  if (!QTest::qWaitFor(condition, kGiveUpMilliseconds)) throw std::runtime_error("waited in vain");
}

void WindowDriver::waitForWork() {
  waitUntil([&] { return !window_.session().isBusy(); });
}

WindowDriver::Pictures WindowDriver::pictures() {
  waitForWork();
  QCoreApplication::processEvents();
  waitUntil([&] { return find<ui::VolumeView>("view-3d").isSharp(); });
  const auto grab = [&](const char* name) { return find<QOpenGLWidget>(name).grabFramebuffer(); };
  return {grab("view-3d"), grab("view-axial"), grab("view-coronal"), grab("view-sagittal")};
}

void WindowDriver::screenshot(const QString& name) {
  if (!qEnvironmentVariableIsSet(kScreenshotFolder)) return;
  pictures();
  save(window_, name);
}

void WindowDriver::screenshotOfDialog(const QString& name) {
  if (qEnvironmentVariableIsSet(kScreenshotFolder)) save(dialog(), name);
}

void WindowDriver::press(const QKeySequence& keys) {
  activate(window_);
  QTest::keySequence(&window_, keys);
}

void WindowDriver::click(const QString& name) { QTest::mouseClick(&find(name), Qt::LeftButton); }

void WindowDriver::choose(const QString& name, const QString& text) {
  auto& box = find<QComboBox>(name);
  const int index = box.findText(text);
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
  auto& box = find<QAbstractSpinBox>(name);
  box.selectAll();
  QTest::keyClicks(&box, text);
  if (confirm) box.interpretText();
}

void WindowDriver::dragSlider(const QString& name, double share) {
  auto& slider = find<QSlider>(name);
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

void WindowDriver::pickPath(const QKeySequence& keys, const QString& path, const QString& filter) {
  press(keys);
  const QPointer<QDialog> asked = &dialog();
  if (!filter.isEmpty()) qobject_cast<QFileDialog*>(asked)->selectNameFilter(filter);
  auto* name = asked->findChild<QLineEdit*>("fileNameEdit");
  name->setFocus();
  name->selectAll();
  QTest::keyClicks(name, path);
  QTest::keyClick(name, Qt::Key_Return);
  if (asked != nullptr && asked->isVisible())
    throw std::runtime_error("the dialog refused " + path.toStdString());
  waitForWork();
}

QDialog& WindowDriver::dialog() {
  const auto shown = [] { return qobject_cast<QDialog*>(QApplication::activeModalWidget()); };
  waitUntil([&] { return shown() != nullptr && shown()->windowHandle()->isExposed(); });
  activate(*shown());
  return *shown();
}

}  // namespace vxs::test
