#include "ui/main_window.hpp"

#include "ui/views/view_grid.hpp"

#include <QCoreApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QScrollArea>
#include <QToolBar>
#include <QVBoxLayout>

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/display_panel.hpp"
#include "ui/panels/message_bar.hpp"
#include "ui/panels/status_bar.hpp"
#include "ui/panels/steps_panel.hpp"
#include "ui/text.hpp"

namespace vxs::ui {
namespace {

QString droppedFile(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

void showControls(QWidget* parent) {
  QMessageBox::information(
      parent, MainWindow::tr("Mouse"),
      MainWindow::tr("Left drag: turn the volume, or move the slices' crossing\n"
                     "Middle drag, or Shift and left drag: pan\n"
                     "Right drag, or Ctrl and wheel: zoom\n"
                     "Wheel: step through slices, or zoom in 3D\n"
                     "Double click: enlarge a view, and go back"));
}

void showAbout(QWidget* parent, const Session& session) {
  QMessageBox::about(parent, MainWindow::tr("About Voxelsmith"),
                     MainWindow::tr("Voxelsmith %1\nFor research, not for diagnosis.\n\n%2\n%3")
                         .arg(VOXELSMITH_VERSION, session.engineSummary(), session.engineReason()));
}

}  // namespace

MainWindow::MainWindow(const BackendFactory& makeBackend)
    : session_(makeBackend),
      scene_(session_),
      messages_(new MessageBar),
      steps_(new StepsPanel(session_)) {
  setWindowTitle("Voxelsmith");
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
  addPanels();
  addMenus();
  setStatusBar(new StatusBar(session_, scene_));
  connectSession();
  QCoreApplication::instance()->installEventFilter(this);
}

// The widgets refer to the session and the scene, and Qt would destroy them after those.
MainWindow::~MainWindow() { qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly)); }

void MainWindow::addPanels() {
  auto* views = new ViewGrid(scene_);
  connect(views, &ViewGrid::failed, messages_, &MessageBar::showError);
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addWidget(messages_);
  column->addWidget(views, 1);
  setCentralWidget(centre);

  const auto dock = [this](const QString& title, QWidget* panel) {
    auto* frame = new QDockWidget(title);
    frame->setFeatures(QDockWidget::DockWidgetMovable);
    panel->setMinimumWidth(26 * fontMetrics().height());
    frame->setWidget(panel);
    addDockWidget(Qt::RightDockWidgetArea, frame);
  };
  auto* scrolling = new QScrollArea;  // so that the window fits a small screen
  scrolling->setWidget(steps_);
  scrolling->setWidgetResizable(true);
  scrolling->setFrameShape(QFrame::NoFrame);
  scrolling->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  dock(tr("Steps"), scrolling);
  auto* display = new DisplayPanel(scene_);

  dock(tr("Display"), display);
}

