// The Edit, Tools and View menus, and what all menus share.

#include "ui/shell/menus.hpp"

#include "ui/context/app_context.hpp"
#include "ui/views/view_grid.hpp"

#include <QActionGroup>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenuBar>
#include <QStatusBar>

#include "ui/panels/steps/step_search.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

void addShortcutToTip(QAction* action) {
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  const QString text = action->text().remove('&').remove(QChar(u'\u2026'));
  action->setToolTip(keys.isEmpty() ? text : QString("%1 (%2)").arg(text, keys));
}

void addUndoAndRedo(QMenu* menu, AppContext& app) {
  QAction* undo = addCommand(menu, "undo", {}, "Ctrl+Z", [&app] {
    const bool modified = app.draft.isModified();
    if (app.tools.abort()) return;
    if (app.draft.canUndoInput()) return app.draft.undoInput();
    app.draft.discard();
    if (!modified) app.session.undo();
  });
  QAction* redo = addCommand(menu, "redo", {}, "Ctrl+Shift+Z", [&app] {
    app.tools.abort();
    app.draft.discard();
    app.session.redo();
  });
  redo->setShortcuts({redo->shortcut(), QKeySequence("Ctrl+Y")});
  const auto name = [undo, redo, &app] {
    const Snapshot& document = app.session.snapshot();
    const bool modified = app.draft.isModified() && !app.draft.canUndoInput();
    const auto describe = [](const QString& verb, const std::string& change) {
      return change.empty() ? verb : verb + ": " + toQt(change).replace("&", "&&");
    };
    undo->setText(modified ? tr("&Undo the preview") : describe(tr("&Undo"), document.undoName));
    redo->setText(describe(tr("&Redo"), document.redoName));
    undo->setEnabled(modified || document.canUndo || app.session.isChanging());
    redo->setEnabled(!app.draft.isModified() && document.canRedo);
    for (QAction* action : {undo, redo}) addShortcutToTip(action);
  };
  name();
  for (const auto signal : {&Session::changed, &Session::finished})
    QObject::connect(&app.session, signal, menu, name);
  QObject::connect(&app.session, &Session::started, menu, name);
  QObject::connect(&app.draft, &StepDraft::changed, menu, name);
}

struct ToolCommand {
  ToolKind tool;
  const char* name;
  const char* text;
  const char* key;
  bool isCommon = false;  ///< Whether its text stays on the toolbar of a narrow window.
};

constexpr auto kTools = std::to_array<ToolCommand>({
    {ToolKind::Navigate, "navigate", "Navigate", "N"},
    {ToolKind::WindowLevel, "window-level", "Window/level", "W"},
    {ToolKind::Brush, "brush", "Brush", "B", true},
    {ToolKind::Eraser, "eraser", "Eraser", "E", true},
    {ToolKind::Scissors, "scissors", "Scissors", "C", true},
    {ToolKind::Grow, "grow", "Grow", "G"},
    {ToolKind::Lesion, "lesion", "Lesion", "L"},
    {ToolKind::KeepComponent, "keep-island", "Keep island", "K"},
    {ToolKind::RemoveComponent, "remove-island", "Remove island", "X"},
    {ToolKind::Ruler, "ruler", "Ruler", "M", true},
    {ToolKind::Angle, "angle", "Angle", "A"},
    {ToolKind::Statistics, "statistics", "Statistics", "S"},
    {ToolKind::Curve, "curve", "Curve", "U"},
    {ToolKind::Arrow, "arrow", "Arrow", "O"},
    {ToolKind::Text, "text", "Text", "T"},
});

/// Whether the Region tool is active. It has no `ToolKind`: it is Navigate editing a `region` step.
bool isPlacingRegion(const AppContext& app) {
  return app.tools.options().tool == ToolKind::Navigate && app.draft.isOpen() &&
         app.draft.step().operation().editor == Editor::RegionHandles;
}

void checkWhile(QAction* action, const AppContext& app, const std::function<bool()>& isChosen) {
  const auto check = [action, isChosen] { action->setChecked(isChosen()); };
  QObject::connect(&app.tools, &ToolManager::optionsChanged, action, check);
  QObject::connect(&app.draft, &StepDraft::changed, action, check);
}

