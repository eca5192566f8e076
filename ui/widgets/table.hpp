#pragma once

#include <QTableView>
#include <optional>

namespace vxs::ui {

/// A flat table model that adds and removes rows at the end, so views keep their scroll position.
class TableModel : public QAbstractTableModel {
 public:
  explicit TableModel(QStringList headers) : headers_(std::move(headers)) {}

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  /// True during `refreshed`, when a change of selection does not come from the user.
  bool isRefreshing() const { return refreshing_; }

 protected:
  virtual QVariant cell(int row, int column, int role) const = 0;
  /// Subclasses call this with the new row count whenever their cells have changed.
  void refreshed(std::size_t rows);
  void setHeader(int section, const QString& text);

 private:
  QStringList headers_;
  int rows_ = 0;
  int rowsWithCells_ = 0;
  bool refreshing_ = false;
};

/// The data of a numeric cell for `role`. The cell is empty if `number` is absent.
QVariant numberCell(std::optional<double> number, int role);

/// A compact table of whole rows, which copies into a spreadsheet with Ctrl+C or its context menu.
class TableView : public QTableView {
  Q_OBJECT

 public:
  /// The role of a cell's full-precision text and of its header, which `copy` prefers to the
  /// displayed text.
  static constexpr int kExactRole = Qt::UserRole;

  explicit TableView(QAbstractItemModel* model);

  /// Copies the headers and the selected rows, or all rows if fewer than two are selected.
  void copy();
  /// Makes `copy` fail with `reason`. An empty reason allows copying again.
  void refuseCopying(const QString& reason) { refusal_ = reason; }

 Q_SIGNALS:
  void failed(const QString& message);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void dataChanged(const QModelIndex& first, const QModelIndex& last,
                   const QList<int>& roles) override;

 private:
  QString refusal_;
};

/// Escapes `text` for the clipboard: on one line, and quoted if it would run as a formula.
QString spreadsheetCell(QString text);

}  // namespace vxs::ui
