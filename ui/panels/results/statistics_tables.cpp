// The live tables of statistics for labels and for their connected components.

#include "ui/context/app_context.hpp"

#include <QDockWidget>
#include <QHeaderView>
#include <numbers>

#include <QCheckBox>
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/image_choice.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/io/dicom/suv.hpp"

namespace vxs::ui {
namespace {

/// The equivalent spherical diameter, in millimetres, or in voxels if the spacing is unknown.
double diameterOf(const LabelStatistics& statistics) {
  return statistics.equivalentDiameterMm.value_or(
      std::cbrt(6 / std::numbers::pi * static_cast<double>(statistics.values.voxels)));
}

QString explainDiameter() {
  return tr(
      "The diameter of a ball of the same volume. Anything but a ball is longer "
      "than this in some direction.");
}

class StatisticsRows final : public TableModel {
 public:
  enum Column {
    Component,
    Label,
    Name,
    Voxels,
    Volume,
    Diameter,
    Mean,
    Deviation,
    Minimum,
    Maximum,
    Surface,
    Sphericity,
    Millilitres,
    PeakValue,
    Total
  };

  /// A `numbered` table has the column `Component`, which gives the row's number in the exported
  /// table.
  StatisticsRows(const Session& session, bool numbered)
      : TableModel(QStringList{tr("Component"), tr("Label"), tr("Name"), tr("Voxels"),
                               tr("Volume (mm\u00B3)"), tr("Equivalent diameter (mm)"), tr("Mean"),
                               tr("Deviation"), tr("Minimum"), tr("Maximum"),
                               tr("Surface (mm\u00B2)"), tr("Sphericity"), tr("Volume (ml)"),
                               tr("Peak"), tr("Total")}
                       .mid(numbered ? Component : Label)),
        session_(session),
        first_(numbered ? Component : Label) {}

  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : sectionOf(showsPeak_ ? Total : Sphericity) + 1;
  }
  void setShowsPeak(bool on) {
    if (on == showsPeak_) return;
    on ? beginInsertColumns({}, sectionOf(Millilitres), sectionOf(Total))
       : beginRemoveColumns({}, sectionOf(Millilitres), sectionOf(Total));
    showsPeak_ = on;
    on ? endInsertColumns() : endRemoveColumns();
  }

  /// Brings a lesion's figures to the front while they are shown, as the rest may need scrolling.
  void orderColumns(QHeaderView& header) const {
    int place = 0;
    const auto put = [&](int section) { header.moveSection(header.visualIndex(section), place++); };
    while (place <= sectionOf(showsPeak_ ? Name : Sphericity)) put(place);
    if (!showsPeak_) return;
    for (const Column column : {Maximum, Mean, PeakValue, Millilitres, Total})
      put(sectionOf(column));
  }