void MainWindow::addMenus() {
  QToolBar* tools = addToolBar(tr("Tools"));
  tools->setMovable(false);
  const auto add = [&](QMenu* menu, const char* name, const QString& text, const QString& keys,
                       const auto& act) {
    QAction* action = menu->addAction(text, QKeySequence(keys), this, act);
    action->setObjectName(name);
    return action;
  };
  QMenu* file = menuBar()->addMenu(tr("&File"));
  QAction* openFile = add(file, "open-file", tr("&Open file\u2026"), "Ctrl+O",
                          [this] { askForFile(this, session_); });
  QAction* openFolder = add(file, "open-folder", tr("Open &folder\u2026"), "Ctrl+Shift+O",
                            [this] { askForFolder(this, session_); });
  add(file, "open-sample", tr("Open the &sample"), "", [this] { open({}); });
  QAction* others = add(file, "other-volumes", tr("Other &volumes of this input\u2026"), "Ctrl+B",
                        [this] { session_.listVolumes(); });
  file->addSeparator();
  QAction* importLabels = add(file, "import-labels", tr("&Import labels\u2026"), "Ctrl+I",
                              [this] { askForLabels(this, session_); });
  QAction* geometry = add(file, "geometry", tr("S&pacing and orientation\u2026"), "Ctrl+G",
                          [this] { askForGeometry(this, session_); });
  file->addSeparator();
  QAction* volume = add(file, "export-volume", tr("&Export volume\u2026"), "Ctrl+E",
                        [this] { askWhereToExport(this, session_, Role::Intensities); });
  QAction* labels = add(file, "export-labels", tr("Export &labels\u2026"), "Ctrl+Shift+E",
                        [this] { askWhereToExport(this, session_, Role::Labels); });
  add(file, "anonymize", tr("&Anonymize DICOM exports"), "", [this](bool on) {
    session_.setAnonymizing(on);
  })->setCheckable(true);
  file->addSeparator();
  add(file, "quit", tr("&Quit"), "Ctrl+Q", [this] { close(); });

  QMenu* edit = menuBar()->addMenu(tr("&Edit"));
  const auto previewing = [this] {
    return steps_->isEditing() || session_.snapshot().preview.has_value();
  };
  QAction* undo = add(edit, "undo", tr("&Undo"), "Ctrl+Z",
                      [=, this] { previewing() ? steps_->discard() : session_.undo(); });
  QAction* redo = add(edit, "redo", tr("&Redo"), "Ctrl+Shift+Z", [this] { session_.redo(); });
  redo->setShortcuts({redo->shortcut(), QKeySequence("Ctrl+Y")});

  QAction* reset = add(menuBar()->addMenu(tr("&View")), "reset-views", tr("&Reset views"), "Ctrl+0",
                       [this] { scene_.resetViews(); });
  QMenu* help = menuBar()->addMenu(tr("&Help"));
  add(help, "controls", tr("&Mouse"), "F1", [this] { showControls(this); });
  add(help, "about", tr("&About"), "", [this] { showAbout(this, session_); });

  for (const QList<QAction*>& group :
       {QList{openFile, openFolder}, {volume, labels}, {undo, redo}, {reset}}) {
    tools->addActions(group);
    tools->addSeparator();
  }
  const auto enable = [=, this] {
    const Snapshot& document = session_.snapshot();
    for (QAction* action : {volume, importLabels, geometry, reset})
      action->setEnabled(document.scan != nullptr);
    others->setEnabled(document.catalogue != nullptr);
    labels->setEnabled(document.shown.labels != nullptr);
    undo->setEnabled(document.canUndo || previewing());
    redo->setEnabled(document.canRedo && !steps_->isEditing());
  };
  enable();
  connect(&session_, &Session::changed, this, enable);
  connect(steps_, &StepsPanel::editingChanged, this, enable);
}

void MainWindow::connectSession() {
  connect(&session_, &Session::opened, this, [this] {
    const Snapshot& document = session_.snapshot();
    const Path name = document.path.has_filename() ? document.path.filename()
                                                   : document.path.parent_path().filename();
    setWindowTitle(
        tr("%1 - Voxelsmith").arg(name.empty() ? tr("Sample") : toQt(displayName(name))));
  });
  for (const auto signal : {&Session::opened, &Session::sourceChanged})
    connect(&session_, signal, this, &MainWindow::showScanNotices);
  connect(&session_, &Session::changed, this, [this] {
    if (messages_->showsError()) messages_->hide();
  });
  connect(&session_, &Session::failed, messages_, &MessageBar::showError);
  connect(&session_, &Session::finished, this, [this] {
    if (std::exchange(closeAfterExport_, false) && !messages_->showsError()) close();
  });
  connect(&session_, &Session::exported, this,
          [this](const QString& /*message*/, const QStringList& notices) {
            if (!notices.isEmpty() || messages_->showsError()) messages_->showNotices(notices);
          });
  connect(&session_, &Session::needsRawLayout, this,
          [this](const OpenRequest& request, const std::vector<RawGuess>& guesses) {
            askForRawLayout(this, session_, request, guesses);
          });
  connect(&session_, &Session::needsVolumeChoice, this,
          [this](const std::shared_ptr<Catalogue>& catalogue) {
            askForVolume(this, session_, catalogue);
          });
}

void MainWindow::showScanNotices() {
  const Scan& scan = *session_.snapshot().scan;
  QStringList notices;
  for (const std::string& notice : noticesOf(scan)) notices.push_back(toQt(notice));
  if (!scan.grid.oriented || !scan.grid.spacingKnown)
    notices.push_back(tr("To set what is unknown, choose File, Spacing and orientation."));
  messages_->showNotices(notices);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!session_.isExporting()) return;
  event->ignore();
  closeAfterExport_ = true;
  messages_->showNotices({tr("The window will close when the export is done or cancelled.")});
}

// A number box would keep Undo and Redo for its own text.
bool MainWindow::eventFilter(QObject* receiver, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride || !isAncestorOf(qobject_cast<QWidget*>(receiver)))
    return false;
  const auto* key = dynamic_cast<QKeyEvent*>(event);
  return key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!droppedFile(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) { open({toPath(droppedFile(*event))}); }

}  // namespace vxs::ui
