#include "ui/widgets/number_slider.hpp"

#include <QSlider>
#include <algorithm>

#include "ui/widgets/number_box.hpp"
#include "ui/widgets/rows.hpp"

namespace vxs::ui {

NumberSlider::NumberSlider(const QString& name)
    : slider_(named(name, new QSlider(Qt::Horizontal))),
      box_(named(name + "-value", new NumberBox)) {
  slider_->setAccessibleName(name);
  box_->setAccessibleName(name);
  box_->setFixedWidth(fontMetrics().horizontalAdvance("-88888 HU") + 28);
  setLayout(hbox({{slider_, 1}, box_}, kNoMargins));

  connect(slider_, &QSlider::valueChanged, this, [this](int stop) {
    const QSignalBlocker quiet(box_);
    box_->setValue(rounded(start_ + stop * step_));
    Q_EMIT edited();
  });
  connect(box_, &QDoubleSpinBox::valueChanged, this, [this] {
    moveSliderToValue();
    Q_EMIT edited();
  });
}

void NumberSlider::setRange(const ValueRange& usual, double step, double least) {
  constexpr double kLargestTyped = 1e15;
  const QSignalBlocker quietSlider(slider_);
  const QSignalBlocker quietBox(box_);
  step_ = step;
  start_ = std::max(std::floor(usual.low / step) * step, least);
  slider_->setRange(0, static_cast<int>(std::ceil((usual.high - start_) / step - 1e-9)));
  slider_->setPageStep(std::max(slider_->maximum() / 10, 1));
  box_->setRange(std::max(least, -kLargestTyped), kLargestTyped);
  box_->setSingleStep(step);
  moveSliderToValue();
}

void NumberSlider::setSuffix(const QString& suffix) {
  box_->setSuffix(suffix.isEmpty() ? suffix : " " + suffix);
}

void NumberSlider::setValue(double value) { setExactValue(rounded(value)); }

void NumberSlider::setExactValue(double value) {
  const QSignalBlocker quiet(box_);
  box_->setValue(value);
  moveSliderToValue();
}

double NumberSlider::value() const { return box_->value(); }

double NumberSlider::rounded(double value) const {
  const double perUnit = std::pow(10.0, std::max(std::ceil(-std::log10(step_) - 1e-9), 0.0));
  return std::round(value * perUnit) / perUnit;
}

void NumberSlider::moveSliderToValue() {
  const QSignalBlocker quiet(slider_);
  slider_->setValue(static_cast<int>(
      std::clamp<double>(std::round((value() - start_) / step_), 0, slider_->maximum())));
}

double roundStep(const ValueRange& range, double finest) {
  constexpr double kMinStops = 500;
  return std::pow(10.0, std::floor(std::log10(std::max(range.width() / kMinStops, finest))));
}

}  // namespace vxs::ui
