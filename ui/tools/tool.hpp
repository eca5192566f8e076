#pragma once

#include "ui/viewmodel/scene.hpp"

#include "ui/tools/view_geometry.hpp"

class QColor;
class QPainter;

namespace vxs::ui {

class Measurements;
class StepDraft;

enum class ToolKind {
  Navigate,
  WindowLevel,
  Brush,
  Eraser,
  Scissors,
  Grow,
  Lesion,
  KeepComponent,
  RemoveComponent,
  Ruler,
  Angle,
  Statistics,
  Curve,
  Arrow,
  Text
};

/// The user's settings for the interactive tools.
struct ToolOptions {
  ToolKind tool = ToolKind::Navigate;
  Level label = 1;                  ///< The active label, for tools and new steps.
  double diameterMm = 1;            ///< The brush diameter, using the assumed spacing if need be.
  bool ball = false;                ///< Whether brushes and measured regions are balls, not discs.
  std::optional<ValueRange> range;  ///< Limits the brush and region growing to these values.
  std::optional<Level> within;      ///< Limits the brush to the voxels of this label.
  double tolerance = 0;             ///< With no `range`, growing takes the clicked value +/- this.
  double lesionPercent = 40;        ///< A lesion's threshold, as a percentage of its maximum.
  std::string overwrite = "share";
  std::string cutAction = "erase-inside";
  bool cutOneSlice = false;
};

/// The application objects that tools read and change.
struct ToolContext {
  Session& session;
  Scene& scene;
  StepDraft& draft;
  Measurements& measurements;
  const ToolOptions& options;

  Grid source() const { return session.snapshot().scan->wholeGrid(); }
  const Grid& grid() const { return session.snapshot().shown.grid; }
  QColor labelColour() const;
  /// Makes a step of this operation on the active label and the chosen image. Throws an `Error` if
  /// the label is locked.
  Step labellingStep(Editor editor) const;
};

/// Throws an `Error` if the label is locked, with advice on how to unlock it.
void requireUnlocked(Level label, const LabelStyles& styles);

struct Pointer {
  ViewGeometry view;
  QPointF pixel;

  glm::dvec3 position() const { return view.position(pixel); }
};

/// An interactive tool, which handles the left mouse button in the views and draws over them.
/// Throwing an `Error` ends its gesture and shows the message to the user.
class Tool {
 public:
  explicit Tool(const ToolContext& context) : context_(context) {}
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;
  virtual ~Tool() = default;

  /// Returns true to take the gesture. The tool then gets the drags, and `release` or `abort`.
  virtual bool press(const Pointer& pointer) = 0;
  virtual void drag(const Pointer& /*pointer*/) {}
  virtual void release(const Pointer& /*pointer*/) {}
  /// Reports a move with no button down. The argument is null once the pointer has left the views.
  virtual void hover(const Pointer* /*pointer*/) {}
  /// Cancels an unfinished gesture, and returns whether there was one.
  virtual bool abort() { return false; }
  /// Reports that all queued work has ended.
  virtual void settle() {}
  virtual void paint(QPainter& /*painter*/, const ViewGeometry& /*view*/) const {}

 protected:
  const ToolContext& context() const { return context_; }
  /// The step's point under the pointer, at the centre of the slice's voxel layer.
  glm::dvec3 pointAt(const Pointer& pointer) const;

 private:
  ToolContext context_;
};

// Each tool acts only when the options select it, but the edited step's handles always act.
std::unique_ptr<Tool> makeDraftHandles(const ToolContext& context);
std::unique_ptr<Tool> makeMoveHandles(const ToolContext& context);
std::unique_ptr<Tool> makeLandmarkTool(const ToolContext& context);
std::unique_ptr<Tool> makeMeasuringTool(const ToolContext& context);
std::unique_ptr<Tool> makeBrush(const ToolContext& context);
std::unique_ptr<Tool> makeScissors(const ToolContext& context);
std::unique_ptr<Tool> makeComponentTool(const ToolContext& context);
std::unique_ptr<Tool> makeLesionTool(const ToolContext& context);

}  // namespace vxs::ui
