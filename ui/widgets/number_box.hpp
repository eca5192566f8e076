#pragma once

#include <QDoubleSpinBox>
#include <QTimer>

namespace vxs::ui {

/// A spin box that never misreads a typed number. Qt's drops characters that it does not accept, so
/// that `1,5` becomes 15. Here a point and a comma are both decimal marks, no decimals are cut, and
/// text that is not a number is rejected whole. A typed number is committed when typing pauses.
class NumberBox : public QDoubleSpinBox {
  Q_OBJECT

 public:
  NumberBox();

  /// Commits the typed number now, and leaves the text unchanged so that typing can continue.
  void takeTypedText();

  QValidator::State validate(QString& text, int& position) const override;
  void fixup(QString& /*text*/) const override {}  // Qt's version would drop group separators
  double valueFromText(const QString& text) const override;
  QString textFromValue(double value) const override;

 private:
  QTimer pause_;  ///< Runs while typed text has not been committed yet.
};

}  // namespace vxs::ui
