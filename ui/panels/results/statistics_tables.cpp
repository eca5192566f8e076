// The live tables of statistics for labels and for their connected components.

#include "ui/context/app_context.hpp"

#include <QDockWidget>
#include <QHeaderView>
#include <numbers>

#include <QCheckBox>
#include <QMenu>
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/image_choice.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/panels/results/statistics_rows.hpp"
#include "ui/widgets/plot.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/extra_statistics.hpp"

namespace vxs::ui {
namespace {

/// The equivalent spherical diameter, in millimetres, or in voxels if the spacing is unknown.
double diameterOf(const LabelStatistics& statistics) {
  return statistics.equivalentDiameterMm.value_or(
      std::cbrt(6 / std::numbers::pi * static_cast<double>(statistics.values.voxels)));
}

/// A live table of statistics under a row of buttons. A click moves the slices to a row's centroid.
class StatisticsPanel : public QWidget {
 public:
  StatisticsPanel(AppContext& app, LabelStatisticsModel& model, const QString& name,
                  const std::function<Table()>& exported)
      : rows(new StatisticsRows(app.session, exported() != Table::Labels)),
        table(named(name, new TableView(rows))) {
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
                   [this] { table->copy(); });
    QPushButton* write =
        makeButton("write-" + name, tr("Export\u2026"), [this, &app, &model, exported] {
          askWhereToExport(window(), app, exported(), model.columns());
        });
    auto* peak = named(name + "-peak", new QCheckBox(tr("Peak and total")));
    connect(peak, &QCheckBox::clicked, &model, &LabelStatisticsModel::setFindsPeak);
    bar = hbox({{status, 1},
                makeImageChoice(app.session, name + "-image"),
                peak,
                makeMoreButton(app, model, name),
                copy,
                write});
    body = hbox({{table, 3}});
    setLayout(vbox({bar, {body, 1}}, {6, 2, 6, 4}, 4));

    connect(rows, &StatisticsRows::headerDataChanged, table,
            [this](Qt::Orientation /*along*/, int first, int last) {
              for (int section = first; section <= last; ++section)
                table->resizeColumnToContents(section);
            });
    connect(table, &TableView::failed, &app.session, &Session::failed);
    const auto jump = [this, &app](const QModelIndex& cell) {
      if (cell.isValid() && !rows->isRefreshing())
        app.scene.moveCursor(rows->at(cell.row()).centroid);
    };
    connect(table, &QTableView::clicked, this, jump);
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, jump);
    connect(&model, &LabelStatisticsModel::changed, this, [=, this, &app, &model] {
      rows->setStatistics(model.statistics());
      peak->setChecked(model.findsPeak());
      rows->setExtras(model.extras());
      rows->orderColumns(*table->horizontalHeader());
      table->refuseCopying(app.session.snapshot().isDownsampled() ? kApproximateStatistics : "");
      const std::size_t count = model.statistics()->size();
      status->setText(!model.isCurrent() ? tr("Counting\u2026")
                                         : (count == 1 ? tr("1 row") : tr("%L1 rows").arg(count)));
      copy->setEnabled(model.isCurrent() && count > 0);
      write->setEnabled(count > 0);
    });
  }

  StatisticsRows* rows;
  TableView* table;
  QHBoxLayout* bar;
  QHBoxLayout* body;

 private:
  QPushButton* makeMoreButton(AppContext& app, LabelStatisticsModel& model, const QString& name) {
    auto* menu = new QMenu(this);
    for (const auto& [key, title, extra] :
         {std::tuple{"-distribution", tr("Percentiles, skewness and kurtosis"),
                     &Extras::distribution},
          {"-diameters", tr("Diameters"), &Extras::diameters},
          {"-axes", tr("Axes and orientation"), &Extras::axes},
          {"-solidity", tr("Solidity"), &Extras::solidity},
          {"-euler", tr("Euler number"), &Extras::euler}}) {
      QAction* action = named(name + key, menu->addAction(title));
      action->setCheckable(true);
      connect(action, &QAction::triggered, &model,
              [&model, own = extra](bool on) { model.setExtra(own, on); });
      connect(&model, &LabelStatisticsModel::changed, action,
              [&model, action, own = extra] { action->setChecked(model.extras().*own); });
    }
    menu->addSeparator();
    for (const auto& [key, title, ends] :
         {std::tuple{"-draw-diameter", tr("Draw the row's longest diameter"),
                     &ExtraStatistics::maxDiameterEnds},
          {"-draw-long-axis", tr("Draw the row's axial long axis"),
           &ExtraStatistics::axialLongEnds}}) {
      QAction* action =
          named(name + key,
                menu->addAction(title, this, [this, &app, own = ends] { drawRuler(app, own); }));
      connect(menu, &QMenu::aboutToShow, action, [this, action, &model] {
        action->setEnabled(model.isCurrent() && model.extras().diameters &&
                           table->currentIndex().isValid());
      });
    }
    auto* button = named(name + "-more", new QPushButton(tr("More")));
    button->setMenu(menu);
    return button;
  }

