#pragma once

#include "ui/viewmodel/scene.hpp"

#include <QMainWindow>
#include "volume/pipeline/volume_catalogue.hpp"

namespace vxs::ui {

class MessageBar;
class StepsPanel;
class ViewGrid;
struct AppContext;

/// Lays out the views, panels and menus of a `AppContext`, and shows its dialogs and messages.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// Throws an `Error` if there is no OpenGL, or the engine cannot start.
  explicit MainWindow(const BackendFactory& makeBackend);
  ~MainWindow() override;

  /// Opens a scan or a workspace, without asking about unsaved changes.
  void open(const OpenRequest& request);
  /// Offers any work that an earlier window left unsaved. Calls `otherwise` if none is recovered.
  void offerRecovery(const std::function<void()>& otherwise = {});
  /// Opens the first input, unless the user recovers a workspace instead. Recovery is offered
  /// first, because opening the input may show dialogs of its own.
  void start(const OpenRequest& request);
  AppContext& app() { return *app_; }
  Session& session();
  Scene& scene();

  bool eventFilter(QObject* receiver, QEvent* event) override;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void setInitialSize();
  void addViews();
  void addDocks();
  void addMenus();
  void addToolBars();
  void connectMessages();
  void connectQuestions();
  void showTitle();
  void showScanNotices();
  void showError(const QString& message);
  void showNotices(const QStringList& notices);

  std::unique_ptr<AppContext> app_;
  ViewGrid* views_;
  MessageBar* messages_;
  StepsPanel* steps_;
  QList<QAction*> rareTools_;    ///< The tools that show only their icons in a narrow window.
  QByteArray defaultDockState_;  ///< The default dock layout, for resetting the panels.
  bool closeAfterExport_ = false;
  bool mayClose_ = false;
};

}  // namespace vxs::ui
