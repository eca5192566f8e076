#pragma once

#include "ui/widgets/table.hpp"
#include "volume/pipeline/job_event.hpp"

namespace vxs::ui {

/// The table of a batch's inputs, each with the status that `voxelsmith-cli batch` reports.
class BatchInputs : public TableModel {
 public:
  BatchInputs();

  /// The scans that were added, and the tables that list more. A table's scans get their rows as
  /// the command reaches them.
  std::vector<Path> scans() const { return pathsOf(Kind::Scan); }
  std::vector<Path> tables() const { return pathsOf(Kind::Table); }
  /// Appends the paths that are not already listed.
  void add(const QStringList& paths);
  void remove(const QModelIndexList& rows);
  /// Shows numbers in place of file names, which often contain patients' names.
  void setHidesNames(bool on);

  /// Marks every input as waiting.
  void begin();
  /// Updates the row of the input that an event is about. Returns false if there is none.
  bool follow(const JobEvent& event);
  /// Marks waiting inputs as idle and running ones as stopped, once the command has ended.
  void end();
  int endedCount() const;

 protected:
  QVariant cell(int row, int column, int role) const override;

 private:
  enum class State { Idle, Waiting, Running, Stopped, Done, Unchanged, Skipped, Failed };
  enum class Kind { Scan, Table, FromTable };
  struct Row {
    Kind kind = Kind::Scan;
    QString path;
    QString printed;  ///< The path as the command prints it.
    State state = State::Idle;
    QString remark = {};  ///< The reason of a failure, or else the notices.
  };

  std::vector<Path> pathsOf(Kind kind) const;
  static QString titleOf(State state);

  std::vector<Row> rows_;
  bool hidesNames_ = false;
};

}  // namespace vxs::ui
