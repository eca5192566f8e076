#include "ui/panels/steps/step_rows.hpp"

#include <QGuiApplication>
#include <QMimeData>
#include <QPalette>

#include "ui/panels/steps/choices.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

constexpr const char* kRowType = "application/x-voxelsmith-step-row";

bool isStroke(const Step& step) { return step.operation().editor == Editor::Brush; }

/// Whether two steps come from one click: a `grow` into a temporary label, and a `merge` from it.
bool isClick(const Step& first, const Step& second) {
  return first.operation().editor == Editor::SeedClick &&
         second.operation().editor == Editor::LabelMerge &&
         formatArgument(second.argument("from")) == formatArgument(first.argument("label"));
}

/// The end of the steps that share a row with the one at `first`.
std::size_t endOfRun(const Steps& steps, std::size_t first) {
  std::size_t end = first + 1;
  if (end < steps.size() && isClick(steps[first], steps[end])) return end + 1;
  while (end < steps.size() && isStroke(steps[first]) && isStroke(steps[end])) ++end;
  return end;
}

/// A step's title in the Steps panel, and the parameters that the title makes redundant.
struct Naming {
  QString title;
  std::vector<std::string_view> told = {};
};

/// Names a step after the tool or control that creates it, or else after its operation.
Naming namingOf(const Step& step) {
  const Editor editor = step.operation().editor;
  const auto has = [&](const char* parameter) {
    return !std::holds_alternative<std::monostate>(step.argument(parameter));
  };
  if (isStroke(step)) return {step.get<bool>("erase") ? tr("Eraser") : tr("Brush"), {"erase"}};
  if (editor == Editor::Scissors) {
    return {tr("Scissors: %1").arg(toQt(step.get<std::string>("action")).replace('-', ' ')),
            {"action"}};
  }
  if (editor == Editor::SeedClick && !has("min") && !has("max") &&
      formatArgument(step.argument("within")) == formatArgument(step.argument("label")))
    return {tr("Keep island"), {"within"}};
  if (editor == Editor::LabelMerge && step.find<Level>("label") == 0)
    return {tr("Clear a label"), {"label"}};
  if (editor == Editor::LabelStyle && has("lock"))
    return {step.get<bool>("lock") ? tr("Lock a label") : tr("Unlock a label"), {"lock"}};
  if (editor == Editor::LabelStyle && has("color") && !has("name")) return {tr("Colour a label")};
  return {toQt(step.operation().title)};
}

/// Formats a step as its title and arguments, omitting most defaults and mouse-drawn geometry.
QString summaryOf(const Step& step) {
  const Naming naming = namingOf(step);
  QString summary = naming.title + " ";
  for (const Parameter& parameter : step.operation().parameters) {
    const Argument& argument = step.argument(parameter.name);
    const bool isGeometry = parameter.type == ParameterType::PointList ||
                            parameter.name == "normal" || parameter.name == "eye";
    if (isGeometry || std::ranges::count(naming.told, parameter.name) > 0 ||
        (argument == parameter.defaultValue && !std::holds_alternative<Length>(argument)))
      continue;
    summary += toQt(" " + parameter.name + "=" + formatArgument(argument));
  }
  return summary.trimmed();
}

Qt::CheckState checkStateOf(const Steps& steps) {
  const auto on = std::ranges::count_if(steps, &Step::isOn);
  return on == 0 ? Qt::Unchecked : (on == std::ssize(steps) ? Qt::Checked : Qt::PartiallyChecked);
}

}  // namespace

StepRows::StepRows(Session& session, StepDraft& draft)
    : TableModel({tr("Step"), tr("Time")}), session_(session), draft_(draft) {
  connect(&session, &Session::opened, this, [this] { unfolded_.clear(); });
  connect(&session, &Session::changed, this, &StepRows::refresh);
  connect(&draft, &StepDraft::changed, this, &StepRows::refresh);
}

void StepRows::refresh() {
  Steps steps = session_.snapshot().steps;
  std::vector<Span> spans;
  for (std::size_t first = 0; first < steps.size(); first = spans.back().end()) {
    const std::size_t end = endOfRun(steps, first);
    spans.push_back({first, end - first});
    if (end - first == 1 || !unfolded_.contains(first)) continue;
    for (std::size_t i = first; i < end; ++i) spans.push_back({i, 1, true});
  }
  if (draft_.isNew() && !draft_.isRegion()) {
    spans.push_back({steps.size()});
    steps.push_back(draft_.step());
  } else if (draft_.isOpen() && draft_.position() < steps.size()) {
    steps[draft_.position()] = draft_.step();
  }
  steps_ = std::move(steps);
  spans_ = std::move(spans);
  refreshed(spans_.size());
}

bool StepRows::isKept(int row) const {
  return row >= 0 && row < std::ssize(spans_) &&
         spans_[row].first < session_.snapshot().steps.size();
}

int StepRows::rowOf(std::size_t position) const {
  for (auto row = static_cast<int>(spans_.size()); row-- > 0;) {
    if (spans_[row].first <= position && position < spans_[row].end()) return row;
  }
  return -1;
}

void StepRows::toggleFold(int row) {
  if (unfolded_.erase(spans_.at(row).first) == 0) unfolded_.insert(spans_[row].first);
  refresh();
}

