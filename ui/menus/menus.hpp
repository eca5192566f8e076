#pragma once

#include <QString>
#include <functional>

class QAction;
class QMainWindow;
class QMenu;

// The menu bar. Each action has an object name, by which tool bars and tests find it.
namespace vxs::ui {

class StepSearch;
class ViewGrid;
struct Workbench;

/// The window's docks must exist before these functions add its menus.
void addFileMenu(QMainWindow& window, Workbench& bench);
void addEditMenu(QMainWindow& window, Workbench& bench, StepSearch& search);
void addToolsMenu(QMainWindow& window, Workbench& bench);
void addViewMenu(QMainWindow& window, Workbench& bench, ViewGrid& views,
                 const std::function<void()>& resetPanels);
void addHelpMenu(QMainWindow& window, const Workbench& bench);

/// Adds an action to the menu, with the icon called `name` if there is one.
QAction* addCommand(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                    const std::function<void()>& act);
/// Adds a checkable action, which calls `set` with its new state.
QAction* addSwitch(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                   bool on, const std::function<void(bool)>& set);
/// Brings the dock with this object name to the front.
void showDock(const QMainWindow& window, const QString& name);

}  // namespace vxs::ui
