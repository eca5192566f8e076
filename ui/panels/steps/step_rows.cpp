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

/// Whether a step only names, colours or types a label. The Labels panel shows that, so it has no
/// row.
bool isUnlisted(const Step& step) {
  return step.isOn() && step.operation().editor == Editor::LabelStyle && !step.find<bool>("lock");
}

std::size_t listedCount(const Steps& steps, std::size_t first, std::size_t end) {
  return std::ranges::count_if(std::span(steps).subspan(first, end - first),
                               std::not_fn(isUnlisted));
}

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
  for (std::size_t next = end; next < steps.size() && isStroke(steps[first]); ++next) {
    if (isStroke(steps[next])) {
      end = next + 1;
    } else if (!isUnlisted(steps[next])) {
      break;
    }
  }
  return end;
}

/// What a step is called: its title for the Undo command, the start of its sentence if that is not
/// its operation's, and the parameters that this start makes redundant.
struct Naming {
  QString title;
  std::string_view start = {};
  std::vector<std::string_view> told = {};
};

/// Names a step after the tool or control that creates it, or else after its operation.
Naming namingOf(const Step& step) {
  const Editor editor = step.operation().editor;
  const auto has = [&](const char* parameter) { return step.argument(parameter) != Argument(); };
  if (isStroke(step) && step.get<bool>("erase")) return {tr("Eraser"), "Erase from {label}"};
  if (isStroke(step)) return {tr("Brush")};
  if (editor == Editor::SeedClick && !has("min") && !has("max") &&
      formatArgument(step.argument("within")) == formatArgument(step.argument("label")))
    return {tr("Keep island"), "Keep the island of {label} at {seed}", {"within"}};
  if (editor == Editor::LabelMerge && step.find<Level>("label") == 0)
    return {tr("Clear a label"), "Clear {from}", {"label"}};
  if (editor == Editor::LabelStyle && has("lock")) {
    const bool locks = step.get<bool>("lock");
    return {locks ? tr("Lock a label") : tr("Unlock a label"),
            locks ? "Lock {label}" : "Unlock {label}",
            {"name", "color", "category", "type"}};
  }
  if (step.has("classes") && has("classes"))
    return {toQt(step.operation().title), "Threshold into {classes} classes from {label}"};
  if (step.has("model") && has("model")) return {tr("Classify"), "Classify"};
  return {toQt(step.operation().title)};
}

Qt::CheckState checkStateOf(const Steps& steps) {
  if (std::ranges::all_of(steps, &Step::isOn)) return Qt::Checked;
  const auto isOff = [](const Step& step) { return !step.isOn() || isUnlisted(step); };
  return std::ranges::all_of(steps, isOff) ? Qt::Unchecked : Qt::PartiallyChecked;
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
  std::size_t number = 1;
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    end = endOfRun(steps, first);
    if (isUnlisted(steps[first])) continue;
    spans.push_back({first, end - first, number});
    const bool showsEach = end - first > 1 && unfolded_.contains(first);
    for (std::size_t i = first; i < end; ++i) {
      if (isUnlisted(steps[i])) continue;
      if (showsEach) spans.push_back({i, 1, number, true});
      ++number;
    }
  }
  if (draft_.isNew() && !draft_.isRegion()) {
    spans.push_back({steps.size(), 1, number});
    steps.push_back(draft_.step());
  } else if (draft_.isOpen() && draft_.position() < steps.size() &&
             &steps[draft_.position()].operation() == &draft_.step().operation()) {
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
  Splice change{span.first, partOf(draft_.finishEditing(), span.first, span.count), {}};
  std::ranges::copy_if(change.removed, std::back_inserter(change.inserted), isUnlisted);
  session_.keep(change, name);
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
  if (isStroke(steps_[span.first]))
    return tr("%1 strokes").arg(listedCount(steps_, span.first, span.end()));
  return steps_[span.first + 1].find<Level>("label") == 0 ? tr("Remove island") : tr("Grow");
}

QString StepRows::textOf(const Span& span) const {
  const Step& step = steps_[span.first];
  const LabelStyles& styles = session_.snapshot().shown.labelStyles;
  if (span.count == 1) {
    const Naming naming = namingOf(step);
    const QString chosen = describeChoices(session_.snapshot(), span.first, step);
    return QString("%1%2. %3%4")
        .arg(span.inRun ? "      " : "", QString::number(span.number),
             toQt(sentenceFor(step, styles, naming.start, naming.told)),
             chosen.isEmpty() ? chosen : " \u2192 " + chosen);
  }
  const QChar arrow(unfolded_.contains(span.first) ? u'\u25BE' : u'\u25B8');
  // A click's last step has its label, unless the click erases.
  LabelList labels;
  for (const Step& own : partOf(steps_, isStroke(step) ? span.first : span.end() - 1,
                                isStroke(step) ? span.count : 1)) {
    if (const Level label = own.find<Level>("label").value_or(0); label != 0 && !isUnlisted(own))
      labels.push_back(label);
  }
  QStringList names;
  for (const Level number : ascending(labels))
    names << toQt(nameOf(labelNumbered(number, styles).value_or(number), styles));
  const QString words = isStroke(step) ? tr("Paint %1 in %2").arg(names.join(", "), titleOf(span))
                                       : (titleOf(span) + ' ' + names.join(", ")).trimmed();
  return QString("%1-%2. %3 %4")
      .arg(span.number)
      .arg(span.number + listedCount(steps_, span.first, span.end()) - 1)
      .arg(words, arrow);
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
      return span.count > 1
                 ? tr("Click to fold or unfold")
                 : plainTip(textOf(span)) + plainTip(toQt(steps_[span.first].text()).left(200));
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
  for (Step& step : switched) step.setOn(on || isUnlisted(step));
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
