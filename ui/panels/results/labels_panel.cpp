#include <QColorDialog>
#include <QHeaderView>
#include <QSlider>
#include <numeric>

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/label_rows.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {
namespace {

class LabelsPanel final : public QWidget {
 public:
  explicit LabelsPanel(AppContext& app) : app_(app) {
    setUpTable();
    QLayout* buttons =
        hbox({makeButton("add-label", tr("Add"), tr("Work on a new label"), [this] { addLabel(); }),
              makeButton("label-colour", tr("Colour\u2026"),
                         tr("Give the chosen label another colour"), [this] { askForColour(); }),
              makeButton("label-type", tr("Type\u2026"),
                         tr("Say what the chosen label is, for DICOM exports"),
                         [this] { askForType(); }),
              makeButton("clear-label", tr("Clear"), tr("Erase all voxels of the chosen label"),
                         [this] { clearLabel(false); }),
              makeButton("delete-label", tr("Delete"),
                         tr("Remove the chosen label, with its voxels and its name"),
                         [this] { clearLabel(true); })},
             kNoMargins, 2);
    for (int i = 0; i < buttons->count(); ++i)
      buttons->itemAt(i)->widget()->setMinimumWidth(3 * fontMetrics().height());
    opacity_->setAccessibleName(tr("Opacity"));
    opacity_->setMaximum(100);
    QLayout* looks =
        hbox({plainLabel(tr("Opacity")), {opacity_, 1}, showAll_, flatten_}, kNoMargins, 4);
    setLayout(vbox({buttons, {table_, 1}, looks}, {6, 2, 6, 2}, 4));
    setEnabled(false);

    connect(opacity_, &QSlider::valueChanged, this, [this](int percent) {
      gl::LabelAppearance faded = appearanceOf(chosen(), app_.scene);
      faded.opacity = percent / 100.0;
      setLabelAppearance(chosen(), faded, app_.scene);
    });
    for (const LabelStatisticsModel* model : {&app.labels, &overlaps_})
      connect(model, &LabelStatisticsModel::changed, this, &LabelsPanel::refresh);
    connect(&app.tools, &ToolManager::optionsChanged, this, &LabelsPanel::refresh);
    connect(&app.scene, &Scene::pictureChanged, this, &LabelsPanel::showOpacity);
  }

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { wrapNames(); }

 private:
  Level chosen() const { return app_.tools.options().label; }

  void setUpTable() {
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed);
    QHeaderView* header = table_->horizontalHeader();
    const int digit = fontMetrics().horizontalAdvance('8');
    header->setMinimumSectionSize(4 * digit);
    for (const auto& [column, digits] : {std::pair{LabelRows::Number, 6},
                                         {LabelRows::Volume, 12},
                                         {LabelRows::Shown, 5},
                                         {LabelRows::Locked, 5},
                                         {LabelRows::Shared, 12}})
      header->resizeSection(column, digits * digit);
    table_->setWordWrap(true);
    table_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    table_->setMinimumHeight(5 * fontMetrics().height());
    connect(table_, &QTableView::clicked, this, [this](const QModelIndex& cell) {
      if (const LabelStatistics* part = rows_->sharedPartAt(cell.row());
          part != nullptr && cell.column() == LabelRows::Shared)
        app_.scene.moveCursor(part->centroid);
    });
    // The choice is queued, because it may remove rows while this row is still being pressed.
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
              if (!current.isValid() || rows_->isRefreshing() || following_) return;
              QMetaObject::invokeMethod(
                  this,
                  [this, label = rows_->labelAt(current.row())] { app_.tools.chooseLabel(label); },
                  Qt::QueuedConnection);
            });
    connect(table_, &QTableView::doubleClicked, this, [this](const QModelIndex& cell) {
      if (cell.column() == LabelRows::Number) askForColour();
    });
    connect(table_, &TableView::failed, &app_.session, &Session::failed);
    connect(table_->itemDelegate(), &QAbstractItemDelegate::closeEditor, this,
            &LabelsPanel::refresh, Qt::QueuedConnection);
  }

  void refresh() {
    setEnabled(!app_.scene.isEmpty());
    // Wait while a cell is being edited: a new label could take over the editor's row number.
    if (table_->isPersistentEditorOpen(table_->currentIndex())) return;
    rows_->refresh();
    const bool overlap = !overlaps_.statistics()->empty();
    table_->setColumnHidden(LabelRows::Shared, !overlap);
    flatten_->setVisible(overlap);
    const int row = rows_->rowOf(chosen());
    following_ = true;
    if (!table_->selectionModel()->isRowSelected(row))
      table_->setCurrentIndex(rows_->index(row, LabelRows::Name));
    following_ = false;
    wrapNames();
    showOpacity();
  }

  /// Gives the names all the room that the table has, though the column `Shared` may then need
  /// scrolling, and makes each row high enough for its name. A long list is not measured.
  void wrapNames() {
    constexpr int kMostRows = 200;
    const auto sumOf = [this](std::initializer_list<int> columns) {
      return std::transform_reduce(columns.begin(), columns.end(), 0, std::plus{},
                                   [this](int column) { return table_->columnWidth(column); });
    };
    const int room = table_->viewport()->width() - sumOf({LabelRows::Number, LabelRows::Volume,
                                                          LabelRows::Shown, LabelRows::Locked});
    const int least = 7 * fontMetrics().height();
    table_->setColumnWidth(LabelRows::Name, std::max({room - sumOf({LabelRows::Shared}),
                                                      std::min(room, least), least / 2}));
    const int width = table_->columnWidth(LabelRows::Name) - 8;
    for (int row = 0; row < std::min(rows_->rowCount({}), kMostRows); ++row) {
      const QRect text = fontMetrics().boundingRect(
          0, 0, width, 0, Qt::TextWordWrap, rows_->index(row, LabelRows::Name).data().toString());
      table_->setRowHeight(row, table_->verticalHeader()->defaultSectionSize() + text.height() -
                                    fontMetrics().height());
    }
  }

  bool isAnyShown() const {
    return std::ranges::any_of(
        rows_->labels(), [this](Level label) { return appearanceOf(label, app_.scene).visible; });
  }

  void toggleAll() {
    const bool shows = !isAnyShown();
    app_.scene.changeAppearance([&](gl::Appearance& appearance) {
      for (const Level label : rows_->labels()) appearance.labelAppearances[label].visible = shows;
      std::erase_if(appearance.labelAppearances,
                    [](const auto& own) { return own.second == gl::LabelAppearance{}; });
    });
  }

  void showOpacity() {
    const QSignalBlocker quiet(opacity_);
    opacity_->setValue(qRound(100 * appearanceOf(chosen(), app_.scene).opacity));
    showAll_->setText(isAnyShown() ? tr("Hide all") : tr("Show all"));
    table_->viewport()->update();
  }

  void addLabel() {
    const Level label = rows_->firstFree();
    if (label != 0) return app_.tools.chooseLabel(label);
    Q_EMIT app_.session.failed(tr("All 65,535 labels are in use."));
  }

  void askForColour() {
    const Colour old = colourOf(chosen(), app_.session.snapshot().shown.labelStyles);
    auto* dialog = new QColorDialog(QColor(old[0], old[1], old[2]), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QColorDialog::colorSelected, this,
            [this, label = chosen()](const QColor& rgb) {
              describeLabel(app_, label,
                            {{"color", colourFromUnitRgb(rgb.redF(), rgb.greenF(), rgb.blueF())}},
                            tr("Colour a label"));
            });
    dialog->open();
  }

  void askForType() {
    const LabelStyles& styles = app_.session.snapshot().shown.labelStyles;
    askForSegmentType(
        this, toQt(nameOf(chosen(), styles)),
        styles.contains(chosen()) ? styles.at(chosen()).coding : SegmentCoding(),
        [this, label = chosen()](const std::string& category, const std::string& type) {
          describeLabel(app_, label, {{"category", category}, {"type", type}},
                        tr("Set a label's type"));
        });
  }

  void clearLabel(bool deletes) {
    const LabelStyles& styles = app_.session.snapshot().shown.labelStyles;
    const Level label = chosen();
    try {
      requireUnlocked(label, styles);
    } catch (const Error& error) {
      Q_EMIT app_.session.failed(toQt(error.what()));
      return;
    }
    Steps steps;
    if (!deletes || std::ranges::binary_search(app_.session.snapshot().labels, label))
      steps.push_back(erasingStep({label}, styles));
    if (deletes && std::ranges::binary_search(app_.session.snapshot().styledLabels(), label)) {
      Step& reset = steps.emplace_back(operationWith(Editor::LabelStyle));
      reset.set("label", argumentFor({label}, ParameterType::Label, styles));
      reset.set("reset", true);
    }
    if (!steps.empty()) {
      app_.session.keep([steps](DocumentHost& /*host*/, Progress& /*progress*/) { return steps; },
                        deletes ? tr("Delete a label") : tr("Clear a label"));
    }
    if (!deletes) return;
    const LabelList others = differenceOf(rows_->labels(), {label});
    rows_->forget(label);
    setLabelAppearance(label, {}, app_.scene);
    app_.tools.chooseLabel(others.empty() ? Level{1} : others.front());
  }

  AppContext& app_;
  LabelStatisticsModel overlaps_{app_.session, LabelStatisticsModel::Subject::Overlaps};
  LabelRows* rows_ = new LabelRows(app_, overlaps_);
  QPushButton* flatten_ = makeButton(
      "flatten", tr("Flatten"), tr("Give each shared voxel to the smallest of its labels"),
      [this] { app_.session.keep(Step(operationWith(Editor::Flatten))); });
  QPushButton* showAll_ = makeButton("show-all-labels", tr("Hide all"), [this] { toggleAll(); });
  TableView* table_ = named("labels", new TableView(rows_));
  QSlider* opacity_ = named("label-opacity", new QSlider(Qt::Horizontal));
  bool following_ = false;  ///< True while code, not the user, is moving the selection.
};

}  // namespace

QWidget* makeLabelsPanel(AppContext& app) { return new LabelsPanel(app); }

}  // namespace vxs::ui
