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
struct AppContext;

/// The window's docks must exist before these functions add its menus.
void addFileMenu(QMainWindow& window, AppContext& app);
void addEditMenu(QMainWindow& window, AppContext& app, StepSearch& search);
void addToolsMenu(QMainWindow& window, AppContext& app);
void addViewMenu(QMainWindow& window, AppContext& app, ViewGrid& views,
                 const std::function<void()>& resetPanels);
void addHelpMenu(QMainWindow& window, const AppContext& app);

/// Adds an action to the menu, with the icon called `name` if there is one.
QAction* addCommand(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                    const std::function<void()>& act);
/// Adds a checkable action, which calls `set` with its new state.
QAction* addToggle(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                   bool on, const std::function<void(bool)>& set);
/// Brings the dock with this object name to the front.
void showDock(const QMainWindow& window, const QString& name);

}  // namespace vxs::ui
