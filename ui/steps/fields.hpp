#pragma once

#include <QWidget>

#include "volume/engine/overview.hpp"
#include "volume/ops/parameter.hpp"

class QAbstractButton;
class QCheckBox;

namespace vxs::ui {

/// The control of one parameter.
class Field : public QWidget {
  Q_OBJECT

 public:
  /// For a step that runs on this grid and on these values.
  static Field* make(const Parameter& parameter, const Grid& grid, const Overview& values);

  /// Its name; as a check box, if the parameter may be left out.
  QWidget* caption() const { return caption_; }
  /// For a point: the button that lets a click in a view set it. Otherwise null.
  virtual QAbstractButton* picker() const { return nullptr; }
  /// Throws a `UsageError` for text that makes no sense.
  Argument argument() const;
  /// Does not emit `edited`.
  void display(const Argument& argument);

 Q_SIGNALS:
  void edited();

 protected:
  Field(const Parameter& parameter, bool switchable);

  const Parameter& parameter() const { return parameter_; }
  void addControl(QWidget* control, int stretch = 0);
  virtual Argument read() const = 0;
  /// A field that can be switched off is never given an absent argument.
  virtual void write(const Argument& argument) = 0;

 private:
  const Parameter& parameter_;
  QWidget* caption_;
  QCheckBox* used_ = nullptr;
};

}  // namespace vxs::ui
