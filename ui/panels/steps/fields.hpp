#pragma once

#include <QWidget>

#include "volume/analysis/intensity_summary.hpp"
#include "volume/ops/wording.hpp"

class QAbstractButton;
class QCheckBox;

namespace vxs::ui {

/// What a step runs on, which sets the ranges, units and choices of its fields.
struct StepInput {
  Grid grid;
  IntensitySummary values;
  std::vector<std::string> images;
  LabelList labels = {};  ///< The labels to offer, with the names that `styles` gives them.
  LabelStyles styles = {};
};

/// The widget that edits one parameter of a step.
class Field : public QWidget {
  Q_OBJECT

 public:
  /// Makes the field for a parameter, and shows the step's argument in it.
  static Field* make(const Step& step, const Parameter& parameter, const StepInput& input);

  /// The widget with the parameter's title. It is a check box if the parameter is optional.
  QWidget* caption() const { return caption_; }
  /// For a point: the button that lets a click in a view set it. Otherwise null.
  virtual QAbstractButton* picker() const { return nullptr; }
  /// Returns the entered value. Throws a `UsageError` if the text cannot be parsed.
  Argument argument() const;
  /// Shows an argument without emitting `edited`.
  void display(const Argument& argument);

 Q_SIGNALS:
  void edited();

 protected:
  Field(const Parameter& parameter, bool switchable);

  const Parameter& parameter() const { return parameter_; }
  /// Says what an empty field means.
  virtual void setPlaceholder(const QString& /*text*/) {}
  void addControl(QWidget* control, int stretch = 0);
  virtual Argument read() const = 0;
  /// Puts an argument into the control. An optional field is never passed an absent argument.
  virtual void write(const Argument& argument) = 0;

 private:
  const Parameter& parameter_;
  QWidget* caption_;
  QCheckBox* used_ = nullptr;
};

}  // namespace vxs::ui
