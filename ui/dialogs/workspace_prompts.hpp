#pragma once

#include "ui/context/app_context.hpp"

class QWidget;

// Non-blocking dialogs for saving, opening and recovering workspaces.
namespace vxs::ui {

/// Saves the workspace, asking for a name if it has none or `another` is set. Then calls `then`.
void promptSaveWorkspace(QWidget* parent, AppContext& app, bool another,
                         const std::function<void()>& then = {});
/// Whether there are unsaved changes, counting a step that is being edited or is still running.
bool mightLoseChanges(const AppContext& app);
/// Calls `proceed` once the user has saved or discarded any unsaved changes.
void confirmUnsavedChanges(QWidget* parent, AppContext& app, const std::function<void()>& proceed);
/// Opens a scan or a workspace, after asking about unsaved changes.
void openSafely(QWidget* parent, AppContext& app, const Path& path);
void askForSource(QWidget* parent, const SourceError& error, const WorkspaceManager::Retry& retry);
void offerStoredLabels(QWidget* parent, const QString& message, const std::function<void()>& take);
/// Offers to recover the unsaved workspaces of earlier windows, latest first, and returns whether
/// there are any. Calls `otherwise` if there are none or the user declines.
bool offerJournalRecovery(QWidget* parent, AppContext& app,
                          const std::function<void()>& otherwise = {});

}  // namespace vxs::ui
