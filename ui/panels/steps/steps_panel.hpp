#pragma once

#include "ui/viewmodel/step_draft.hpp"

#include <QWidget>

class QHBoxLayout;
class QTreeView;

namespace vxs::ui {

class StepRows;
class StepSearch;

/// The search for a new step, the list of steps, and the editor of the one that is chosen.
class StepsPanel : public QWidget {
  Q_OBJECT

 public:
  StepsPanel(Session& session, StepDraft& draft);

  StepSearch& search() const { return *search_; }
  /// Adds a button above the list.
  void offer(QAction* action);
  /// Puts `widget` in the place of the list while that has no rows.
  void showWhileEmpty(QWidget* widget);

 private:
  void addListActions();
  /// Opens a row's step for editing. For a group, `activated` (a click or Enter) toggles its
  /// folding.
  void choose(int row, bool activated);
  /// Moves the chosen row past its neighbour above (-1) or below (1).
  void shift(int direction);
  void select(int row);
  int chosenRow() const;

  StepDraft& draft_;
  StepSearch* search_;
  StepRows* rows_;
  QTreeView* list_;
  QHBoxLayout* buttons_;
  std::optional<std::size_t> arriving_;  ///< The position to select when a queued move ends.
};

}  // namespace vxs::ui
