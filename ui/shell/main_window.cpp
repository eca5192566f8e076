#include "ui/shell/main_window.hpp"

#include "ui/dialogs/workspace_prompts.hpp"
#include "ui/views/view_grid.hpp"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QToolBar>

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/bars.hpp"
#include "ui/panels/display/display_panel.hpp"
#include "ui/panels/display/images_panel.hpp"
#include "ui/panels/message_bar.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/panels/roi_bar.hpp"
#include "ui/panels/steps/first_moves.hpp"
#include "ui/panels/steps/step_search.hpp"
#include "ui/panels/steps/steps_panel.hpp"
#include "ui/shell/menus.hpp"
#include "ui/widgets/number_box.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// A stored arrangement of the panels is restored only if it has this version.
constexpr int kPanelsVersion = 1;

QString droppedFile(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

/// Commits the text being typed in a spin box or table cell. Qt does that only on focus loss, which
/// a shortcut, a tool button or closing the window does not cause.
void takeTypedText() {
  QWidget* focused = QApplication::focusWidget();
  if (auto* box = qobject_cast<NumberBox*>(focused)) return box->takeTypedText();
  if (qobject_cast<QLineEdit*>(focused) == nullptr) return;
  for (QWidget* holder = focused; holder != nullptr; holder = holder->parentWidget()) {
    if (qobject_cast<QAbstractItemView*>(holder) != nullptr) return focused->clearFocus();
  }
}

}  // namespace

MainWindow::MainWindow(const BackendFactory& makeBackend)
    : app_(std::make_unique<AppContext>(makeBackend)),
      views_(new ViewGrid(scene())),
      messages_(new MessageBar(*views_)),
      steps_(new StepsPanel(session(), app_->draft)) {
  setWindowTitle("Voxelsmith");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  addViews();
  addDocks();
  addMenus();
  addToolBars();
  setStatusBar(makeStatusBar(*app_));
  connectMessages();
  connectQuestions();
  QCoreApplication::instance()->installEventFilter(this);

  defaultDockState_ = saveState();
  const QSettings& stored = app_->preferences.stored();
  if (!restoreGeometry(stored.value("geometry").toByteArray())) setInitialSize();
  restoreState(stored.value("panels").toByteArray(), kPanelsVersion);
  findChild<QDockWidget*>("mesh-dock")->hide();  // a mesh would hide the next scan's volume
}

// Deletes the widgets first: they refer to the `AppContext`, which Qt's cleanup would outlast.
MainWindow::~MainWindow() {
  while (auto* child = findChild<QWidget*>({}, Qt::FindDirectChildrenOnly)) delete child;
}

void MainWindow::open(const OpenRequest& request) { app_->workspaces.open(request); }
Session& MainWindow::session() { return app_->session; }
Scene& MainWindow::scene() { return app_->scene; }

void MainWindow::offerRecovery(const std::function<void()>& otherwise) {
  offerJournalRecovery(this, *app_, otherwise);
}

void MainWindow::start(const OpenRequest& request) {
  offerRecovery([this, request] { open(request); });
}

void MainWindow::setInitialSize() {
  constexpr QSize kWanted(1440, 900);
  constexpr QSize kFrame(16, 48);  // an estimate, as the frame's size is unknown until shown
  resize(kWanted.boundedTo(screen()->availableSize() - kFrame));
  if (size() != kWanted) setWindowState(Qt::WindowMaximized);
}

void MainWindow::addViews() {
  for (View* view : views_->findChildren<View*>()) app_->tools.attach(*view);
  setCentralWidget(
      widgetOf(vbox({new RoiBar(*app_), {views_, 1}, makeTimeBar(*app_)}, kNoMargins, 2)));
}

