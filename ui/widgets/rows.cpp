#include "ui/widgets/rows.hpp"

#include <QDir>
#include <QLineEdit>

namespace vxs::ui {
namespace {

template <typename Layout>
Layout* boxOf(BoxItems items, QMargins margins, int spacing) {
  auto* box = new Layout;
  box->setContentsMargins(margins);
  box->setSpacing(spacing);
  for (const auto& [content, stretch] : items) {
    if (auto* widget = qobject_cast<QWidget*>(content)) {
      box->addWidget(widget, stretch);
    } else if (auto* nested = qobject_cast<QLayout*>(content)) {
      box->addLayout(nested, stretch);
    } else {
      box->addStretch(stretch);
    }
  }
  return box;
}

}  // namespace

QHBoxLayout* hbox(BoxItems items, QMargins margins, int spacing) {
  return boxOf<QHBoxLayout>(items, margins, spacing);
}

QVBoxLayout* vbox(BoxItems items, QMargins margins, int spacing) {
  return boxOf<QVBoxLayout>(items, margins, spacing);
}

QWidget* widgetOf(QLayout* layout) {
  auto* widget = new QWidget;
  widget->setLayout(layout);
  return widget;
}

QWidget* rowOf(BoxItems items, int spacing) { return widgetOf(hbox(items, kNoMargins, spacing)); }

QPushButton* makeButton(const QString& name, const QString& text,
                        const std::function<void()>& act) {
  return makeButton(name, text, {}, act);
}

QPushButton* makeButton(const QString& name, const QString& text, const QString& tip,
                        const std::function<void()>& act) {
  auto* button = named(name, new QPushButton(text));
  button->setAutoDefault(false);
  button->setToolTip(tip);
  QObject::connect(button, &QPushButton::clicked, button, act);
  return button;
}

QComboBox* makeComboBox(const QString& name, const QStringList& entries) {
  auto* box = named(name, new QComboBox);
  box->addItems(entries);
  return box;
}

void bringToFront(QWidget* dialog) {
  dialog->show();
  dialog->raise();
  dialog->activateWindow();
}

QString pathIn(const QLineEdit& field) {
  const QString text = field.text().trimmed();
  return QDir::home().absoluteFilePath(text.startsWith("~/") ? text.sliced(2) : text);
}

}  // namespace vxs::ui
