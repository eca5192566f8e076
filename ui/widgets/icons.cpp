#include "ui/widgets/icons.hpp"

#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <algorithm>

#include "volume/core/text.hpp"

namespace vxs::ui {
namespace {

struct Drawing {
  std::string_view name;
  /// On a square of 16. Between semicolons: three numbers for a circle, or the points of a line.
  std::string_view strokes;
};

constexpr auto kDrawings = std::to_array<Drawing>({
    {"open-file", "3 1.5 9.5 1.5 13 5 13 14.5 3 14.5 3 1.5;9.5 1.5 9.5 5 13 5"},
    {"open-folder", "1.5 3 6 3 7.5 5 14.5 5 14.5 13.5 1.5 13.5 1.5 3"},
    {"save", "2 2 12 2 14 4 14 14 2 14 2 2;5 2 5 6 10.5 6 10.5 2;4.5 14 4.5 9.5 11.5 9.5 11.5 14"},
    {"undo", "5.5 2.5 2 6 5.5 9.5;2 6 10.5 6 13 7.3 13.8 9.5 13 11.7 10.5 13 6 13"},
    {"redo", "10.5 2.5 14 6 10.5 9.5;14 6 5.5 6 3 7.3 2.2 9.5 3 11.7 5.5 13 10 13"},
    {"navigate", "4 1.5 4 13 7 10.3 9 14.5 11 13.5 9 9.5 13 9.2 4 1.5"},
    {"brush",
     "14 2 12.5 1.5 6 8.5 7.7 10.2 14.5 3.5 14 2;6 8.5 3.5 10 3 13 1.5 14.5 6 13.5 7.7 10.2"},
    {"eraser", "9.5 2 14.5 7 8 13.5 4.5 13.5 1.5 10 9.5 2;5.5 6 10.5 11;8 13.5 14 13.5"},
    {"scissors", "4 12 2.2;12 12 2.2;5.3 10.2 12 1.5;10.7 10.2 4 1.5"},
    {"grow", "8 8 1.5;8 1 8 4;8 12 8 15;1 8 4 8;12 8 15 8;3 3 5 5;11 11 13 13;13 3 11 5;3 13 5 11"},
    {"keep-piece", "8 8 6.3;5 8.3 7.2 10.5 11 5.8"},
    {"remove-piece", "8 8 6.3;5.5 5.5 10.5 10.5;10.5 5.5 5.5 10.5"},
    {"region", "3 3 13 3 13 13 3 13 3 3;3 3 1.2;13 3 1.2;13 13 1.2;3 13 1.2"},
    {"ruler", "1.5 11 11 1.5 14.5 5 5 14.5 1.5 11;4.5 8 6 9.5;6.5 6 8.5 8;8.5 4 10 5.5"},
    {"angle", "10 2 2 13.5 14.5 13.5;5.7 8.2 7.7 10.5 8.5 13.5"},
    {"statistics", "8 8 6.3;5.3 10.5 5.3 8;8 10.5 8 5;10.7 10.5 10.7 7"},
    {"step-up", "8 13.5 8 2.5;3.5 7 8 2.5 12.5 7"},
    {"step-down", "8 2.5 8 13.5;3.5 9 8 13.5 12.5 9"},
    {"delete", "2.5 4 13.5 4;6 4 6 2 10 2 10 4;4 4 4.7 14 11.3 14 12 4"},
    {"compare", "1.5 3 14.5 3 14.5 13 1.5 13 1.5 3;8 1 8 15;10 6 12.5 6;10 10 12.5 10"},
    {"pick", "8 8 4;8 1 8 6;8 10 8 15;1 8 6 8;10 8 15 8"},
    {"search", "6.5 6.5 4.5;10 10 14.5 14.5"},
});

class LineIcon final : public QIconEngine {
 public:
  explicit LineIcon(std::string_view strokes) : strokes_(strokes) {}

  QIconEngine* clone() const override { return new LineIcon(strokes_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
             QIcon::State /*state*/) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(rect.topLeft());
    painter->scale(rect.width() / 16.0, rect.height() / 16.0);
    const QColor colour = QGuiApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::ButtonText);
    painter->setPen(QPen(colour, 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter->setBrush(Qt::NoBrush);
    for (const std::string_view stroke : split(strokes_, ";")) {
      const std::vector<double> numbers = parseNumbers(stroke, " ").value();
      QPolygonF line;
      for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
        line << QPointF(numbers[i], numbers[i + 1]);
      numbers.size() == 3 ? painter->drawEllipse(line.front(), numbers[2], numbers[2])
                          : painter->drawPolyline(line);
    }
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
  std::string_view strokes_;
};

}  // namespace

QIcon iconNamed(std::string_view name) {
  const auto drawing = std::ranges::find(kDrawings, name, &Drawing::name);
  return drawing != kDrawings.end() ? QIcon(new LineIcon(drawing->strokes)) : QIcon();
}

QIcon swatchOf(const Colour& colour) {
  QPixmap square(48, 48);
  square.fill(QColor(colour[0], colour[1], colour[2]));
  QIcon icon(square);
  icon.addPixmap(square, QIcon::Selected);  // so that a selection does not tint it
  return icon;
}

}  // namespace vxs::ui
