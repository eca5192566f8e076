#include "ui/panels/results/label_rows.hpp"

#include "ui/widgets/icons.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {

void describeLabel(AppContext& app, Level label, const std::map<std::string, Argument>& arguments,
                   const QString& name) {
  const bool isInput = app.draft.takesStrokes();
  const Steps steps = isInput ? Steps() : app.draft.finishEditing();
  const Argument number =
      argumentFor({label}, ParameterType::Label, app.session.snapshot().shown.labelStyles);
  const bool joinsLast = !app.session.isBusy() && !steps.empty() && steps.back().isOn() &&
                         steps.back().operation().editor == Editor::LabelStyle &&
                         steps.back().argument("label") == number;
  Step step = joinsLast ? steps.back() : Step(operationWith(Editor::LabelStyle));
  step.set("label", number);
  for (const auto& [parameter, argument] : arguments) step.set(parameter, argument);
  if (joinsLast) return app.session.keep(Splice{steps.size() - 1, {steps.back()}, {step}}, name);
  app.draft.addInput({step}, name);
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

LabelRows::LabelRows(AppContext& app, const LabelStatisticsModel& overlaps)
    : TableModel({"", tr("Name"), tr("Volume"), tr("Show"), tr("Lock"), tr("Shared")}),
      app_(app),
      overlaps_(overlaps) {
  connect(&app.session, &Session::opened, this, [this] { chosenSoFar_.clear(); });
}

LabelList LabelRows::labels() const {
  LabelList all;
  std::ranges::transform(rows_, std::back_inserter(all), &Row::first);
  return all;
}

int LabelRows::rowOf(Level label) const {
  return static_cast<int>(std::ranges::find(rows_, label, &Row::first) - rows_.begin());
}

const LabelStatistics* LabelRows::sharedPartAt(int row) const {
  const auto found =
      std::ranges::find(*overlaps_.statistics(), labelAt(row), &LabelStatistics::label);
  return found != overlaps_.statistics()->end() ? &*found : nullptr;
}

Level LabelRows::firstFree() const {
  for (int label = 1; label <= kMaxLevel; ++label) {
    if (label > std::ssize(rows_) || rows_[label - 1].first != label)
      return static_cast<Level>(label);
  }
  return 0;
}

void LabelRows::refresh() {
  chosenSoFar_.insert(app_.tools.options().label);
  const bool inMm = app_.session.snapshot().shown.grid.spacingKnown;
  setHeader(Volume, inMm ? tr("Volume") : tr("Voxels"));
  std::map<Level, std::optional<double>> volumes;
  for (const Level label : chosenSoFar_) volumes[label] = 0;
  for (const Level label : app_.session.snapshot().styledLabels()) volumes[label] = 0;
  for (const LabelStatistics& statistics : *app_.labels.statistics()) {
    volumes[statistics.label] = inMm ? statistics.values.volumeMm3
                                     : std::optional(static_cast<double>(statistics.values.voxels));
  }
  volumes.erase(0);
  rows_.assign(volumes.begin(), volumes.end());
  refreshed(rows_.size());
}

Qt::ItemFlags LabelRows::flags(const QModelIndex& index) const {
  Qt::ItemFlags all = TableModel::flags(index);
  all.setFlag(Qt::ItemIsEditable, index.column() == Name);
  return all.setFlag(Qt::ItemIsUserCheckable, index.column() == Shown || index.column() == Locked);
}

bool LabelRows::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
  const Level label = labelAt(index.row());
  const bool on = value.toInt() == Qt::Checked;
  if (index.column() == Name) rename(label, value.toString().trimmed());
  if (index.column() == Shown)
    setLabelAppearance(
        label,
        {on, appearanceOf(label, app_.scene).opacity, appearanceOf(label, app_.scene).transfer},
        app_.scene);
  if (index.column() == Locked)
    describeLabel(app_, label, {{"lock", on}}, on ? tr("Lock a label") : tr("Unlock a label"));
  return true;
}

QVariant LabelRows::cell(int row, int column, int role) const {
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
      return volumeCell(volume, role);
    case Shown:
      return tick(appearanceOf(label, app_.scene).visible);
    case Shared:
      return sharedCell(row, role);
    default:
      return tick(isLocked(label, styles()));
  }
}

QVariant LabelRows::volumeCell(std::optional<double> volume, int role) const {
  return app_.session.snapshot().shown.grid.spacingKnown ? sizeCell(volume, Dimension::Volume, role)
                                                         : numberCell(volume, role);
}

QVariant LabelRows::headerData(int section, Qt::Orientation orientation, int role) const {
  const bool isVolume =
      (section == Volume || section == Shared) && app_.session.snapshot().shown.grid.spacingKnown;
  if (role != TableView::kExactRole || !isVolume)
    return TableModel::headerData(section, orientation, role);
  return tr("%1 (mm\u00B3)")
      .arg(TableModel::headerData(section, orientation, Qt::DisplayRole).toString());
}

QVariant LabelRows::sharedCell(int row, int role) const {
  const LabelStatistics* part = sharedPartAt(row);
  if (part == nullptr) return {};
  if (role == Qt::ToolTipRole)
    return plainTip(tr("The volume that other labels have too. Click to go there."));
  return volumeCell(part->values.volumeMm3.value_or(static_cast<double>(part->values.voxels)),
                    role);
}

void LabelRows::rename(Level label, const QString& text) {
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
    describeLabel(app_, label, {{"name", parseArgument(step.parameter("name"), name)}},
                  tr("Rename a label"));
  } catch (const UsageError& error) {
    Q_EMIT app_.session.failed(toQt(error.what()));
  }
}

}  // namespace vxs::ui
