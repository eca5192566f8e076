#pragma once

#include "ui/widgets/table.hpp"

namespace vxs::ui {

/// The table of a batch's inputs, each with the status that `voxelsmith-cli batch` reports.
class BatchInputs : public TableModel {
 public:
  BatchInputs();

  QStringList paths() const;
  /// Appends the paths that are not already listed.
  void add(const QStringList& paths);
  void remove(const QModelIndexList& rows);
  /// Shows numbers in place of file names, which often contain patients' names.
  void setHidesNames(bool on);

  /// Marks every input as waiting.
  void begin();
  /// Updates a row from a line of the command's standard error. False if the line names no input.
  bool follow(const QString& line);
  /// Marks waiting inputs as idle and running ones as stopped, once the command has ended.
  void end();
  int endedCount() const;

 protected:
  QVariant cell(int row, int column, int role) const override;

 private:
  enum class State { Idle, Waiting, Running, Stopped, Done, Unchanged, Skipped, Failed };
  struct Row {
    QString path;
    QString printed;  ///< The path as the command prints it.
    State state = State::Idle;
    QString remark = {};  ///< The reason of a failure, or else the notices.
  };

  static QString titleOf(State state);
  /// The row whose path is all of `text`, or comes before a colon in it. Null if there is none.
  Row* subjectOf(const QString& text);

  std::vector<Row> rows_;
  bool hidesNames_ = false;
};

}  // namespace vxs::ui
