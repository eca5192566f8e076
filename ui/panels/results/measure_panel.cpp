#include "ui/context/app_context.hpp"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>

#include "ui/panels/results/panels.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// The table model of the drawn measurements, followed by the results of `measure` steps.
constexpr const char* kBetweenFigures = "; ";

class MeasureRows final : public TableModel {
 public:
  /// Columns from this one on are hidden. They hold single numbers, for the details and copying.
  static constexpr int kFirstNumberColumn = 2;

  explicit MeasureRows(AppContext& app)
      : TableModel({tr("Name"), tr("Result"), tr("Length (mm)"), tr("Angle (\u00B0)"),
                    tr("Radius (mm)"), tr("Voxels"), tr("Volume (mm\u00B3)"), tr("Mean"),
                    tr("Deviation"), tr("Minimum"), tr("Maximum"), tr("Fraction")}),
        app_(app) {}

  bool isDrawn(int row) const { return row >= 0 && row < std::ssize(app_.measurements.all()); }
  void refresh() {
    const char* unit = app_.session.snapshot().shown.grid.lengthUnit();
    setHeader(kFirstNumberColumn, tr("Length (%1)").arg(unit));
    setHeader(kFirstNumberColumn + 2, tr("Radius (%1)").arg(unit));
    refreshed(app_.measurements.all().size() + app_.session.snapshot().measures.size());
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return TableModel::flags(index).setFlag(Qt::ItemIsEditable,
                                            index.column() == 0 && isDrawn(index.row()));
  }

  bool setData(const QModelIndex& index, const QVariant& value, int /*role*/) override {
    if (!isDrawn(index.row()) || value.toString().trimmed().isEmpty()) return false;
    app_.measurements.rename(index.row(), value.toString().simplified());
    return true;
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    const Entry entry = isDrawn(row) ? drawn(row) : recorded(row - app_.measurements.all().size());
    if (column >= kFirstNumberColumn)
      return numberCell(entry.statistic(column - kFirstNumberColumn), role);
    if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
    return column == 0 ? entry.name : entry.result;
  }

 private:
  struct Entry {
    QString name;
    QString result;
    std::array<std::optional<double>, 3> sizes = {};  ///< The length, angle and radius.
    std::optional<IntensityStatistics> values = {};
    std::optional<double> fraction = {};

    std::optional<double> statistic(std::size_t number) const {
      if (number < sizes.size()) return sizes.at(number);
      number -= sizes.size();
      if (number == 6) return fraction;
      if (!values || (!values->hasValues && number >= 2)) return std::nullopt;
      return std::array<std::optional<double>, 6>{
          static_cast<double>(values->voxels), values->volumeMm3, values->mean,
          values->standardDeviation,           values->range.low, values->range.high}
          .at(number);
    }
  };

  Entry drawn(std::size_t index) const {
    const Markup& measurement = app_.measurements.all()[index];
    const Grid source = app_.session.snapshot().scan->wholeGrid();
    Entry entry{toQt(measurement.name), app_.measurements.result(index)};
    entry.values = app_.measurements.statistics(index);
    if (measurement.kind == Markup::Kind::Angle) {
      entry.sizes[1] = measurement.degrees(source);
    } else if (measurement.measures()) {
      entry.sizes.at(measurement.isRegion() ? 2 : 0) = measurement.length(source);
    }
    return entry;
  }

  Entry recorded(std::size_t index) const {
    const std::vector<Measure>& measures = app_.session.snapshot().measures;
    if (index >= measures.size()) return {};
    const auto& [name, statistics, fraction, unit, figures] = measures[index];
    if (!figures.empty()) {
      QStringList all;
      for (const auto& [figure, value] : figures)
        all << toQt(titleOfFigure(figure)) + ": " +
                   (value ? shortNumber(*value, 4) : tr("undefined"));
      return {toQt(name), all.join(kBetweenFigures), {}, statistics, fraction};
    }
    QString result = statistics.volumeMm3 ? sizeText(*statistics.volumeMm3, Dimension::Volume)
                                          : tr("%1 voxels").arg(statistics.voxels);
    if (fraction) result += QString(", %1%").arg(shortNumber(100 * *fraction, 4));
    return {toQt(name), result, {}, statistics, fraction};
  }

  AppContext& app_;
};

class MeasurePanel final : public QWidget {
 public:
  explicit MeasurePanel(AppContext& app) : app_(app) {
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed);
    table_->horizontalHeader()->setStretchLastSection(true);
    for (int column = MeasureRows::kFirstNumberColumn; column < rows_->columnCount({}); ++column)
      table_->hideColumn(column);
    profile_->setMinimumHeight(9 * fontMetrics().height());
    QPushButton* copy = makeButton("copy-measurements", tr("Copy all"), [this] { table_->copy(); });
    setLayout(vbox({hbox({copy, remove_, clear_}), {table_, 1}, details_, profile_, copyProfile_},
                   {6, 4, 6, 6}));
    showDetails();

