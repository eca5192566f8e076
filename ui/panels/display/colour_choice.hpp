#pragma once

#include <QColorDialog>
#include <functional>
#include <glm/vec3.hpp>

namespace vxs::ui {

inline QColor toQt(const glm::dvec3& colour, float opacity = 1) {
  const glm::vec3 parts(colour);
  return QColor::fromRgbF(parts.r, parts.g, parts.b, opacity);
}

/// Opens a colour dialog that calls `tint` with each colour that is tried, and with the `first` one
/// again if it is cancelled.
inline void askForColourLive(QWidget* parent, const glm::dvec3& first,
                             const std::function<void(const glm::dvec3&)>& tint) {
  auto* chooser = new QColorDialog(toQt(first), parent);
  chooser->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(chooser, &QColorDialog::currentColorChanged, parent, [=](const QColor& colour) {
    tint({colour.redF(), colour.greenF(), colour.blueF()});
  });
  QObject::connect(chooser, &QDialog::rejected, parent, [=] { tint(first); });
  chooser->open();
}

}  // namespace vxs::ui
