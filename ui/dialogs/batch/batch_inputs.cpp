#include "ui/dialogs/batch/batch_inputs.hpp"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>

#include "ui/widgets/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::ui {

BatchInputs::BatchInputs() : TableModel({tr("Input"), tr("State"), tr("Reason or notices")}) {}

QStringList BatchInputs::paths() const {
  QStringList all;
  for (const Row& row : rows_) all << row.path;
  return all;
}

void BatchInputs::add(const QStringList& paths) {
  for (const QString& given : paths) {
    const QString path = QDir::cleanPath(QDir().absoluteFilePath(given));
    if (std::ranges::count(rows_, path, &Row::path) == 0)
      rows_.push_back({path, toQt(displayName(toPath(path)))});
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
  for (Row& row : rows_) row = {row.path, row.printed, State::Waiting};
  refreshed(rows_.size());
}

bool BatchInputs::follow(const QString& line) {
  static const QRegularExpression shape(R"(^(?:\d+/\d+ )?(\w+): (.*)$)");
  static const QMap<QString, State> states{{"started", State::Running},
                                           {"done", State::Done},
                                           {"unchanged", State::Unchanged},
                                           {"skipped", State::Skipped},
                                           {"failed", State::Failed}};
  const QRegularExpressionMatch parts = shape.match(line);
  const QString word = parts.captured(1);
  Row* row = subjectOf(parts.captured(2));
  if (row == nullptr) return false;
  const QString remark = parts.captured(2).mid(row->printed.size() + 2);
  row->state = states.value(word, row->state);
  row->remark = word == "failed" ? remark : (row->remark + ' ' + remark).trimmed();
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

BatchInputs::Row* BatchInputs::subjectOf(const QString& text) {
  const QString closed = text + ": ";
  Row* longest = nullptr;
  for (Row& row : rows_) {
    if (closed.startsWith(row.printed + ": ") &&
        (longest == nullptr || row.printed.size() > longest->printed.size()))
      longest = &row;
  }
  return longest;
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