    table_->addAction(tr("Delete"), QKeySequence::Delete, this, [this] { removeChosen(); })
        ->setShortcutContext(Qt::WidgetShortcut);
    connect(table_, &TableView::failed, &app.session, &Session::failed);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
      if (!following_) choose(chosenRow());
    });
    connect(&app.measurements, &Measurements::changed, this, &MeasurePanel::refresh);
    connect(&app.session, &Session::changed, this, &MeasurePanel::refresh);
  }

 private:
  int chosenRow() const {
    const QModelIndexList cells = table_->selectionModel()->selectedIndexes();
    return cells.isEmpty() ? -1 : cells.front().row();
  }

  QString lengthUnit() const { return app_.session.snapshot().shown.grid.lengthUnit(); }

  void removeChosen() { app_.measurements.remove(chosenRow()); }

  void choose(int row) {
    app_.measurements.select(rows_->isDrawn(row) ? row : -1);
    if (rows_->isDrawn(row)) {
      app_.scene.moveCursor(app_.session.snapshot().scan->wholeGrid().position(
          app_.measurements.all()[row].points.front()));
    }
    showDetails();
  }

  void refresh() {
    following_ = true;
    rows_->refresh();
    const Snapshot& document = app_.session.snapshot();
    // Downsampling does not affect lengths and angles, so those alone may still be copied.
    const bool countsVoxels = !document.measures.empty() ||
                              std::ranges::any_of(app_.measurements.all(), &Markup::isRegion);
    table_->refuseCopying(document.isDownsampled() && countsVoxels ? kApproximateStatistics : "");
    const int selected = app_.measurements.selected();
    if (selected >= 0 && selected != chosenRow())
      table_->setCurrentIndex(rows_->index(selected, 0));
    if (selected < 0 && rows_->isDrawn(chosenRow())) table_->clearSelection();
    following_ = false;
    showDetails();
  }

  void showDetails() {
    const int row = chosenRow();
    QStringList lines;
    if (const QString result = rows_->index(row, 1).data().toString();
        !rows_->isDrawn(row) && result.contains(kBetweenFigures))
      lines = result.split(kBetweenFigures);
    for (int column = MeasureRows::kFirstNumberColumn; column < rows_->columnCount({}); ++column) {
      if (const QVariant statistic = rows_->index(row, column).data(); statistic.isValid()) {
        lines << rows_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString() + ": " +
                     statistic.toString();
      }
    }
    details_->setText(
        rows_->rowCount({}) > 0
            ? lines.join('\n')
            : tr("Choose Ruler, Angle or Statistics above, and drag in a slice. A "
                 "ruler also plots the values along it. The Tools menu also has curves, "
                 "arrows and text."));
    QPolygonF curve;
    for (const auto& [distance, value] : app_.measurements.profile())
      curve << QPointF(distance, value);
    profile_->setCurve(curve);
    profile_->setUnits(lengthUnit(), toQt(app_.session.chosenValues().info.unit));
    profile_->setVisible(!curve.isEmpty());
    copyProfile_->setVisible(!curve.isEmpty());
    remove_->setEnabled(rows_->isDrawn(row));
    clear_->setEnabled(!app_.measurements.all().empty());
  }

  void copyProfile() const {
    const auto cell = [](double number) {
      return numberCell(number, TableView::kExactRole).toString();
    };
    QString text = tr("Distance (%1)\tValue\n").arg(lengthUnit());
    for (const auto& [distance, value] : app_.measurements.profile())
      text += cell(distance) + '\t' + cell(value) + '\n';
    QGuiApplication::clipboard()->setText(text);
  }

  AppContext& app_;
  MeasureRows* rows_ = new MeasureRows(app_);
  TableView* table_ = named("measurements", new TableView(rows_));
  QLabel* details_ = named("measure-details", selectableLabel());
  Plot* profile_ = named("profile", new Plot);
  QPushButton* remove_ = makeButton("delete-measurement", tr("Delete"), [this] { removeChosen(); });
  QPushButton* clear_ =
      makeButton("clear-measurements", tr("Delete all"),
                 tr("Delete all that is drawn: rulers, regions, curves and notes"),
                 [this] { app_.measurements.clear(); });
  QPushButton* copyProfile_ =
      makeButton("copy-profile", tr("Copy the profile"), [this] { copyProfile(); });
  bool following_ = false;  ///< True while code, not the user, is moving the selection.
};

}  // namespace

QWidget* makeMeasurePanel(AppContext& app) { return new MeasurePanel(app); }

}  // namespace vxs::ui