void MainWindow::addDocks() {
  const int line = fontMetrics().height();
  const auto dock = [&](const char* name, const QString& title, Qt::DockWidgetArea area) {
    auto* frame = named(name, new QDockWidget(title, this));
    if (area != Qt::BottomDockWidgetArea) frame->setMinimumWidth(21 * line);
    addDockWidget(area, frame);
    return frame;
  };
  QDockWidget* steps = dock("steps-dock", tr("Steps"), Qt::LeftDockWidgetArea);
  QDockWidget* images = dock("images-dock", tr("Images"), Qt::RightDockWidgetArea);
  QDockWidget* labels = dock("labels-dock", tr("Labels"), Qt::RightDockWidgetArea);
  QDockWidget* measure = dock("measure-dock", tr("Measure"), Qt::RightDockWidgetArea);
  QDockWidget* display = dock("display-dock", tr("Display"), Qt::RightDockWidgetArea);
  QDockWidget* mesh = dock("mesh-dock", tr("Mesh"), Qt::RightDockWidgetArea);
  QDockWidget* table = dock("table-dock", tr("Label table"), Qt::BottomDockWidgetArea);
  QDockWidget* components = dock("pieces-dock", tr("Components"), Qt::BottomDockWidgetArea);
  QDockWidget* curves = dock("curves-dock", tr("Time curves"), Qt::BottomDockWidgetArea);
  QDockWidget* reformation =
      dock("reformation-dock", tr("Curved reformation"), Qt::BottomDockWidgetArea);
  table->toggleViewAction()->setShortcut(QKeySequence("Ctrl+T"));
  components->toggleViewAction()->setShortcut(QKeySequence("Ctrl+Shift+T"));

  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  splitDockWidget(labels, images, Qt::Vertical);
  for (QDockWidget* other : {measure, display, mesh}) tabifyDockWidget(images, other);
  for (QDockWidget* other : {components, curves, reformation}) tabifyDockWidget(table, other);
  for (QDockWidget* rare : {mesh, table, components, curves, reformation}) rare->hide();

  // The panels come last, or the window would start wide enough for all of them side by side.
  reformation->setWidget(makeReformationPanel(*app_, *reformation));
  images->setWidget(makeImagesPanel(*app_));
  curves->setWidget(makeCurvesPanel(*app_, *curves));
  steps->setWidget(steps_);
  labels->setWidget(makeLabelsPanel(*app_));
  measure->setWidget(makeMeasurePanel(*app_));
  display->setWidget(makeDisplayPanel(*app_));
  mesh->setWidget(makeMeshPanel(*app_, *mesh));
  table->setWidget(makeLabelTable(*app_));
  components->setWidget(makeComponentsPanel(*app_, *components));
  display->raise();
  resizeDocks({steps, display}, {23 * line, 23 * line}, Qt::Horizontal);
  resizeDocks({labels, display}, {14 * line, 30 * line}, Qt::Vertical);
}

void MainWindow::addMenus() {
  addFileMenu(*this, *app_);
  addEditMenu(*this, *app_, steps_->search());
  addToolsMenu(*this, *app_);
  addViewMenu(*this, *app_, *views_, [this] { restoreState(defaultDockState_); });
  addHelpMenu(*this, *app_);
  QLabel* patient = named("patient", plainLabel());
  patient->setContentsMargins(0, 0, 8, 0);
  menuBar()->setCornerWidget(patient);
  auto* recipes = new QMenu(tr("Recipe"), steps_);
  for (const char* name : {"run-recipe", "save-recipe"})
    recipes->addAction(findChild<QAction*>(name));
  addShippedRecipes(*recipes, *app_);
  steps_->showWhileEmpty(makeFirstMoves(*app_));
  steps_->offer(findChild<QAction*>("compare"));
  steps_->offer(recipes->menuAction());
  connect(&steps_->search(), &StepSearch::chosen, &app_->tools, &ToolManager::addStep);
}

void MainWindow::addToolBars() {
  const auto addBar = [this](const char* name, Qt::ToolButtonStyle style) {
    QToolBar* bar = named(name, addToolBar(name));
    bar->setMovable(false);
    bar->setToolButtonStyle(style);
    bar->setIconSize(QSize(1, 1) * (fontMetrics().height() + 3));
    return bar;
  };
  QToolBar* files = addBar("file-bar", Qt::ToolButtonIconOnly);
  for (const char* name : {"open-file", "open-folder", "save", "undo", "redo"})
    files->addAction(findChild<QAction*>(name));
  QToolBar* tools = addBar("tool-bar", Qt::ToolButtonTextBesideIcon);
  tools->addSeparator();
  for (QAction* action : findChild<QMenu*>("tools-menu")->actions()) {
    if (action->isSeparator() || !action->icon().isNull()) tools->addAction(action);
    if (action->priority() == QAction::LowPriority) rareTools_ << action;
  }
  for (const char* name : {"table-dock", "pieces-dock"})
    tools->addAction(findChild<QDockWidget*>(name)->toggleViewAction());
  addToolBarBreak();
  addBar("options-bar", Qt::ToolButtonIconOnly)->addWidget(makeOptionsBar(*app_));
}

void MainWindow::connectMessages() {
  Session* emitter = &session();
  for (const auto signal : {&Session::opened, &Session::sourceChanged})
    connect(emitter, signal, this, &MainWindow::showScanNotices);
  connect(emitter, &Session::changed, this, [this] {
    // A change clears the error message, except in a drag, whose previews would clear it unread.
    if (messages_->showsError() && !app_->tools.isDragging()) messages_->hide();
  });
  connect(emitter, &Session::failed, this, &MainWindow::showError);
  connect(emitter, &Session::noticed, this, &MainWindow::showNotices);
  connect(&scene(), &Scene::failed, messages_, &MessageBar::showError);
  connect(views_, &ViewGrid::failed, messages_, &MessageBar::showError);
  connect(&app_->tools, &ToolManager::failed, messages_, &MessageBar::showError);
  connect(&app_->exports, &ExportController::exported, this,
          [this](const QString& /*message*/, const QStringList& notices) {
            if (!notices.isEmpty() || messages_->showsError()) showNotices(notices);
          });
  connect(&app_->workspaces, &WorkspaceManager::changed, this, &MainWindow::showTitle);
  connect(&app_->preferences, &Preferences::privacyChanged, this, &MainWindow::showTitle);
  connect(&app_->workspaces, &WorkspaceManager::used, &app_->preferences,
          &Preferences::addRecentFile);
}