  int sectionOf(Column column) const { return column - first_; }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role == Qt::ToolTipRole && orientation == Qt::Horizontal) return tipFor(first_ + section);
    if (role == TableView::kExactRole && dimensionOf(first_ + section))
      return TableModel::headerData(section, orientation, Qt::DisplayRole);
    QVariant title = TableModel::headerData(section, orientation, role);
    // Each cell of a size shows a unit of its own, and only a copy is in the header's.
    if (title.isValid() && dimensionOf(first_ + section))
      return title.toString().section(" (", 0, 0);
    if (!title.isValid() || unit_.isEmpty()) return title;
    const int column = first_ + section;
    const std::map<int, const char*> ofPet{
        {Mean, "SUVmean"}, {Maximum, "SUVmax"}, {PeakValue, "SUVpeak"}, {Total, "TLG"}};
    if (unit_ == toQt(dicom::kSuvUnit) && ofPet.contains(column)) return ofPet.at(column);
    const bool isValue = (column >= Mean && column <= Maximum) || column == PeakValue;
    return isValue ? QString("%1 (%2)").arg(title.toString(), unit_) : title;
  }

  const LabelStatistics& at(int row) const { return (*statistics_)[order_.at(row).second]; }

  void setStatistics(const StatisticsList& statistics) {
    if (const QString unit = toQt(session_.chosenValues().info.unit);
        statistics != statistics_ && unit != unit_) {
      unit_ = unit;
      Q_EMIT headerDataChanged(Qt::Horizontal, sectionOf(Mean), sectionOf(Total));
    }
    if (std::exchange(statistics_, statistics) != statistics) return sort(sortedBy_, direction_);
    refreshed(order_.size());  // the label names may have changed
  }

  void sort(int column, Qt::SortOrder direction) override {
    std::tie(sortedBy_, direction_) = std::tie(column, direction);
    order_.clear();
    for (std::size_t i = 0; statistics_ && i < statistics_->size(); ++i) {
      // Columns that are empty because the spacing is unknown sort by voxel count.
      const double key = numberOf(i, first_ + std::max(column, 0))
                             .value_or(static_cast<double>((*statistics_)[i].values.voxels));
      order_.emplace_back(direction == Qt::AscendingOrder ? key : -key, i);
    }
    if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);
    refreshed(order_.size());
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    const LabelStatistics& statistics = at(row);
    const LabelStyles& styles = session_.snapshot().shown.labelStyles;
    if (const auto dimension = dimensionOf(first_ + column))
      return sizeCell(numberOf(order_.at(row).second, first_ + column), *dimension, role);
    if (column != sectionOf(Name))
      return numberCell(numberOf(order_.at(row).second, first_ + column), role);
    if (role == Qt::DecorationRole) return swatchOf(colourOf(statistics.label, styles));
    return role == Qt::DisplayRole ? toQt(nameOf(statistics.label, styles)) : QVariant();
  }

 private:
  static std::optional<Dimension> dimensionOf(int column) {
    if (column == Volume) return Dimension::Volume;
    if (column == Surface) return Dimension::Area;
    return column == Diameter ? std::optional(Dimension::Length) : std::nullopt;
  }

  static QVariant tipFor(int column) {
    if (column == Diameter) return plainTip(explainDiameter());
    if (column == PeakValue)
      return plainTip(tr("The greatest mean of a ball of 1 ml that is centred in the label."));
    if (column == Total)
      return plainTip(tr("The mean times the volume in ml: for SUV, the total lesion glycolysis."));
    if (column != Sphericity) return {};
    return plainTip(tr("The area of a ball of the same volume, divided by this row's area."));
  }

  std::optional<double> numberOf(std::size_t index, int column) const {
    if (column == Component) return static_cast<double>(index + 1);
    const LabelStatistics& statistics = (*statistics_)[index];
    if (column <= Name)
      return vxs::numberOf(statistics.label, session_.snapshot().shown.labelStyles);
    const IntensityStatistics& values = statistics.values;
    const auto ifAny = [&](double value) {
      return values.hasValues ? std::optional(value) : std::nullopt;
    };
    return std::array<std::optional<double>, Total - Voxels + 1>{
        static_cast<double>(values.voxels),
        values.volumeMm3,
        statistics.equivalentDiameterMm,
        ifAny(values.mean),
        ifAny(values.standardDeviation),
        ifAny(values.range.low),
        ifAny(values.range.high),
        statistics.areaMm2,
        statistics.sphericity,
        values.volumeMm3 ? std::optional(*values.volumeMm3 / 1000) : std::nullopt,
        statistics.peak,
        statistics.total()}
        .at(column - Voxels);
  }

  const Session& session_;
  int first_;  ///< The `Column` that the table's first column shows.
  QString unit_;
  bool showsPeak_ = false;
  StatisticsList statistics_;
  std::vector<std::pair<double, std::size_t>> order_;  ///< Each row's sort key and list index.
  int sortedBy_ = 0;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
};

