#pragma once

#include "ui/model/scene.hpp"

#include "ui/tools/view_geometry.hpp"

class QColor;
class QPainter;

namespace vxs::ui {

class Measurements;
class StepDraft;

enum class ToolKind {
  Navigate,
  Brush,
  Eraser,
  Scissors,
  Grow,
  KeepPiece,
  RemovePiece,
  Ruler,
  Angle,
  Statistics
};

/// What the user has chosen for the tools.
struct ToolOptions {
  ToolKind tool = ToolKind::Navigate;
  Level label = 1;                  ///< That they work on, and that new steps start with.
  double diameterMm = 1;            ///< By the assumed spacing, if the true one is unknown.
  bool ball = false;                ///< For a brush and a region of statistics; or else a disc.
  std::optional<ValueRange> range;  ///< The only values that a brush and growing touch.
  double tolerance = 0;             ///< Round the clicked value, for growing without a range.
  bool overwrite = true;
  std::string cutAction = "erase-inside";
  bool cutOneSlice = false;
};

/// What tools read and change.
struct ToolContext {
  Session& session;
  Scene& scene;
  StepDraft& draft;
  Measurements& measurements;
  const ToolOptions& options;

  Grid source() const { return session.snapshot().scan->wholeGrid(); }
  const Grid& grid() const { return session.snapshot().shown.grid; }
  QColor labelColour() const;
  /// A step of this operation on the chosen label. Throws an `Error` if that is locked.
  Step labellingStep(std::string_view operation) const;
};

/// Throws an `Error` that tells the user how to unlock it.
void requireUnlocked(Level label, const LabelStyles& styles);

struct Pointer {
  ViewGeometry view;
  QPointF pixel;

  glm::dvec3 position() const { return view.position(pixel); }
};

/// Works with the left button in the views, and draws over them. It may throw an `Error` for the
/// user, which ends its gesture.
class Tool {
 public:
  explicit Tool(const ToolContext& context) : context_(context) {}
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;
  virtual ~Tool() = default;

  /// Returns whether it takes the gesture. It then gets the drags, and the release or `abort`.
  virtual bool press(const Pointer& pointer) = 0;
  virtual void drag(const Pointer& /*pointer*/) {}
  virtual void release(const Pointer& /*pointer*/) {}
  /// With no button down; null once the pointer has left the views.
  virtual void hover(const Pointer* /*pointer*/) {}
  /// Drops what is unfinished. Returns whether there was any.
  virtual bool abort() { return false; }
  virtual void paint(QPainter& /*painter*/, const ViewGeometry& /*view*/) const {}

 protected:
  const ToolContext& context() const { return context_; }

 private:
  ToolContext context_;
};

// Each is idle unless the options choose it; a draft's handles work with any tool.
std::unique_ptr<Tool> makeDraftHandles(const ToolContext& context);
std::unique_ptr<Tool> makeMeasuringTool(const ToolContext& context);
std::unique_ptr<Tool> makeBrush(const ToolContext& context);
std::unique_ptr<Tool> makeScissors(const ToolContext& context);
std::unique_ptr<Tool> makePieceTool(const ToolContext& context);

}  // namespace vxs::ui
