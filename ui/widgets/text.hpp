#pragma once

#include <QFile>
#include <QLabel>
#include <QString>
#include <cmath>
#include <filesystem>
#include <string_view>

namespace vxs::ui {

/// Translates text outside a `QObject`, whose own `tr` is found first.
inline QString tr(const char* text) { return QObject::tr(text); }

inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline std::filesystem::path toPath(const QString& name) {
  return QFile::encodeName(name).toStdString();
}

/// Formats a number with about `digits` significant digits, but never drops integer digits.
inline QString shortNumber(double value, int digits) {
  const bool large = std::abs(value) >= std::pow(10.0, digits - 1);
  return large ? QString::number(value, 'f', 0) : QString::number(value, 'g', digits);
}

/// Escapes `text` for a tooltip, so that Qt does not interpret it as HTML.
inline QString plainTip(const QString& text) { return "<p>" + text.toHtmlEscaped() + "</p>"; }

/// Makes a label that never interprets its text as HTML, since the text may come from a file.
inline QLabel* plainLabel(const QString& text = {}) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  return label;
}

inline QLabel* wrappedLabel(const QString& text = {}) {
  QLabel* label = plainLabel(text);
  label->setWordWrap(true);
  return label;
}

/// Makes a wrapped label whose text the user can select and copy.
inline QLabel* selectableLabel() {
  QLabel* label = wrappedLabel();
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

}  // namespace vxs::ui