/// A live table of statistics under a row of buttons. A click moves the slices to a row's centroid.
class StatisticsPanel : public QWidget {
 public:
  StatisticsPanel(AppContext& app, LabelStatisticsModel& model, const QString& name,
                  const std::function<Table()>& exported) {
    auto* rows = new StatisticsRows(app.session, exported() != Table::Labels);
    auto* table = named(name, new TableView(rows));
    table->horizontalHeader()->setSortIndicator(0, Qt::AscendingOrder);
    table->setSortingEnabled(true);
    // Sorting clears the selection, because the selected rows would then hold other components.
    connect(table->horizontalHeader(), &QHeaderView::sortIndicatorChanged, table,
            &QTableView::clearSelection);
    table->resizeColumnsToContents();
    for (const auto column : {StatisticsRows::Volume, StatisticsRows::Surface})
      table->setColumnWidth(rows->sectionOf(column),
                            fontMetrics().horizontalAdvance("0.008888 mm8") + 12);
    table->setColumnWidth(rows->sectionOf(StatisticsRows::Name), 8 * fontMetrics().height());
    table->setMinimumHeight(9 * fontMetrics().height());
    table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QLabel* status = named(name + "-status", plainLabel());
    QPushButton* copy =
        makeButton("copy-" + name, tr("Copy"), tr("For a spreadsheet: the selected rows, or all"),
                   [table] { table->copy(); });
    QPushButton* write =
        makeButton("write-" + name, tr("Export\u2026"), [this, &app, &model, exported] {
          askWhereToExport(window(), app, exported(), model.findsPeak());
        });
    auto* peak = named(name + "-peak", new QCheckBox(tr("Peak and total")));
    connect(peak, &QCheckBox::clicked, &model, &LabelStatisticsModel::setFindsPeak);
    bar = hbox({{status, 1}, makeImageChoice(app.session, name + "-image"), peak, copy, write});
    body = hbox({{table, 3}});
    setLayout(vbox({bar, {body, 1}}, {6, 2, 6, 4}, 4));

    connect(rows, &StatisticsRows::headerDataChanged, table,
            [table](Qt::Orientation /*along*/, int first, int last) {
              for (int section = first; section <= last; ++section)
                table->resizeColumnToContents(section);
            });
    connect(table, &TableView::failed, &app.session, &Session::failed);
    const auto jump = [rows, &app](const QModelIndex& cell) {
      if (cell.isValid() && !rows->isRefreshing())
        app.scene.moveCursor(rows->at(cell.row()).centroid);
    };
    connect(table, &QTableView::clicked, this, jump);
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, jump);
    connect(&model, &LabelStatisticsModel::changed, this, [=, &app, &model] {
      rows->setStatistics(model.statistics());
      peak->setChecked(model.findsPeak());
      rows->setShowsPeak(model.findsPeak());
      rows->orderColumns(*table->horizontalHeader());
      table->refuseCopying(app.session.snapshot().isDownsampled() ? kApproximateStatistics : "");
      const std::size_t count = model.statistics()->size();
      status->setText(!model.isCurrent() ? tr("Counting\u2026")
                                         : (count == 1 ? tr("1 row") : tr("%L1 rows").arg(count)));
      copy->setEnabled(model.isCurrent() && count > 0);
      write->setEnabled(count > 0);
    });
  }

  QHBoxLayout* bar;
  QHBoxLayout* body;
};

void plotSizes(const std::vector<LabelStatistics>& components, Plot& plot) {
  constexpr double kBins = 24;
  if (components.empty()) return plot.setCurve({});
  const double largest = diameterOf(std::ranges::max(
      components, {}, [](const LabelStatistics& component) { return component.values.voxels; }));
  std::vector<double> counts(static_cast<std::size_t>(kBins));
  for (const LabelStatistics& component : components)
    ++counts[static_cast<std::size_t>(
        std::min(diameterOf(component) / largest * kBins, kBins - 1))];
  plot.setBars({0, largest}, counts, false);
}

}  // namespace

QWidget* makeLabelTable(AppContext& app) {
  return new StatisticsPanel(app, app.labels, "label-table", [] { return Table::Labels; });
}

QWidget* makeComponentsPanel(AppContext& app, const QDockWidget& dock) {
  using Subject = LabelStatisticsModel::Subject;
  auto* model = new LabelStatisticsModel(app.session, Subject::Nothing);
  QComboBox* touching = makeComboBox("piece-connectivity",
                                     {tr("6-connected (faces)"), tr("26-connected (corners too)")});
  const auto byCorners = [touching] { return touching->currentIndex() == 1; };
  auto* panel = new StatisticsPanel(app, *model, "pieces", [byCorners] {
    return byCorners() ? Table::ComponentsByCorners : Table::Components;
  });
  model->setParent(panel);
  auto* sizes = named("piece-sizes", new Plot);
  sizes->setToolTip(plainTip(explainDiameter()));
  sizes->setMinimumWidth(13 * panel->fontMetrics().height());
  panel->bar->insertWidget(1, touching);
  panel->body->addWidget(sizes, 1);

  const auto watch = [model, byCorners](bool seen) {
    model->setSubject(!seen ? Subject::Nothing
                            : (byCorners() ? Subject::ComponentsByCorners : Subject::Components));
  };
  QObject::connect(&dock, &QDockWidget::visibilityChanged, panel, watch);
  QObject::connect(touching, &QComboBox::currentIndexChanged, panel, [watch] { watch(true); });
  QObject::connect(model, &LabelStatisticsModel::changed, panel, [model, sizes, &app] {
    if (!model->isCurrent()) return;
    const char* unit = app.session.snapshot().shown.grid.lengthUnit();
    sizes->setUnits(tr("%1 equiv. diameter").arg(unit), tr("components"));
    plotSizes(*model->statistics(), *sizes);
  });
  return panel;
}

}  // namespace vxs::ui
