#pragma once

#include <QPushButton>
#include <functional>

class QLineEdit;

// Helpers for building forms.
namespace vxs::ui {

template <typename Widget>
Widget* named(const char* name, Widget* widget) {
  widget->setObjectName(name);
  return widget;
}

QWidget* rowOf(std::initializer_list<QWidget*> widgets);
/// Makes a button that calls `act`. It is never a dialog's default, so Return does not press it.
QPushButton* makeButton(const char* name, const QString& text, const std::function<void()>& act);
/// The absolute path typed in `field`. A relative path starts from the user's home folder.
QString pathIn(const QLineEdit& field);

}  // namespace vxs::ui