void MainWindow::connectQuestions() {
  connect(&session(), &Session::finished, this, [this] {
    if (std::exchange(closeAfterExport_, false) && !messages_->showsError()) close();
  });
  connect(&app_->sources, &SourceController::needsRawLayout, this,
          std::bind_front(askForRawLayout, this, std::ref(*app_)));
  connect(&app_->sources, &SourceController::needsVolumeChoice, this,
          std::bind_front(askForVolume, this, std::ref(*app_)));
  connect(&app_->sources, &SourceController::needsGapFilled, this,
          [this](const QString& gap, const std::function<void()>& fill) {
            askAboutGap(this, app_->preferences.redacted(gap), fill);
          });
  connect(&app_->exports, &ExportController::needsFlattening, this,
          std::bind_front(askAboutOverlap, this));
  connect(&app_->workspaces, &WorkspaceManager::needsSource, this,
          std::bind_front(askForSource, this));
  connect(&app_->workspaces, &WorkspaceManager::labelsDiffer, this,
          std::bind_front(offerStoredLabels, this));
}

void MainWindow::showTitle() {
  if (scene().isEmpty()) return;
  const Snapshot& document = session().snapshot();
  const bool hidden = app_->preferences.hidesPatient();
  const Path& path = app_->workspaces.file().empty() ? document.path : app_->workspaces.file();
  const Path last = path.has_filename() ? path.filename() : path.parent_path().filename();
  // The file name is hidden with the patient details, as files are often named after patients.
  const QString name =
      last.empty() ? tr("Sample") : (hidden ? tr("Scan") : toQt(displayName(last)));
  const QString series = hidden || last.empty() ? QString() : toQt(document.scan->info.description);
  setWindowTitle(tr("%1%2%3 - Voxelsmith")
                     .arg(name, app_->workspaces.hasUnsavedChanges() ? "*" : "",
                          series.isEmpty() ? series : " - " + series));
  auto* patient = findChild<QLabel*>("patient");
  const QString details = hidden ? tr("Patient details hidden") : toQt(document.patient);
  if (patient->text() == details) return;
  patient->setText(details);
  menuBar()->setCornerWidget(patient);  // makes the menu bar adopt the label's new width
}

void MainWindow::showScanNotices() {
  const Scan& scan = *session().snapshot().scan;
  QStringList notices;
  for (const std::string& notice : noticesOf(scan, mayBePatient(scan)))
    notices.push_back(toQt(notice));
  if ((!scan.grid.oriented && mayBePatient(scan)) || !scan.grid.spacingKnown)
    notices.push_back(tr("To set what is unknown, choose File, Spacing and orientation."));
  showNotices(notices);
}

void MainWindow::showError(const QString& message) {
  messages_->showError(app_->preferences.redacted(message));
}

void MainWindow::showNotices(const QStringList& notices) {
  messages_->showNotices({app_->preferences.redacted(notices.join('\n'))});
}

void MainWindow::closeEvent(QCloseEvent* event) {
  takeTypedText();
  if (app_->exports.isExporting()) {
    event->ignore();
    closeAfterExport_ = true;
    messages_->showNotices({tr("The window will close when the export is done or cancelled.")});
    return;
  }
  if (!std::exchange(mayClose_, false) && mightLoseChanges(*app_)) {
    event->ignore();
    return confirmUnsavedChanges(this, *app_, [this] {
      mayClose_ = true;
      QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    });
  }
  session().cancel();
  app_->workspaces.discardJournal();
  QSettings& stored = app_->preferences.stored();
  stored.setValue("geometry", saveGeometry());
  stored.setValue("panels", saveState(kPanelsVersion));
}

void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  constexpr int kLinesForAllText = 125;
  const bool isWide = width() >= kLinesForAllText * fontMetrics().height();
  for (QAction* tool : rareTools_)
    tool->setPriority(isWide ? QAction::NormalPriority : QAction::LowPriority);
}

bool MainWindow::eventFilter(QObject* receiver, QEvent* event) {
  if (event->type() == QEvent::Shortcut || (event->type() == QEvent::MouseButtonPress &&
                                            qobject_cast<QAbstractButton*>(receiver) != nullptr))
    takeTypedText();
  // Keep Undo, Redo and Ctrl+E for the window; a focused spin box would otherwise consume them.
  if (event->type() != QEvent::ShortcutOverride || !receiver->isWidgetType()) return false;
  const QWidget* top = qobject_cast<QWidget*>(receiver)->window();
  if (top != this && qobject_cast<const QDockWidget*>(top) == nullptr) return false;
  const auto* key = dynamic_cast<QKeyEvent*>(event);
  return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo) ||
         key->keyCombination() == (Qt::ControlModifier | Qt::Key_E);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!droppedFile(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  takeTypedText();
  openSafely(this, *app_, toPath(droppedFile(*event)));
}

}  // namespace vxs::ui
