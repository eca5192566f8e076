#include "ui/widgets/number_box.hpp"

#include <QLineEdit>

#include "volume/core/text.hpp"

namespace vxs::ui {
namespace {

constexpr int kDigits = 12;
constexpr int kPauseMilliseconds = 500;

std::optional<double> numberIn(QString text, const QString& suffix) {
  if (text.endsWith(suffix)) text.chop(suffix.size());
  return parseNumber(text.replace(',', '.').toStdString());
}

}  // namespace

NumberBox::NumberBox() {
  setDecimals(2 * kDigits);    // small values need more decimals than they have digits
  setKeyboardTracking(false);  // a half-typed number is not worth acting on
  pause_.setSingleShot(true);
  pause_.setInterval(kPauseMilliseconds);
  connect(lineEdit(), &QLineEdit::textEdited, &pause_, qOverload<>(&QTimer::start));
  connect(this, &NumberBox::valueChanged, &pause_, &QTimer::stop);
  connect(&pause_, &QTimer::timeout, this, &NumberBox::takeTypedText);
}

void NumberBox::takeTypedText() {
  pause_.stop();
  if (!lineEdit()->isModified() || !hasAcceptableInput()) return;
  const QString typed = lineEdit()->text();
  const int cursor = lineEdit()->cursorPosition();
  lineEdit()->setModified(false);
  interpretText();
  if (lineEdit()->text() == typed) return;
  lineEdit()->setText(typed);  // keep `1.0` as typed, as it may become `1.05`
  lineEdit()->setCursorPosition(cursor);
}

QValidator::State NumberBox::validate(QString& text, int& /*position*/) const {
  const auto number = numberIn(text, suffix());
  return number && *number >= minimum() && *number <= maximum() ? QValidator::Acceptable
                                                                : QValidator::Intermediate;
}

double NumberBox::valueFromText(const QString& text) const {
  return numberIn(text, suffix()).value_or(value());
}

QString NumberBox::textFromValue(double value) const {
  return QString::number(value, 'g', kDigits);
}

}  // namespace vxs::ui
