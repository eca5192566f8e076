#include "ui/widgets/icons.hpp"

#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

namespace vxs::ui {
namespace {

/// Draws an SVG image with the palette's text colour in place of `currentColor`.
class LineIcon final : public QIconEngine {
 public:
  explicit LineIcon(QByteArray svg) : svg_(std::move(svg)) {}

  QIconEngine* clone() const override { return new LineIcon(svg_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
             QIcon::State /*state*/) override {
    const QColor colour = QGuiApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::ButtonText);
    painter->save();
    painter->setOpacity(painter->opacity() * colour.alphaF());
    QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1()))
        .render(painter, rect);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  QByteArray svg_;
};

}  // namespace

QIcon iconNamed(std::string_view name) {
  QFile file(":/icons/" + QString::fromUtf8(name) + ".svg");
  return file.open(QFile::ReadOnly) ? QIcon(new LineIcon(file.readAll())) : QIcon();
}

QIcon swatchOf(const Colour& colour) {
  QPixmap square(48, 48);
  square.fill(QColor(colour[0], colour[1], colour[2]));
  QIcon icon(square);
  icon.addPixmap(square, QIcon::Selected);  // keeps a selection from tinting the icon
  return icon;
}

}  // namespace vxs::ui
