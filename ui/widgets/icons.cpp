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

QIcon untintedIcon(const QPixmap& picture) {
  QIcon icon(picture);
  icon.addPixmap(picture, QIcon::Selected);
  return icon;
}

QIcon swatchOf(const Colour& colour) {
  QPixmap square(48, 48);
  square.fill(QColor(colour[0], colour[1], colour[2]));
  return untintedIcon(square);
}

QImage toImage(const Thumbnail& thumbnail) {
  const glm::ivec2 size = thumbnail.size;
  return QImage(thumbnail.greys.data(), size.x, size.y, size.x, QImage::Format_Grayscale8).copy();
}

}  // namespace vxs::ui