/// Adds a command for each operation that has a `shortcut`.
void addStepShortcuts(QMenu* menu, QMainWindow& window, AppContext& app) {
  menu->addSeparator();
  for (const Operation& operation : operations()) {
    if (operation.shortcut.empty()) continue;
    QAction* action =
        addCommand(menu, toQt("step-" + operation.name), toQt(operation.title), "", [&] {
          showDock(window, "steps-dock");
          app.tools.startStep(operation);
        });
    action->setIconText(toQt(operation.shortcut));
    action->setToolTip(plainTip(toQt(operation.help).remove('`')));
    action->setEnabled(false);
    QObject::connect(&app.session, &Session::opened, action,
                     [action] { action->setEnabled(true); });
  }
  menu->addSeparator();
}

void addLayouts(QMenu* menu, ViewGrid& views, const Scene& scene, QSettings& stored) {
  // The titles are in the order of `ViewGrid::Layout`.
  const QStringList titles{tr("Four views"),   tr("3D over the slices"), tr("Three slices"),
                           tr("3D only"),      tr("Axial only"),         tr("Coronal only"),
                           tr("Sagittal only")};
  auto* group = new QActionGroup(menu);
  for (int i = 0; i < titles.size(); ++i) {
    const QString number = QString::number(i + 1);
    group->addAction(addToggle(menu, "layout-" + number, titles[i], "Ctrl+" + number, i == 0,
                               [i, &views, &stored](bool /*on*/) {
                                 views.chooseLayout(static_cast<ViewGrid::Layout>(i));
                                 stored.setValue("layout", i);
                               }));
  }
  QObject::connect(&scene, &Scene::viewsReset, group, [group, &scene] {
    for (int plane = 0; plane < 3; ++plane) {
      group->actions()
          .at(static_cast<int>(ViewGrid::Layout::Axial) + plane)
          ->setText(
              tr("%1 only").arg(planeTitle(static_cast<gl::Plane>(plane), scene.state().grid)));
    }
  });
  if (QAction* last = group->actions().value(stored.value("layout", -1).toInt())) last->trigger();
}

}  // namespace

QAction* addCommand(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                    const std::function<void()>& act) {
  QAction* action = named(name, menu->addAction(iconNamed(name.toStdString()), text));
  action->setShortcut(QKeySequence(keys));
  addShortcutToTip(action);
  if (act) QObject::connect(action, &QAction::triggered, menu, act);
  return action;
}

QAction* addToggle(QMenu* menu, const QString& name, const QString& text, const QString& keys,
                   bool on, const std::function<void(bool)>& set) {
  QAction* action = addCommand(menu, name, text, keys, {});
  action->setCheckable(true);
  action->setChecked(on);
  QObject::connect(action, &QAction::triggered, menu, set);
  return action;
}

void showDock(const QMainWindow& window, const QString& name) {
  auto* dock = window.findChild<QDockWidget*>(name);
  dock->show();
  dock->raise();
}

void addEditMenu(QMainWindow& window, AppContext& app, StepSearch& search) {
  QMenu* menu = window.menuBar()->addMenu(tr("&Edit"));
  addUndoAndRedo(menu, app);
  menu->addSeparator();
  QAction* copy =
      addCommand(menu, "copy-picture", tr("&Copy the picture"), "Ctrl+Shift+C", [&window, &app] {
        window.statusBar()->showMessage(tr("Rendering the picture\u2026"));
        app.pictures.copy(app.scene.figure(), std::make_shared<Progress>(), &window,
                          [&window, &app](const QString& failure) {
                            window.statusBar()->clearMessage();
                            if (!failure.isEmpty())
                              Q_EMIT app.session.failed(failure);
                            else
                              Q_EMIT app.exports.exported(tr("Copied the picture"), {});
                          });
      });
  copy->setEnabled(false);
  QObject::connect(&app.session, &Session::opened, copy, [copy] { copy->setEnabled(true); });
  addCommand(menu, "find-step", tr("&Add a step\u2026"), "Ctrl+F", [&window, &search] {
    showDock(window, "steps-dock");
    if (search.isEnabled()) search.start();
  });
  addCommand(menu, "stop", tr("&Stop the gesture, the work or the tool"), "Esc", [&app, &search] {
    if (search.stop() || app.tools.abort()) return;
    app.session.isBusy() ? app.session.cancel() : app.tools.choose(ToolKind::Navigate);
  });
}

