#include "ui/widgets/table.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>

#include "ui/widgets/text.hpp"

namespace vxs::ui {

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(headers_.size());
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  return role == Qt::DisplayRole && orientation == Qt::Horizontal ? headers_.value(section)
                                                                  : QVariant();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  return index.isValid() && index.row() < rowsWithCells_ ? cell(index.row(), index.column(), role)
                                                         : QVariant();
}

void TableModel::refreshed(std::size_t rows) {
  refreshing_ = true;
  rowsWithCells_ = static_cast<int>(rows);
  if (rowsWithCells_ > rows_) {
    beginInsertRows({}, rows_, rowsWithCells_ - 1);
    rows_ = rowsWithCells_;
    endInsertRows();
  } else if (rowsWithCells_ < rows_) {
    beginRemoveRows({}, rowsWithCells_, rows_ - 1);
    rows_ = rowsWithCells_;
    endRemoveRows();
  }
  if (rows_ > 0) Q_EMIT dataChanged(index(0, 0), index(rows_ - 1, columnCount({}) - 1));
  refreshing_ = false;
}

void TableModel::setHeader(int section, const QString& text) {
  if (std::exchange(headers_[section], text) != text)
    Q_EMIT headerDataChanged(Qt::Horizontal, section, section);
}

QVariant numberCell(std::optional<double> number, int role) {
  if (!number) return {};
  if (role == Qt::DisplayRole) return shortNumber(*number, 5);
  if (role == TableView::kExactRole) {
    QLocale own;  // the user's spreadsheet expects numbers in this locale
    own.setNumberOptions(QLocale::OmitGroupSeparator);
    return own.toString(*number, 'g', 12).replace(own.negativeSign(), "-");
  }
  if (role == Qt::TextAlignmentRole) return (Qt::AlignRight | Qt::AlignVCenter).toInt();
  return {};
}

QString spreadsheetCell(QString text) {
  text = text.simplified();
  bool isNumber = false;
  QString(text).replace(',', '.').toDouble(&isNumber);
  const bool special = !text.isEmpty() && QStringLiteral("=+-@\"").contains(text.front());
  return special && !isNumber ? "'" + text : text;
}

TableView::TableView(QAbstractItemModel* model) {
  model->setParent(this);
  QTableView::setModel(model);
  setSelectionBehavior(SelectRows);
  setShowGrid(false);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setResizeContentsPrecision(50);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(addAction(tr("Copy")), &QAction::triggered, this, &TableView::copy);
}

void TableView::copy() {
  if (!refusal_.isEmpty()) {
    Q_EMIT failed(refusal_);
    return;
  }
  constexpr int kMaxRows = 50'000;  // copying more would freeze the window
  std::vector<int> rows;
  for (const QItemSelectionRange& range : selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom(); ++row) rows.push_back(row);
  }
  if (rows.size() < 2) {
    rows.resize(model()->rowCount());
    std::iota(rows.begin(), rows.end(), 0);
  }
  if (rows.size() > kMaxRows) {
    Q_EMIT failed(
        tr("At most %L1 rows can be copied. Select fewer, or export the table.").arg(kMaxRows));
    return;
  }
  std::ranges::sort(rows);
  QString text;
  const auto addRow = [&](const auto& cellOf) {
    QStringList cells;
    for (int column = 0; column < model()->columnCount(); ++column)
      cells << spreadsheetCell(cellOf(column).toString());
    text += cells.join('\t') + '\n';
  };
  addRow([&](int column) {
    const QVariant exact = model()->headerData(column, Qt::Horizontal, kExactRole);
    return exact.isValid() ? exact : model()->headerData(column, Qt::Horizontal);
  });
  for (const int row : rows) {
    addRow([&](int column) {
      const QModelIndex cell = model()->index(row, column);
      const QVariant exact = cell.data(kExactRole);
      return exact.isValid() ? exact : cell.data();
    });
  }
  QGuiApplication::clipboard()->setText(text);
}

// Statistics that arrive while a cell is being edited must not overwrite the typed text.
void TableView::dataChanged(const QModelIndex& first, const QModelIndex& last,
                            const QList<int>& roles) {
  state() == EditingState ? viewport()->update() : QTableView::dataChanged(first, last, roles);
}

void TableView::keyPressEvent(QKeyEvent* event) {
  event->matches(QKeySequence::Copy) ? copy() : QTableView::keyPressEvent(event);
}

}  // namespace vxs::ui
