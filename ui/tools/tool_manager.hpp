#pragma once

#include "ui/tools/tool.hpp"

class QMouseEvent;
class QWidget;

namespace vxs::ui {

/// Routes the views' left-button events to the tools, and gives each view a transparent overlay to
/// draw on. The view gets the events that no tool takes, and drags with Shift or Ctrl.
class ToolManager : public QObject {
  Q_OBJECT

 public:
  ToolManager(Session& session, Scene& scene, StepDraft& draft, Measurements& measurements);

  void attach(View& view);
  const ToolOptions& options() const { return options_; }
  void setOptions(const ToolOptions& options);
  void choose(ToolKind tool);
  void chooseLabel(Level label);
  void scaleBrush(double factor);
  /// Opens a new step on the active label and the chosen image. A region starts around the
  /// crosshair, and a crop as the views' crop box. A new quantity gets an image of its own.
  void addStep(const Operation& operation);
  /// Like `addStep`, but opens the list's last such step again if that takes strokes.
  void startStep(const Operation& operation);
  /// Whether a tool is handling a drag.
  bool isDragging() const { return active_ != nullptr; }
  /// Drops an unfinished gesture. Returns whether there was one.
  bool abort();
  void paint(QPainter& painter, const View& view) const;

  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  void optionsChanged();
  /// Reports the pointer's position in patient coordinates, or nothing if it is not over a slice.
  void pointerMoved(const std::optional<glm::dvec3>& position);
  void failed(const QString& message);

 private:
  struct Overlay {
    QPointer<QWidget> widget;
    ViewGeometry drawnFor;
  };

  void adaptToScan();
  void adaptToGrid();
  void adaptToValues();
  void addCrop(const Step& crop);
  bool handle(View& view, const QMouseEvent& event);
  bool press(const Pointer& pointer, const QMouseEvent& event);
  void hover(const Pointer* pointer);
  void repaintOverlays();

  ToolOptions options_;
  ToolContext context_;
  std::vector<std::unique_ptr<Tool>> tools_;  ///< Tools are offered a press in this order.
  Tool* active_ = nullptr;
  /// True while a tool's press is held. The view gets none of that drag, even if the tool aborts.
  bool holdsButton_ = false;
  glm::dvec3 brushSpacing_{0};                  ///< The spacing that the brush size was chosen for.
  std::map<const QObject*, Overlay> overlays_;  ///< Each view's overlay.
};

}  // namespace vxs::ui
