#include "ui/shell/application.hpp"

#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QSurfaceFormat>
#include <clocale>

namespace vxs::ui {
namespace {

/// The theme is dark, so that the window does not outshine the scan.
QPalette darkPalette() {
  QPalette palette(QColor(0x3A, 0x3E, 0x46), QColor(0x2A, 0x2D, 0x33));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, QColor(0xE4, 0xE6, 0xEA));
    palette.setColor(QPalette::Disabled, role, QColor(0x80, 0x84, 0x8C));
  }
  palette.setColor(QPalette::Base, QColor(0x1D, 0x1F, 0x24));
  palette.setColor(QPalette::PlaceholderText, QColor(0x90, 0x94, 0x9C));
  palette.setColor(QPalette::Highlight, QColor(0x2F, 0x8F, 0xB0));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  return palette;
}

/// Outlines check boxes, because Fusion's dark edge makes an empty one invisible on a dark panel.
class DarkStyle final : public QProxyStyle {
 public:
  DarkStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (element != PE_IndicatorCheckBox) return;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(option->palette.color(QPalette::Disabled, QPalette::Text));
    painter->setBrush(Qt::NoBrush);
    painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
    painter->restore();
  }
};

}  // namespace

Application::Application(char* program) : program_(program) {
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(4, 5);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
  // The worker's textures must be visible to every view.
  QApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
  application_.emplace(count_, &program_);
  // Qt has just taken the user's locale, in which libraries would read and write decimal commas.
  std::setlocale(LC_NUMERIC, "C");
  // With event compression, a busy window gets only the last queued mouse move, and brush strokes
  // lose their corners. The platform plugin enables it at startup, so it is disabled afterwards.
  QApplication::setAttribute(Qt::AA_CompressHighFrequencyEvents, false);
  QApplication::setApplicationName("Voxelsmith");
  QApplication::setDesktopFileName("voxelsmith");
  QApplication::setApplicationVersion(VOXELSMITH_VERSION);
  QApplication::setStyle(new DarkStyle);
  QApplication::setPalette(darkPalette());
}

}  // namespace vxs::ui