void addToolsMenu(QMainWindow& window, AppContext& app) {
  QMenu* menu = named("tools-menu", window.menuBar()->addMenu(tr("&Tools")));
  ToolManager& tools = app.tools;
  auto* group = new QActionGroup(menu);
  for (const ToolCommand& command : kTools) {
    const ToolKind tool = command.tool;
    if (tool == ToolKind::Brush) addStepShortcuts(menu, window, app);
    if (tool == ToolKind::Ruler) {
      QAction* region = group->addAction(
          addToggle(menu, "region", tr("Region"), "R", false, [&window, &tools](bool /*on*/) {
            showDock(window, "steps-dock");
            tools.addStep(operationWith(Editor::RegionHandles));
          }));
      region->setPriority(QAction::LowPriority);
      checkWhile(region, app, [&app] { return isPlacingRegion(app); });
      menu->addSeparator();
    }
    QAction* action = group->addAction(addToggle(
        menu, command.name, tr(command.text), command.key, tool == ToolKind::Navigate,
        [tool, &window, &app, &tools](bool /*on*/) {
          if (tool == ToolKind::Navigate && isPlacingRegion(app)) app.draft.finishEditing();
          tools.choose(tool);
          if (tool <= ToolKind::WindowLevel) return;
          if (tool == ToolKind::Curve) showDock(window, "reformation-dock");
          window.findChild<QDockWidget*>(tool >= ToolKind::Ruler ? "measure-dock" : "labels-dock")
              ->raise();
        }));
    if (!command.isCommon) action->setPriority(QAction::LowPriority);
    checkWhile(action, app,
               [tool, &app] { return app.tools.options().tool == tool && !isPlacingRegion(app); });
  }
  group->setEnabled(false);
  QObject::connect(&app.session, &Session::opened, group, [group] { group->setEnabled(true); });
  menu->addSeparator();
  addCommand(menu, "smaller-brush", tr("Smaller brush"), "[", [&tools] { tools.scaleBrush(0.8); });
  addCommand(menu, "larger-brush", tr("Larger brush"), "]", [&tools] { tools.scaleBrush(1.25); });
  QMenu* labels = named("choose-label", menu->addMenu(tr("Work on a label")));
  for (Level number = 1; number <= 9; ++number) {
    addCommand(
        labels, QString("choose-label-%1").arg(number), tr("Label %1").arg(number),
        QString::number(number), [&app, number] {
          if (const auto label = labelNumbered(number, app.session.snapshot().shown.labelStyles))
            app.tools.chooseLabel(*label);
        });
  }
}

void addViewMenu(QMainWindow& window, AppContext& app, ViewGrid& views,
                 const std::function<void()>& resetPanels) {
  QMenu* menu = named("view-menu", window.menuBar()->addMenu(tr("&View")));
  addLayouts(menu, views, app.scene, app.preferences.stored());
  addCommand(menu, "reset-views", tr("&Reset the views"), "Ctrl+0",
             [&app] { app.scene.resetViews(); });
  menu->addSeparator();
  addToggle(menu, "compare", tr("&Compare before and after the step"), "Ctrl+K", false,
            [&app](bool on) { app.comparison.setComparing(on); })
      ->setIconText(tr("Compare"));

  addToggle(menu, "hide-patient", tr("&Hide patient details"), "Ctrl+H",
            app.preferences.hidesPatient(),
            [&app](bool on) { app.preferences.setHidesPatient(on); });
  menu->addSeparator();
  for (QDockWidget* dock : window.findChildren<QDockWidget*>()) {
    menu->addAction(dock->toggleViewAction());
    QObject::connect(dock->toggleViewAction(), &QAction::triggered, dock, &QWidget::raise);
    addShortcutToTip(dock->toggleViewAction());
  }
  addCommand(menu, "reset-panels", tr("Reset the &panels"), "", resetPanels);
}

}  // namespace vxs::ui
