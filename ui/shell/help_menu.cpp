#include "ui/context/app_context.hpp"

#include <QDialog>
#include <QHeaderView>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>

#include "ui/dialogs/prompts.hpp"
#include "ui/shell/menus.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

constexpr auto kMouse = std::to_array<std::pair<const char*, const char*>>({
    {"Use the tool; or turn the volume, or move the slices", "Left drag"},
    {"Turn the volume with any tool, or turn the other two slices", "Ctrl and left drag"},
    {"Pan", "Middle drag, or Shift and left drag"},
    {"Zoom", "Right drag, or Ctrl and wheel"},
    {"Set the window and level", "Ctrl and right drag"},
    {"Step through slices, or zoom in 3D", "Wheel"},
    {"Step by ten slices, or fly in 3D", "Shift and wheel"},
    {"Move the slices to a point", "Click in 3D"},
    {"Enlarge a view, and go back", "Double click"},
});

QTreeWidgetItem* addHeading(QTreeWidget* list, QString title) {
  auto* heading = new QTreeWidgetItem(list, {title.remove('&')});
  QFont bold = list->font();
  bold.setBold(true);
  heading->setFont(0, bold);
  return heading;
}

void addKeys(QTreeWidgetItem* heading, const QList<QAction*>& actions) {
  for (const QAction* action : actions) {
    if (action->shortcut().isEmpty()) continue;
    const QString text = action->text().remove('&').remove(QChar(u'\u2026')).section(':', 0, 0);
    heading->addChild(new QTreeWidgetItem(
        {text, QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText)}));
  }
}

/// Lists the shortcuts. They are read from the actions, so that the list cannot go out of date.
void showShortcuts(QMainWindow& window) {
  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Mouse and keys"));
  auto* list = named("shortcuts", new QTreeWidget);
  list->setColumnCount(2);
  list->header()->hide();
  QTreeWidgetItem* mouse = addHeading(list, tr("Mouse"));
  for (const auto& [what, how] : kMouse) mouse->addChild(new QTreeWidgetItem({tr(what), tr(how)}));
  for (const QAction* menu : window.menuBar()->actions())
    addKeys(addHeading(list, menu->text()), menu->menu()->actions());
  const auto* labels = window.findChild<QMenu*>("choose-label");
  addKeys(addHeading(list, labels->title()), labels->actions());
  addKeys(addHeading(list, tr("In the list of steps")),
          window.findChild<QWidget*>("steps")->actions());
  list->expandAll();
  list->resizeColumnToContents(0);
  dialog->setLayout(vbox({list}));
  dialog->resize(QSize(48, 40) * dialog->fontMetrics().height());
  dialog->show();
}

}  // namespace

void addHelpMenu(QMainWindow& window, const AppContext& app) {
  QMenu* menu = window.menuBar()->addMenu(tr("&Help"));
  addCommand(menu, "manual", tr("M&anual"), "Shift+F1", [&window] { showManual(&window); });
  addCommand(menu, "controls", tr("&Mouse and keys"), "F1", [&window] { showShortcuts(window); });
  addCommand(menu, "about", tr("A&bout"), "", [&window, &session = app.session] {
    QMessageBox::about(
        &window, tr("About Voxelsmith"),
        tr("Voxelsmith %1\nFor research, not for diagnosis.\n\n%2\n%3")
            .arg(VOXELSMITH_VERSION, session.engineSummary(), session.engineReason()));
  });
}

}  // namespace vxs::ui