void StepRows::erase(int row) {
  if (row < 0) return;
  if (!isKept(row)) return draft_.discard();
  const Span span = spans_[row];
  const QString name = tr("Delete %1").arg(titleOf(span));
  if (draft_.isOpen() && draft_.position() == span.first) draft_.discard();
  session_.keep(Splice{span.first, partOf(draft_.finishEditing(), span.first, span.count), {}},
                name);
}

void StepRows::relocate(int row, std::size_t position) {
  if (!isKept(row)) return;
  const Span span = spans_[row];
  if (position >= span.first && position <= span.end()) return;
  const QString name = tr("Move %1").arg(titleOf(span));
  const std::size_t low = std::min(position, span.first);
  const Steps passed = partOf(draft_.finishEditing(), low, std::max(position, span.end()) - low);
  Steps turned = passed;
  const auto pivot =
      static_cast<std::ptrdiff_t>(position < span.first ? span.first - low : span.count);
  std::ranges::rotate(turned, turned.begin() + std::min(pivot, std::ssize(turned)));
  Q_EMIT relocating(position < span.first ? position : low + turned.size() - span.count);
  session_.keep(Splice{low, passed, turned}, name);
}

QString StepRows::titleOf(const Span& span) const {
  if (span.count == 1) return namingOf(steps_[span.first]).title;
  if (isStroke(steps_[span.first])) return tr("%1 strokes").arg(span.count);
  return steps_[span.first + 1].find<Level>("label") == 0 ? tr("Remove island") : tr("Grow");
}

QString StepRows::textOf(const Span& span) const {
  if (span.count == 1) {
    const Step& step = steps_[span.first];
    const QString chosen = describeChoices(session_.snapshot(), span.first, step);
    return QString("%1%2. %3%4")
        .arg(span.inRun ? "      " : "", QString::number(span.first + 1), summaryOf(step),
             chosen.isEmpty() ? chosen : " \u2192 " + chosen);
  }
  const QChar arrow(unfolded_.contains(span.first) ? u'\u25BE' : u'\u25B8');
  return QString("%1-%2. %3 %4").arg(span.first + 1).arg(span.end()).arg(titleOf(span), arrow);
}

QString StepRows::timeOf(const Span& span) const {
  const Snapshot& document = session_.snapshot();
  if (checkStateOf(partOf(steps_, span.first, span.count)) == Qt::Unchecked) return tr("off");
  if (span.end() > document.stepSeconds.size()) return {};
  double seconds = 0;
  for (std::size_t i = span.first; i < span.end(); ++i) seconds += document.stepSeconds[i];
  if (seconds >= 1) return tr("%1 s").arg(seconds, 0, 'f', 1);
  return tr("%1 ms").arg(1000 * seconds, 0, 'f', seconds < 0.01 ? 1 : 0);
}

QVariant StepRows::cell(int row, int column, int role) const {
  const Span& span = spans_.at(row);
  const bool isTime = column == 1;
  switch (role) {
    case Qt::DisplayRole:
      return isTime ? timeOf(span) : textOf(span);
    case Qt::ToolTipRole:
      return span.count > 1 ? tr("Click to fold or unfold") : plainTip(textOf(span));
    case Qt::CheckStateRole:
      if (isTime || !isKept(row)) return {};
      return checkStateOf(partOf(steps_, span.first, span.count));
    case Qt::TextAlignmentRole:
      return (Qt::AlignVCenter | (isTime ? Qt::AlignRight : Qt::AlignLeft)).toInt();
    case Qt::ForegroundRole:
      if (!isTime && (span.count > 1 || steps_[span.first].isOn())) return {};
      return QGuiApplication::palette().placeholderText();
    case Qt::FontRole: {
      QFont font;
      font.setItalic(draft_.isModified() && span.count == 1 && draft_.position() == span.first);
      return font;
    }
    default:
      return {};
  }
}

bool StepRows::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole || !isKept(index.row())) return false;
  const Span span = spans_[index.row()];
  const bool on = value.toInt() == Qt::Checked;
  const QString name = (on ? tr("Switch on %1") : tr("Switch off %1")).arg(titleOf(span));
  const Steps old = partOf(draft_.finishEditing(), span.first, span.count);
  Steps switched = old;
  for (Step& step : switched) step.setOn(on);
  session_.keep(Splice{span.first, old, switched}, name);
  return true;
}

Qt::ItemFlags StepRows::flags(const QModelIndex& index) const {
  if (!index.isValid()) return Qt::ItemIsDropEnabled;
  const Qt::ItemFlags usual = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
  return isKept(index.row()) ? usual | Qt::ItemIsUserCheckable | Qt::ItemIsDragEnabled : usual;
}

QStringList StepRows::mimeTypes() const { return {kRowType}; }

QMimeData* StepRows::mimeData(const QModelIndexList& indexes) const {
  auto* dragged = new QMimeData;
  dragged->setData(kRowType, QByteArray::number(indexes.front().row()));
  return dragged;
}

bool StepRows::dropMimeData(const QMimeData* dropped, Qt::DropAction /*action*/, int row,
                            int /*column*/, const QModelIndex& /*parent*/) {
  relocate(dropped->data(kRowType).toInt(),
           isKept(row) ? spans_[row].first : session_.snapshot().steps.size());
  return false;  // the rows move once the steps have run in their new order
}

}  // namespace vxs::ui
