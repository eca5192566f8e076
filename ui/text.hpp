#pragma once

#include <QFile>
#include <QLabel>
#include <QString>
#include <cmath>
#include <filesystem>
#include <string_view>

namespace vxs::ui {

inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline std::filesystem::path toPath(const QString& name) {
  return QFile::encodeName(name).toStdString();
}

/// With about `digits` significant digits, but with all those before the point.
inline QString shortNumber(double value, int digits) {
  const bool large = std::abs(value) >= std::pow(10.0, digits - 1);
  return large ? QString::number(value, 'f', 0) : QString::number(value, 'g', digits);
}

/// A tooltip that shows `text` as it is.
inline QString plainTip(const QString& text) { return "<p>" + text.toHtmlEscaped() + "</p>"; }

/// A label that never takes its text for markup, as text from a file might look like some.
inline QLabel* plainLabel(const QString& text = {}) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  return label;
}

}  // namespace vxs::ui
