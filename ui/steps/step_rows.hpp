#pragma once

#include "ui/model/step_draft.hpp"

#include <set>

#include "ui/widgets/table.hpp"

namespace vxs::ui {

/// The list of steps as rows: what each does, and the time that it took. A run of strokes is one
/// row, which can be unfolded, and so are the two steps of a click. Ticking and dropping rows
/// change the document.
class StepRows : public TableModel {
  Q_OBJECT

 public:
  /// Steps of the list. The row of a new step lies just past its end.
  struct Span {
    std::size_t first = 0;
    std::size_t count = 1;
    bool inRun = false;

    std::size_t end() const { return first + count; }
    friend bool operator==(const Span&, const Span&) = default;
  };

  StepRows(Session& session, StepDraft& draft);

  const std::vector<Span>& spans() const { return spans_; }
  bool isKept(int row) const;
  /// The row that shows a step by itself, or else the run that holds it; -1 if there is none.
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
  /// Steps are on their way to this position.
  void relocating(std::size_t position);

 protected:
  QVariant cell(int row, int column, int role) const override;

 private:
  void refresh();
  QString textOf(const Span& span) const;
  QString timeOf(const Span& span) const;
  /// For undo: `Gaussian`, or `12 strokes`.
  QString titleOf(const Span& span) const;

  Session& session_;
  StepDraft& draft_;
  Steps steps_;  ///< The kept ones, with the draft in its place.
  std::vector<Span> spans_;
  std::set<std::size_t> unfolded_;  ///< Runs, by their first steps.
};

}  // namespace vxs::ui
