#pragma once

#include <QWidget>

#include "volume/core/values.hpp"

class QDoubleSpinBox;
class QSlider;

namespace vxs::ui {

/// A slider over the usual values, beside a box in which any can be typed.
class NumberSlider : public QWidget {
  Q_OBJECT

 public:
  /// `name` is the slider's object name and accessible name.
  explicit NumberSlider(const QString& name);

  /// The slider covers `usual` in moves of about `step`; nothing below `least` can be typed.
  /// Neither this nor `setValue` emits `edited`.
  void setRange(const ValueRange& usual, double step, double least);
  void setSuffix(const QString& suffix);
  void setValue(double value);
  /// Not rounded to the slider's step.
  void setExactValue(double value);
  double value() const;

 Q_SIGNALS:
  void edited();

 private:
  /// With as many decimals as the step has.
  double rounded(double value) const;
  void moveSliderToValue();

  QSlider* slider_;
  QDoubleSpinBox* box_;
  double start_ = 0;
  double step_ = 1;
};

/// A round step that gives a slider over `range` some hundreds of stops, and is no finer than
/// `finest`.
double roundStep(const ValueRange& range, double finest);

}  // namespace vxs::ui
