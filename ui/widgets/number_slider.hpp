#pragma once

#include <QWidget>

#include "volume/model/values.hpp"

class QDoubleSpinBox;
class QSlider;

namespace vxs::ui {

/// A slider over the usual range of a value, beside a spin box that also accepts values outside it.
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
  /// Sets the value without rounding it to the slider's step.
  void setExactValue(double value);
  double value() const;

 Q_SIGNALS:
  void edited();

 private:
  /// Rounds `value` to as many decimals as the slider's step has.
  double rounded(double value) const;
  void moveSliderToValue();

  QSlider* slider_;
  QDoubleSpinBox* box_;
  double start_ = 0;
  double step_ = 1;
};

/// A slider step: the largest power of ten that is at most 1/500 of `range`, or at most `finest` if
/// that is larger.
double roundStep(const ValueRange& range, double finest);

}  // namespace vxs::ui
