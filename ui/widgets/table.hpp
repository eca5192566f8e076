#pragma once

#include <QTableView>
#include <optional>

namespace vxs::ui {

/// A flat table whose rows come and go at the end, so that its views keep their place.
class TableModel : public QAbstractTableModel {
 public:
  explicit TableModel(QStringList headers) : headers_(std::move(headers)) {}

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
  int columnCount(const QModelIndex& parent) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  /// While this holds, a change of selection is not the user's.
  bool isRefreshing() const { return refreshing_; }

 protected:
  virtual QVariant cell(int row, int column, int role) const = 0;
  /// To be called whenever the cells have changed.
  void refreshed(std::size_t rows);
  void setHeader(int section, const QString& text);

 private:
  QStringList headers_;
  int rows_ = 0;
  int rowsWithCells_ = 0;
  bool refreshing_ = false;
};

/// What a cell that holds a number answers for a role. Without one, it is empty.
QVariant numberCell(std::optional<double> number, int role);

/// A compact table of whole rows, which copies into a spreadsheet with Ctrl+C or its context menu.
class TableView : public QTableView {
  Q_OBJECT

 public:
  /// A cell's text for a spreadsheet, if that is to be more exact than what it shows.
  static constexpr int kExactRole = Qt::UserRole;

  explicit TableView(QAbstractItemModel* model);

  /// The headers and the selected rows, or all rows unless several are selected.
  void copy();
  /// Makes `copy` fail with this reason, unless it is empty.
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

/// Text as a cell of what is copied: on one line, and never something that would run as a formula.
QString spreadsheetCell(QString text);

}  // namespace vxs::ui
