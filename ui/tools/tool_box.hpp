#pragma once

#include "ui/tools/tool.hpp"

class QMouseEvent;
class QWidget;

namespace vxs::ui {

/// Gives the tools the left button of the views, and a transparent sheet over each to draw on.
/// What no tool takes goes to the view, as does a drag with Shift or Ctrl.
class ToolBox : public QObject {
  Q_OBJECT

 public:
  ToolBox(Session& session, Scene& scene, StepDraft& draft, Measurements& measurements);

  void attach(View& view);
  const ToolOptions& options() const { return options_; }
  void setOptions(const ToolOptions& options);
  void choose(ToolKind tool);
  void chooseLabel(Level label);
  void scaleBrush(double factor);
  /// Starts a step on the chosen label. A region starts round the slices' crossing, and a crop
  /// as the views' crop box. A step that reshapes the label leaves the others alone.
  void addStep(const Operation& operation);
  /// Whether a tool has the button down.
  bool isDragging() const { return active_ != nullptr; }
  /// Drops an unfinished gesture. Returns whether there was one.
  bool abort();
  void paint(QPainter& painter, const View& view) const;

  bool eventFilter(QObject* watched, QEvent* event) override;

 Q_SIGNALS:
  void optionsChanged();
  /// Nothing unless the pointer is over a slice.
  void pointerMoved(const std::optional<glm::dvec3>& position);
  void failed(const QString& message);

 private:
  struct Sheet {
    QPointer<QWidget> widget;
    ViewGeometry drawnFor;
  };

  void suitScan();
  void suitGrid();
  void suitValues();
  void addCrop(const Step& crop);
  bool handle(const View& view, const QMouseEvent& event);
  bool press(const Pointer& pointer, const QMouseEvent& event);
  void hover(const Pointer* pointer);
  void repaintSheets();

  ToolOptions options_;
  ToolContext context_;
  std::vector<std::unique_ptr<Tool>> tools_;  ///< In the order in which they are offered a press.
  Tool* active_ = nullptr;
  /// The button is down for a tool. The view gets none of that drag, even if the tool drops it.
  bool holdsButton_ = false;
  glm::dvec3 suitedSpacing_{0};             ///< Of the source that the brush's size was chosen for.
  std::map<const QObject*, Sheet> sheets_;  ///< By view.
};

}  // namespace vxs::ui
