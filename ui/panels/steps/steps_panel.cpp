#include "ui/panels/steps/steps_panel.hpp"

#include <QAction>
#include <QHeaderView>
#include <QKeyEvent>
#include <QListWidget>
#include <QMenu>
#include <QTimer>
#include <QToolButton>
#include <QTreeView>

#include "ui/panels/steps/step_editor.hpp"
#include "ui/panels/steps/step_rows.hpp"
#include "ui/panels/steps/step_search.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/icons.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// A list view that reports the row chosen by the keys, or by a click outside its check box.
class StepList final : public QTreeView {
 public:
  explicit StepList(std::function<void(int row, bool activated)> choose)
      : choose_(std::move(choose)) {
    connect(this, &QTreeView::clicked, this, [this](const QModelIndex& cell) {
      if (!ticked_) choose_(cell.row(), true);
    });
  }

  /// Skips `QTreeView`'s remeasuring of changed rows, since all rows have the same height.
  void dataChanged(const QModelIndex& first, const QModelIndex& last,
                   const QList<int>& roles) override {
    QAbstractItemView::dataChanged(first, last, roles);  // NOLINT(bugprone-parent-virtual-call)
  }

 protected:
  bool edit(const QModelIndex& cell, EditTrigger trigger, QEvent* event) override {
    ticked_ = QTreeView::edit(cell, trigger, event);
    return ticked_;
  }

  void keyPressEvent(QKeyEvent* event) override {
    const int before = currentIndex().row();
    if (event->key() == Qt::Key_Return && before >= 0) return choose_(before, true);
    if (event->key() == Qt::Key_Space) setCurrentIndex(currentIndex().siblingAtColumn(0));
    QTreeView::keyPressEvent(event);
    if (currentIndex().row() != before) choose_(currentIndex().row(), false);
  }

 private:
  std::function<void(int, bool)> choose_;
  bool ticked_ = false;
};

/// Delays the list's repaint until the views have drawn. The list changes with every stroke and
/// slider move, and takes as long to paint as the 3D view.
void paintAfterTheViews(QTreeView* list) {
  constexpr int kMillisecondsToDraw = 25;
  auto* pause = new QTimer(list);
  pause->setSingleShot(true);
  QWidget* rows = list->viewport();
  QObject::connect(pause, &QTimer::timeout, rows, [rows] { rows->setUpdatesEnabled(true); });
  QObject::connect(list->model(), &QAbstractItemModel::dataChanged, rows, [rows, pause] {
    if (pause->isActive()) return;
    rows->setUpdatesEnabled(false);
    pause->start(kMillisecondsToDraw);
  });
}

QTreeView* setUp(QTreeView* list, StepRows* rows) {
  list->setObjectName("steps");
  list->setAccessibleName(tr("Steps"));
  rows->setParent(list);
  list->setModel(rows);
  paintAfterTheViews(list);
  list->setRootIsDecorated(false);
  list->setUniformRowHeights(true);
  list->setAllColumnsShowFocus(true);
  list->setStyleSheet("QTreeView::item { padding: 2px 0 }");
  list->setDragDropMode(QAbstractItemView::InternalMove);
  list->setContextMenuPolicy(Qt::ActionsContextMenu);
  list->setMinimumHeight(6 * list->fontMetrics().height());
  list->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  QHeaderView* header = list->header();
  header->hide();
  header->setStretchLastSection(false);
  header->setSectionResizeMode(0, QHeaderView::Stretch);
  header->resizeSection(1, list->fontMetrics().horizontalAdvance("8888 ms") + 4);
  return list;
}

/// Makes a label that shows the steps' peak memory requirement, and warns if it does not fit.
QWidget* makeMemoryLabel(Session& session) {
  QLabel* label = named("memory-plan", wrappedLabel());
  const auto show = [label,
                     &budget = session.memoryPolicy().budget()](const MemoryRequirement& need) {
    const bool fits = budget.holds(need);
    label->setForegroundRole(fits ? QPalette::PlaceholderText : QPalette::WindowText);
    label->setText(fits ? tr("Needs at most %1").arg(toQt(budget.describe(need)))
                        : tr("This list may not fit: at worst it %1. A smaller region needs less.")
                              .arg(toQt(budget.shortfall(need))));
  };
  label->setToolTip(
      plainTip(tr("What the scan and these steps need, whatever the voxels are. Spare "
                  "memory also keeps earlier results, so that edits are quick.")));
  QObject::connect(&session, &Session::changed, label, [=, &session] {
    session.postQuery(label, [show](DocumentHost& host, Progress& /*progress*/) {
      const Document& document = host.document();
      return std::bind_front(
          show, host.memoryPolicy().memoryRequirement(document.shownSteps(), *document.scan()));
    });
  });
  return label;
}

QToolButton* buttonFor(QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setPopupMode(QToolButton::InstantPopup);
  if (action->menu() != nullptr) button->setMinimumWidth(button->sizeHint().width() + 16);
  if (action->isCheckable()) button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return button;
}

}  // namespace

