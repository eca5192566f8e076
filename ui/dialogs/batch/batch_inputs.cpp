#include "ui/dialogs/batch/batch_inputs.hpp"

#include <QDir>
#include <algorithm>

#include "ui/widgets/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::ui {

BatchInputs::BatchInputs() : TableModel({tr("Input"), tr("State"), tr("Reason or notices")}) {}

std::vector<Path> BatchInputs::pathsOf(Kind kind) const {
  std::vector<Path> all;
  for (const Row& row : rows_) {
    if (row.kind == kind) all.push_back(toPath(row.path));
  }
  return all;
}

void BatchInputs::add(const QStringList& paths) {
  for (const QString& given : paths) {
    const QString path = QDir::cleanPath(QDir().absoluteFilePath(given));
    const bool isTable = hasSuffix(toPath(path), ".csv") || hasSuffix(toPath(path), ".tsv");
    if (std::ranges::count(rows_, path, &Row::path) == 0)
      rows_.push_back({isTable ? Kind::Table : Kind::Scan, path, toQt(displayName(toPath(path)))});
  }
  refreshed(rows_.size());
}

void BatchInputs::remove(const QModelIndexList& rows) {
  for (const QModelIndex& index : rows) rows_.at(index.row()).path.clear();
  std::erase_if(rows_, [](const Row& row) { return row.path.isEmpty(); });
  refreshed(rows_.size());
}

void BatchInputs::setHidesNames(bool on) {
  hidesNames_ = on;
  refreshed(rows_.size());
}

void BatchInputs::begin() {
  std::erase_if(rows_, [](const Row& row) { return row.kind == Kind::FromTable; });
  for (Row& row : rows_)
    row = {row.kind, row.path, row.printed, row.kind == Kind::Scan ? State::Waiting : State::Idle};
  refreshed(rows_.size());
}

bool BatchInputs::follow(const JobEvent& event) {
  using enum JobEvent::Kind;
  static const QMap<JobEvent::Kind, State> states{{Started, State::Running},
                                                  {Done, State::Done},
                                                  {Unchanged, State::Unchanged},
                                                  {Skipped, State::Skipped},
                                                  {Failed, State::Failed}};
  auto row = std::ranges::find(rows_, event.path, [](const Row& one) { return toPath(one.path); });
  if (row == rows_.end() && states.contains(event.kind))
    row = rows_.insert(row, {Kind::FromTable, QFile::decodeName(event.path.c_str()),
                             toQt(displayName(event.path))});
  if (row == rows_.end()) return false;
  row->state = states.value(event.kind, row->state);
  row->remark = ((event.kind == Failed ? "" : row->remark) + ' ' + toQt(event.text)).trimmed();
  refreshed(rows_.size());
  return true;
}

void BatchInputs::end() {
  for (Row& row : rows_) {
    if (row.state == State::Waiting) row.state = State::Idle;
    if (row.state == State::Running) row.state = State::Stopped;
  }
  refreshed(rows_.size());
}

int BatchInputs::endedCount() const {
  return static_cast<int>(
      std::ranges::count_if(rows_, [](const Row& row) { return row.state >= State::Done; }));
}

QString BatchInputs::titleOf(State state) {
  const QStringList titles{{},         tr("Waiting"),   tr("Running"), tr("Stopped"),
                           tr("Done"), tr("Unchanged"), tr("Skipped"), tr("Failed")};
  return titles.at(static_cast<int>(state));
}

QVariant BatchInputs::cell(int row, int column, int role) const {
  const Row& input = rows_.at(row);
  if (role == Qt::ForegroundRole && column > 0 && input.state == State::Failed)
    return QColor(0xFF, 0x8A, 0x80);
  if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
  QString text = QStringList{input.printed, titleOf(input.state), input.remark}.at(column);
  if (hidesNames_) text.replace(input.printed, tr("Input %1").arg(row + 1));
  return role == Qt::ToolTipRole && !text.isEmpty() ? plainTip(text) : text;
}

}  // namespace vxs::ui
