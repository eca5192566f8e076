#include "ui/context/app_context.hpp"

#include <QColorDialog>
#include <QHeaderView>
#include <QSlider>
#include <set>

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {
namespace {

/// Sets a label's name, colour, type or lock. Consecutive changes to it share one `describe` step.
void describe(AppContext& app, Level label, const std::map<std::string, Argument>& arguments,
              const QString& name) {
  const Steps steps = app.draft.finishEditing();
  const Argument number =
      argumentFor({label}, ParameterType::Label, app.session.snapshot().shown.labelStyles);
  const bool joinsLast = !app.session.isBusy() && !steps.empty() && steps.back().isOn() &&
                         steps.back().operation().editor == Editor::LabelStyle &&
                         steps.back().argument("label") == number;
  Step step = joinsLast ? steps.back() : Step(operationWith(Editor::LabelStyle));
  step.set("label", number);
  for (const auto& [parameter, argument] : arguments) step.set(parameter, argument);
  if (joinsLast) return app.session.keep(Splice{steps.size() - 1, {steps.back()}, {step}}, name);
  app.session.keep([step](DocumentHost& /*host*/, Progress& /*progress*/) { return Steps{step}; },
                   name);
}

gl::LabelAppearance appearanceOf(Level label, const Scene& scene) {
  const auto& looks = scene.appearance().labelAppearances;
  return looks.contains(label) ? looks.at(label) : gl::LabelAppearance{};
}

void setLabelAppearance(Level label, const gl::LabelAppearance& labelAppearance, Scene& scene) {
  gl::Appearance appearance = scene.appearance();
  appearance.labelAppearances[label] = labelAppearance;
  if (labelAppearance == gl::LabelAppearance{}) appearance.labelAppearances.erase(label);
  scene.setAppearance(appearance);
}

/// The table model of all labels that have voxels, have a style, or have been selected.
class LabelRows final : public TableModel {
 public:
  enum Column { Number, Name, Volume, Shown, Locked, Shared };

  LabelRows(AppContext& app, const LabelStatisticsModel& overlaps)
      : TableModel({"", tr("Name"), tr("mm\u00B3"), tr("Show"), tr("Lock"), tr("Shared")}),
        app_(app),
        overlaps_(overlaps) {
    connect(&app.session, &Session::opened, this, [this] { chosenSoFar_.clear(); });
  }

  Level labelAt(int row) const { return rows_.at(row).first; }
  int rowOf(Level label) const {
    return static_cast<int>(std::ranges::find(rows_, label, &Row::first) - rows_.begin());
  }
  /// The part of a row's label that other labels share, or null.
  const LabelStatistics* sharedPartAt(int row) const {
    const auto found =
        std::ranges::find(*overlaps_.statistics(), labelAt(row), &LabelStatistics::label);
    return found != overlaps_.statistics()->end() ? &*found : nullptr;
  }

  /// The lowest label that is not listed, or 0 if all are in use.
  Level firstFree() const {
    for (int label = 1; label <= kMaxLevel; ++label) {
      if (label > std::ssize(rows_) || rows_[label - 1].first != label)
        return static_cast<Level>(label);
    }
    return 0;
  }

  void refresh() {
    chosenSoFar_.insert(app_.tools.options().label);
    const bool inMm = app_.session.snapshot().shown.grid.spacingKnown;
    setHeader(Volume, inMm ? tr("mm\u00B3") : tr("Voxels"));
    std::map<Level, std::optional<double>> volumes;
    for (const Level label : chosenSoFar_) volumes[label] = 0;
    for (const auto& [label, style] : styles()) volumes[label] = 0;
    for (const LabelStatistics& statistics : *app_.labels.statistics()) {
      volumes[statistics.label] =
          inMm ? statistics.values.volumeMm3
               : std::optional(static_cast<double>(statistics.values.voxels));
    }
    volumes.erase(0);
    rows_.assign(volumes.begin(), volumes.end());
    refreshed(rows_.size());
  }

  Qt::ItemFlags flags(const QModelIndex& index) const override {
    Qt::ItemFlags all = TableModel::flags(index);
    all.setFlag(Qt::ItemIsEditable, index.column() == Name);
    return all.setFlag(Qt::ItemIsUserCheckable,
                       index.column() == Shown || index.column() == Locked);
  }

  bool setData(const QModelIndex& index, const QVariant& value, int /*role*/) override {
    const Level label = labelAt(index.row());
    const bool on = value.toInt() == Qt::Checked;
    if (index.column() == Name) rename(label, value.toString().trimmed());
    if (index.column() == Shown)
      setLabelAppearance(label, {on, appearanceOf(label, app_.scene).opacity}, app_.scene);
    if (index.column() == Locked)
      describe(app_, label, {{"lock", on}}, on ? tr("Lock a label") : tr("Unlock a label"));
    return true;
  }

 protected:
  QVariant cell(int row, int column, int role) const override {
    const auto [label, volume] = rows_[row];
    const auto tick = [role](bool on) {
      return role == Qt::CheckStateRole ? QVariant(on ? Qt::Checked : Qt::Unchecked) : QVariant();
    };
    const QString name = toQt(nameOf(label, styles()));
    switch (column) {
      case Number:
        if (role == Qt::DecorationRole) return swatchOf(colourOf(label, styles()));
        return role == Qt::DisplayRole ? QVariant(numberOf(label, styles())) : QVariant();
      case Name:
        if (role == Qt::ToolTipRole) return plainTip(tr("%1 (double click to rename)").arg(name));
        return role == Qt::DisplayRole || role == Qt::EditRole ? name : QVariant();
      case Volume:
        return numberCell(volume, role);
      case Shown:
        return tick(appearanceOf(label, app_.scene).visible);
      case Shared:
        return sharedCell(row, role);
      default:
        return tick(isLocked(label, styles()));
    }
  }

 private:
  using Row = std::pair<Level, std::optional<double>>;  ///< A label and its volume.

  const LabelStyles& styles() const { return app_.session.snapshot().shown.labelStyles; }

  QVariant sharedCell(int row, int role) const {
    const LabelStatistics* part = sharedPartAt(row);
    if (part == nullptr) return {};
    if (role == Qt::ToolTipRole)
      return plainTip(tr("The volume that other labels have too. Click to go there."));
    return numberCell(part->values.volumeMm3.value_or(static_cast<double>(part->values.voxels)),
                      role);
  }

  void rename(Level label, const QString& text) {
    const std::string name =
        text.isEmpty()
            ? nameOf(label,
                     {{label, {.name = {}, .colour = {}, .number = numberOf(label, styles())}}})
            : text.toStdString();
    if (name == nameOf(label, styles())) return;
    if (text.contains('"')) {
      Q_EMIT app_.session.failed(
          tr("A label's name cannot hold a double quote. Use a single one (') instead."));
      return;
    }
    try {
      const Step step(operationWith(Editor::LabelStyle));
      describe(app_, label, {{"name", parseArgument(step.parameter("name"), name)}},
               tr("Rename a label"));
    } catch (const UsageError& error) {
      Q_EMIT app_.session.failed(toQt(error.what()));
    }
  }

  AppContext& app_;
  const LabelStatisticsModel& overlaps_;
  std::vector<Row> rows_;
  std::set<Level> chosenSoFar_;
};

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
                         [this] { clearLabel(); }),
              flatten_});
    opacity_->setAccessibleName(tr("Opacity"));
    opacity_->setMaximum(100);
    QLayout* looks = hbox({plainLabel(tr("Opacity")), {opacity_, 1}});
    setLayout(vbox({buttons, {table_, 1}, looks}, {6, 4, 6, 6}));
    setEnabled(false);

    connect(opacity_, &QSlider::valueChanged, this, [this](int percent) {
      setLabelAppearance(chosen(), {appearanceOf(chosen(), app_.scene).visible, percent / 100.0},
                         app_.scene);
    });
    for (const LabelStatisticsModel* model : {&app.labels, &overlaps_})
      connect(model, &LabelStatisticsModel::changed, this, &LabelsPanel::refresh);
    connect(&app.tools, &ToolManager::optionsChanged, this, &LabelsPanel::refresh);
    connect(&app.scene, &Scene::pictureChanged, this, &LabelsPanel::showOpacity);
  }

 private:
  Level chosen() const { return app_.tools.options().label; }

  void setUpTable() {
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed);
    QHeaderView* header = table_->horizontalHeader();
    const int digit = fontMetrics().horizontalAdvance('8');
    header->setMinimumSectionSize(4 * digit);
    for (const auto& [column, digits] : {std::pair{LabelRows::Number, 7},
                                         {LabelRows::Volume, 9},
                                         {LabelRows::Shown, 6},
                                         {LabelRows::Locked, 5},
                                         {LabelRows::Shared, 8}})
      header->resizeSection(column, digits * digit);
    header->setSectionResizeMode(LabelRows::Name, QHeaderView::Stretch);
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
    showOpacity();
  }

  void showOpacity() {
    const QSignalBlocker quiet(opacity_);
    opacity_->setValue(qRound(100 * appearanceOf(chosen(), app_.scene).opacity));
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
              describe(app_, label,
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
          describe(app_, label, {{"category", category}, {"type", type}}, tr("Set a label's type"));
        });
  }

  void clearLabel() {
    try {
      requireUnlocked(chosen(), app_.session.snapshot().shown.labelStyles);
    } catch (const Error& error) {
      Q_EMIT app_.session.failed(toQt(error.what()));
      return;
    }
    const Step erase = erasingStep({chosen()}, app_.session.snapshot().shown.labelStyles);
    app_.session.keep(
        [erase](DocumentHost& /*host*/, Progress& /*progress*/) { return Steps{erase}; },
        tr("Clear a label"));
  }

  AppContext& app_;
  LabelStatisticsModel overlaps_{app_.session, LabelStatisticsModel::Subject::Overlaps};
  LabelRows* rows_ = new LabelRows(app_, overlaps_);
  QPushButton* flatten_ = makeButton(
      "flatten", tr("Flatten"), tr("Give each shared voxel to the smallest of its labels"),
      [this] { app_.session.keep(Step(operationWith(Editor::Flatten))); });
  TableView* table_ = named("labels", new TableView(rows_));
  QSlider* opacity_ = named("label-opacity", new QSlider(Qt::Horizontal));
  bool following_ = false;  ///< True while code, not the user, is moving the selection.
};

}  // namespace

QWidget* makeLabelsPanel(AppContext& app) { return new LabelsPanel(app); }

}  // namespace vxs::ui