  void drawRuler(AppContext& app, std::array<glm::dvec3, 2> ExtraStatistics::*ends) const {
    const auto extra =
        table->currentIndex().isValid() ? rows->at(table->currentIndex().row()).extra : nullptr;
    if (!extra) return;
    const auto [from, to] = (*extra).*ends;
    const Grid source = app.session.snapshot().scan->wholeGrid();
    app.measurements.add({Markup::Kind::Ruler, {}, {source.index(from), source.index(to)}});
    app.scene.moveCursor((from + to) / 2.0);
  }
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

/// The histogram of sizes, or a scatter plot of two columns whose dots are linked with the rows.
class ComponentsPlot final : public QWidget {
 public:
  ComponentsPlot(AppContext& app, LabelStatisticsModel& model, const StatisticsPanel& panel)
      : app_(app), model_(model) {
    up_->addItem(tr("Count"));
    for (QComboBox* choice : {up_, across_}) {
      for (const Column& column : allColumns())
        choice->addItem(toQt(column.title), toQt(column.name));
      choice->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }
    across_->setCurrentIndex(across_->findData("equivalent_diameter_mm"));
    across_->setEnabled(false);
    plot_->setMinimumWidth(13 * fontMetrics().height());
    setLayout(vbox({hbox({{up_, 1}, {across_, 1}}, kNoMargins, 2), {plot_, 1}}, kNoMargins, 2));

    for (const QComboBox* choice : {up_, across_})
      connect(choice, &QComboBox::currentIndexChanged, this, &ComponentsPlot::choose);
    connect(&model, &LabelStatisticsModel::changed, this, &ComponentsPlot::refresh);
    connect(plot_, &Plot::dotClicked, this, [this, &panel](qsizetype index) {
      if (model_.isCurrent()) panel.table->selectRow(panel.rows->rowOf(index));
    });
    connect(
        panel.table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
        [this, &panel](const QModelIndex& cell) {
          const bool isRow = cell.isValid() && !panel.rows->isRefreshing();
          plot_->highlight(isRow ? static_cast<qsizetype>(panel.rows->indexAt(cell.row())) : -1);
        });
  }

 private:
  static const Column& columnIn(const QComboBox& choice) {
    return columnNamed(choice.currentData().toString().toStdString());
  }

  void choose() {
    across_->setEnabled(up_->currentIndex() > 0);
    for (const QComboBox* choice : {up_, across_}) {
      if (across_->isEnabled() && columnIn(*choice).needs != nullptr)
        model_.setExtra(columnIn(*choice).needs, true);
    }
    refresh();
  }

  void refresh() {
    if (!model_.isCurrent()) return;
    plot_->setToolTip(up_->currentIndex() == 0 ? plainTip(explainDiameter())
                                               : tr("Click a dot to go to its component."));
    if (up_->currentIndex() == 0) {
      const char* unit = app_.session.snapshot().shown.grid.lengthUnit();
      plot_->setUnits(tr("%1 equiv. diameter").arg(unit), tr("components"));
      return plotSizes(*model_.statistics(), *plot_);
    }
    const Column& x = columnIn(*across_);
    const Column& y = columnIn(*up_);
    QPolygonF dots;
    for (const LabelStatistics& row : *model_.statistics())
      dots << QPointF(x.valueOf(row), y.valueOf(row));
    plot_->setUnits(toQt(x.name), toQt(y.name));
    plot_->setDots(dots);
  }

  AppContext& app_;
  LabelStatisticsModel& model_;
  QComboBox* up_ = makeComboBox("piece-plot-y", {});
  QComboBox* across_ = makeComboBox("piece-plot-x", {});
  Plot* plot_ = named("piece-sizes", new Plot);
};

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
  panel->bar->insertWidget(1, touching);
  panel->body->addWidget(new ComponentsPlot(app, *model, *panel), 1);

  const auto watch = [model, byCorners](bool seen) {
    model->setSubject(!seen ? Subject::Nothing
                            : (byCorners() ? Subject::ComponentsByCorners : Subject::Components));
  };
  QObject::connect(&dock, &QDockWidget::visibilityChanged, panel, watch);
  QObject::connect(touching, &QComboBox::currentIndexChanged, panel, [watch] { watch(true); });
  return panel;
}

}  // namespace vxs::ui
