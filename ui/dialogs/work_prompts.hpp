#pragma once

#include "ui/workbench.hpp"

class QWidget;

// Questions on saving, opening and recovering work. Each returns at once.
namespace vxs::ui {

/// Asks for a name if the work has none, or if it is to get `another`. `then` follows a success.
void saveWork(QWidget* parent, Workbench& bench, bool another,
              const std::function<void()>& then = {});
/// Whether there is unsaved work, or a step on its way to becoming some.
bool mightLoseWork(const Workbench& bench);
/// Calls `proceed` once unsaved work has been saved or given up; at once if there is none.
void whenWorkIsSafe(QWidget* parent, Workbench& bench, const std::function<void()>& proceed);
/// Opens an input or a workspace in place of what is open.
void openSafely(QWidget* parent, Workbench& bench, const Path& path);
void askForSource(QWidget* parent, const SourceError& error, const WorkKeeper::Retry& retry);
void offerStoredLabels(QWidget* parent, const QString& message, const std::function<void()>& take);
/// Offers the work that ended windows have left, the latest first. Returns whether there is any.
/// Calls `otherwise` if there is none, or once the user has turned it down.
bool offerAbandonedWork(QWidget* parent, Workbench& bench,
                        const std::function<void()>& otherwise = {});

}  // namespace vxs::ui
