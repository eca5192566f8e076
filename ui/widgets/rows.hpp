#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <functional>

class QLineEdit;

// Helpers for building forms.
namespace vxs::ui {

template <typename Widget>
Widget* named(const QString& name, Widget* widget) {
  widget->setObjectName(name);
  return widget;
}

/// A widget or a nested layout in a box layout, with its stretch factor.
struct BoxItem {
  constexpr BoxItem(QObject* item, int factor = 0) : content(item), stretch(factor) {}

  QObject* content;
  int stretch;
};
using BoxItems = std::initializer_list<BoxItem>;

/// An empty item that takes up the spare room.
inline constexpr BoxItem kStretch(nullptr);
inline constexpr QMargins kNoMargins;
inline constexpr QMargins kStyleMargins(-1, -1, -1, -1);

// A `spacing` of -1 is the style's.
QHBoxLayout* hbox(BoxItems items, QMargins margins = kStyleMargins, int spacing = -1);
QVBoxLayout* vbox(BoxItems items, QMargins margins = kStyleMargins, int spacing = -1);
QWidget* widgetOf(QLayout* layout);
/// Makes a widget that holds `items` side by side, with no margins.
QWidget* rowOf(BoxItems items, int spacing = -1);

/// Makes a button that calls `act`. It is never a dialog's default, so Return does not press it.
QPushButton* makeButton(const QString& name, const QString& text, const std::function<void()>& act);
QPushButton* makeButton(const QString& name, const QString& text, const QString& tip,
                        const std::function<void()>& act);
QComboBox* makeComboBox(const QString& name, const QStringList& entries);
/// Shows a modeless dialog, raises it and gives it the focus.
void bringToFront(QWidget* dialog);
/// The absolute path typed in `field`. A relative path starts from the user's home folder.
QString pathIn(const QLineEdit& field);

}  // namespace vxs::ui
