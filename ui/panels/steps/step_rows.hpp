#pragma once

#include "ui/viewmodel/step_draft.hpp"

#include <set>

#include "ui/widgets/table.hpp"

namespace vxs::ui {

/// The table model of the step list, with each step as a sentence and its run time. Consecutive
/// brush strokes fold into one row, as do the `grow` and `merge` steps of one click. Ticking a row
/// or dropping it elsewhere changes the document.
class StepRows : public TableModel {
  Q_OBJECT

 public:
  /// The range of steps that one row shows. A new step's range starts at the end of the list.
  struct Span {
    std::size_t first = 0;
    std::size_t count = 1;
    std::size_t number = 1;  ///< The number of its first step among those that are listed.
    bool inRun = false;

    std::size_t end() const { return first + count; }
    friend bool operator==(const Span&, const Span&) = default;
  };

  StepRows(Session& session, StepDraft& draft);

  const std::vector<Span>& spans() const { return spans_; }
  bool isKept(int row) const;
  /// The row of the step at `position`, or of the folded group that holds it; -1 if there is none.
  int rowOf(std::size_t position) const;
  void toggleFold(int row);
  void erase(int row);
  /// Puts a row's steps before the step at `position`.
  void relocate(int row, std::size_t position);

  bool setData(const QModelIndex& index, const QVariant& value, int role) override;
  Qt::ItemFlags flags(const QModelIndex& index) const override;
  Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }
  QStringList mimeTypes() const override;
  QMimeData* mimeData(const QModelIndexList& indexes) const override;
  bool dropMimeData(const QMimeData* dropped, Qt::DropAction action, int row, int column,
                    const QModelIndex& parent) override;

 Q_SIGNALS:
  /// A move has been queued that will put steps at `position`.
  void relocating(std::size_t position);

 protected:
  QVariant cell(int row, int column, int role) const override;

 private:
  void refresh();
  QString textOf(const Span& span) const;
  QString timeOf(const Span& span) const;
  /// A row's name in the Undo command, such as `Gaussian` or `12 strokes`.
  QString titleOf(const Span& span) const;

  Session& session_;
  StepDraft& draft_;
  Steps steps_;  ///< The kept steps, with the edited step at its position.
  std::vector<Span> spans_;
  std::set<std::size_t> unfolded_;  ///< The first step index of each unfolded group.
};

}  // namespace vxs::ui