StepsPanel::StepsPanel(Session& session, StepDraft& draft)
    : draft_(draft),
      search_(new StepSearch),
      rows_(new StepRows(session, draft)),
      list_(
          setUp(new StepList([this](int row, bool activated) { choose(row, activated); }), rows_)),
      buttons_(hbox({}, kNoMargins, 0)) {
  addListActions();
  buttons_->addStretch();
  QWidget* body = widgetOf(
      vbox({buttons_, {list_, 1}, makeMemoryLabel(session), makeStepEditor(session, draft)},
           kNoMargins, 4));
  setLayout(vbox({search_, {search_->matches(), 1}, {body, 1}}, {6, 4, 6, 6}));
  setEnabled(false);

  connect(search_, &StepSearch::searching, this, [this, body](bool on) {
    body->setVisible(!on);
    search_->matches()->setVisible(on);
  });
  connect(&session, &Session::opened, this, [this] { setEnabled(true); });
  connect(rows_, &StepRows::rowsInserted, this, [this] {
    if (!draft_.isOpen() && !list_->underMouse()) list_->scrollToBottom();
  });
  connect(&draft, &StepDraft::changed, this, [this] {
    if (draft_.isOpen()) select(rows_->rowOf(draft_.position()));
  });
  connect(rows_, &StepRows::relocating, this,
          [this](std::size_t position) { arriving_ = position; });
  connect(&session, &Session::finished, this, [this] {
    if (const auto position = std::exchange(arriving_, std::nullopt))
      select(rows_->rowOf(*position));
  });
}

void StepsPanel::showWhileEmpty(QWidget* widget) {
  list_->viewport()->setLayout(vbox({widget}, kNoMargins));
  const auto follow = [this, widget] { widget->setVisible(rows_->spans().empty()); };
  connect(rows_, &StepRows::rowsInserted, widget, follow, Qt::QueuedConnection);
  connect(rows_, &StepRows::rowsRemoved, widget, follow, Qt::QueuedConnection);
}

void StepsPanel::offer(QAction* action) { buttons_->addWidget(buttonFor(action)); }

void StepsPanel::addListActions() {
  const auto add = [this](const char* name, const QString& text, const char* keys,
                          const auto& act) {
    QAction* action = list_->addAction(iconNamed(name), text, QKeySequence(keys), this, act);
    action->setObjectName(name);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setToolTip(QString("%1 (%2)").arg(text, keys));
    offer(action);
    const auto enable = [this, action] { action->setEnabled(chosenRow() >= 0); };
    enable();
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, action, enable);
  };
  add("step-up", tr("Move the step up"), "Alt+Up", [this] { shift(-1); });
  add("step-down", tr("Move the step down"), "Alt+Down", [this] { shift(1); });
  add("delete", tr("Delete the step"), "Del", [this] {
    rows_->erase(chosenRow());
    list_->clearSelection();
  });
}

void StepsPanel::choose(int row, bool activated) {
  if (!rows_->isKept(row)) return;
  const StepRows::Span span = rows_->spans()[row];
  if (span.count == 1) return draft_.edit(span.first);
  draft_.finishEditing();
  if (activated) rows_->toggleFold(row);
  select(row);
}

void StepsPanel::shift(int direction) {
  const int row = chosenRow();
  if (row < 0 || arriving_) return;
  const std::vector<StepRows::Span>& spans = rows_->spans();
  const StepRows::Span own = spans[row];
  // A row moves past a whole group at once, unless it is itself inside an unfolded group.
  const auto gapTo = [&](const StepRows::Span& other) {
    const bool isThatWay = direction < 0 ? other.end() <= own.first : other.first >= own.end();
    if (!isThatWay || (own.inRun && other.count > 1)) return SIZE_MAX;
    return direction < 0 ? own.first - other.end() : other.first - own.end();
  };
  const auto neighbour = std::ranges::min_element(spans, {}, gapTo);
  if (gapTo(*neighbour) == SIZE_MAX || !rows_->isKept(static_cast<int>(neighbour - spans.begin())))
    return;
  rows_->relocate(row, direction < 0 ? neighbour->first : neighbour->end());
}

void StepsPanel::select(int row) {
  if (row < 0 || row == chosenRow()) return;
  list_->setCurrentIndex(rows_->index(row, 0));
  // Scroll later, because the editor that opens for this row takes some of the list's height.
  QMetaObject::invokeMethod(
      list_, [this] { list_->scrollTo(list_->currentIndex()); }, Qt::QueuedConnection);
}

int StepsPanel::chosenRow() const {
  const QModelIndexList chosen = list_->selectionModel()->selectedRows();
  return chosen.isEmpty() || chosen.front().row() >= std::ssize(rows_->spans())
             ? -1
             : chosen.front().row();
}

}  // namespace vxs::ui
