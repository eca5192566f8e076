#include "ui/panels/steps/step_search.hpp"

#include <QCoreApplication>
#include <QKeyEvent>
#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>

#include "ui/widgets/icons.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// Ranks how well an operation matches the query: 0 is best, and nothing means no match.
std::optional<int> rankOf(const Operation& operation, const QString& query) {
  const QString title = toQt(operation.title).toLower();
  const QString name = toQt(operation.name);
  if (title == query || name == query) return 0;
  if (title.startsWith(query) || name.startsWith(query)) return 1;
  QString text = title + " " + name + " " + toQt(operation.keywords);
  const QStringList words = query.split(' ');
  for (const int rank : {2, 3}) {
    if (std::ranges::all_of(words, [&](const QString& word) { return text.contains(word); }))
      return rank;
    text +=
        toQt(" " + operation.category + " " + operation.help + " " + operation.details).toLower();
  }
  return std::nullopt;
}

/// Draws a search result as a title above one line of help, and a heading as a bar.
class MatchDelegate final : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {0, (index.flags() == Qt::NoItemFlags ? 1 : 2) * option.fontMetrics.height() + 8};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    if (index.flags() == Qt::NoItemFlags) {
      painter->fillRect(option.rect, option.palette.button());
      painter->setPen(option.palette.color(QPalette::Active, QPalette::Text));
      return painter->drawText(option.rect, Qt::AlignCenter, index.data().toString());
    }
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    if (selected) painter->fillRect(option.rect, option.palette.highlight());
    const QRect text = option.rect.adjusted(6, 4, -4, -4);
    painter->setPen(option.palette.color(QPalette::Text));
    painter->drawText(text, Qt::AlignTop, index.data().toString());
    if (!selected) painter->setPen(option.palette.color(QPalette::PlaceholderText));
    painter->drawText(text, Qt::AlignBottom,
                      option.fontMetrics.elidedText(index.data(Qt::ToolTipRole).toString(),
                                                    Qt::ElideRight, text.width()));
  }
};

}  // namespace

StepSearch::StepSearch() : matches_(new QListWidget) {
  setObjectName("add-step");
  setAccessibleName(tr("Add a step"));
  setPlaceholderText(tr("Add a step: click, or type to search"));
  addAction(iconNamed("search"), LeadingPosition);
  matches_->setObjectName("matches");
  matches_->setItemDelegate(new MatchDelegate(matches_));
  matches_->setFocusPolicy(Qt::NoFocus);
  matches_->hide();
  connect(this, &QLineEdit::textEdited, this, &StepSearch::start);
  connect(matches_, &QListWidget::clicked, this,
          [this](const QModelIndex& index) { choose(index.row()); });
}

void StepSearch::start() {
  setFocus();
  active_ = true;
  listMatches();
  Q_EMIT searching(true);
}

bool StepSearch::stop() {
  if (!std::exchange(active_, false)) return false;
  clear();
  Q_EMIT searching(false);
  return true;
}

void StepSearch::listMatches() {
  const QString query = text().simplified().toLower();
  std::vector<const Operation*> listed;
  for (const Operation& operation : operations()) {
    if (rankOf(operation, query)) listed.push_back(&operation);
  }
  std::ranges::stable_sort(listed, {}, [&](const Operation* one) -> std::ptrdiff_t {
    if (!query.isEmpty()) return rankOf(*one, query).value_or(0);
    return std::ranges::find(operations(), one->category, &Operation::category) -
           operations().begin();
  });
  matches_->clear();
  found_.clear();
  const auto addHeading = [this](const QString& text) {
    (new QListWidgetItem(text, matches_))->setFlags({});
    found_.push_back(nullptr);
  };
  for (const Operation* operation : listed) {
    if (query.isEmpty() && (found_.empty() || found_.back()->category != operation->category))
      addHeading(toQt(operation->category));
    auto* item = new QListWidgetItem(toQt(operation->title), matches_);
    item->setToolTip(toQt(operation->help).remove('`'));
    found_.push_back(operation);
  }
  if (listed.empty()) addHeading(tr("No step matches"));
  matches_->setCurrentRow(listed.empty() ? -1 : (query.isEmpty() ? 1 : 0));
}

void StepSearch::choose(int row) {
  if (!active_ || row < 0 || row >= std::ssize(found_) || found_[row] == nullptr) return;
  const Operation& operation = *found_[row];
  stop();
  clearFocus();
  Q_EMIT chosen(operation);
}

void StepSearch::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
      if (!active_) return start();
      QCoreApplication::sendEvent(matches_, event);
      return;
    case Qt::Key_Return:
    case Qt::Key_Enter:
      return choose(matches_->currentRow());
    default:
      QLineEdit::keyPressEvent(event);
  }
}

void StepSearch::mousePressEvent(QMouseEvent* event) {
  QLineEdit::mousePressEvent(event);
  if (!text().isEmpty() || !stop()) start();
}

void StepSearch::focusOutEvent(QFocusEvent* event) {
  QLineEdit::focusOutEvent(event);
  if (event->reason() != Qt::PopupFocusReason && !matches_->underMouse()) stop();
}

}  // namespace vxs::ui
