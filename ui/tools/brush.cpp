// The brush and the eraser: a drag in a slice is one `paint` step.

#include "ui/tools/tool.hpp"

#include <QPainter>
#include <glm/geometric.hpp>

#include "ui/tools/marks.hpp"
#include "ui/viewmodel/lengths.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "volume/analysis/probes.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {
namespace {

class Brush final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (!isChosen() || !pointer.view.isSlice) return false;
    const ToolOptions& options = context().options;
    Step stroke = context().labellingStep(Editor::Brush);
    stroke.set("radius", stepLength(options.diameterMm / 2, context().grid()));
    stroke.set("erase", options.tool == ToolKind::Eraser);
    if (!options.ball)
      stroke.set("normal", indexDirection(pointer.view.towardsViewer(), context().source()));
    if (options.range) {
      stroke.set("min", Intensity{options.range->low});
      stroke.set("max", Intensity{options.range->high});
    }
    if (options.within)
      stroke.set("within", argumentFor({*options.within}, ParameterType::Labels,
                                       context().session.snapshot().shown.labelStyles));
    stroke.set("points", Points{pointAt(pointer)});
    stroke.check();
    isInput_ = context().draft.takesStrokes();
    if (!isInput_) context().draft.finishEditing();
    if (options.overwrite == "share" && !options.within && isCorrection(stroke))
      stroke.set("overwrite", std::string("yes"));
    stroke_ = stroke;
    trail_ = {pointer.position()};
    pointer_ = pointer;
    if (!isInput_) context().session.preview(stroke_);
    return true;
  }

  void drag(const Pointer& pointer) override {
    // Skip closely spaced points, which would lengthen the step and hardly change what it paints.
    extend(pointer, std::max(context().options.diameterMm / 8, pointer.view.mmPerPixel));
  }

  void release(const Pointer& pointer) override {
    extend(pointer, pointer.view.mmPerPixel / 2);
    if (isInput_) {
      waiting_.push_back({pointer.view, trail_, colour(), context().options.diameterMm});
      context().draft.addInput({stroke_.value()}, QObject::tr("Paint"));
    } else {
      context().session.keep(stroke_.value());
    }
    stroke_.reset();
  }

  void hover(const Pointer* pointer) override {
    pointer_ = pointer != nullptr ? std::optional(*pointer) : std::nullopt;
  }

  bool abort() override {
    if (!std::exchange(stroke_, std::nullopt)) return false;
    if (!isInput_) context().session.preview(std::nullopt);
    return true;
  }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (view.isSlice && context().draft.takesStrokes()) drawInput(painter, view);
    for (const Trail& trail : waiting_) {
      if (trail.view == view) draw(painter, trail);
    }
    if (!isChosen() || !view.isSlice || !pointer_ || pointer_->view.view != view.view) return;
    const double diameter = context().options.diameterMm;
    if (stroke_ && context().session.snapshot().preview != stroke_)
      draw(painter, {view, trail_, colour(), diameter});
    drawLine(painter, circleOf(pointer_->pixel, diameter / view.mmPerPixel / 2), colour());
  }

  void settle() override { waiting_.clear(); }

 private:
  /// A stroke as a translucent line, which stands in for it until the views show its result.
  struct Trail {
    ViewGeometry view;
    Points points;
    QColor colour;
    double diameterMm = 0;
  };

  static void draw(QPainter& painter, const Trail& trail) {
    QPolygonF path;
    for (const glm::dvec3& point : trail.points) path << trail.view.pixel(point);
    path << path.back() + QPointF(0.01, 0);  // Qt does not draw a line of zero length
    QColor faint = trail.colour;
    faint.setAlpha(110);
    painter.setPen(QPen(faint, trail.diameterMm / trail.view.mmPerPixel, Qt::SolidLine,
                        Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(path);
  }

  static bool areAllLabelsSeeds(const Step& step) {
    return step.argument("seeds") == Argument() && step.argument("within") == Argument();
  }

  /// Whether a stroke is for one of the labels that a step has made of strokes. Those labels
  /// exclude each other, so it must take its voxels from them.
  bool isCorrection(const Step& stroke) const {
    if (isInput_) return areAllLabelsSeeds(context().draft.step());
    bool isSeed = false;
    for (const Step& step : activeSteps(context().session.snapshot().steps)) {
      const Editor editor = step.operation().editor;
      if (editor == Editor::Strokes && isSeed && areAllLabelsSeeds(step)) return true;
      isSeed =
          isSeed || (editor == Editor::Brush && step.argument("label") == stroke.argument("label"));
    }
    return false;
  }

  /// Draws the paths of the open step's strokes in this slice, as its result covers them.
  void drawInput(QPainter& painter, const ViewGeometry& view) const {
    const Snapshot& document = context().session.snapshot();
    const Grid source = context().source();
    const double reach = context().grid().spacingAlong(view.towardsViewer()) / 2;
    const auto isInSlice = [&](const glm::dvec3& point) {
      return std::abs(glm::dot(source.position(point) - view.position({}), view.towardsViewer())) <=
             reach;
    };
    for (const Step& step : partOf(document.steps, 0, context().draft.position())) {
      if (!step.isOn() || step.operation().editor != Editor::Brush ||
          !std::ranges::all_of(step.get<Points>("points"), isInSlice))
        continue;
      QPolygonF path;
      for (const glm::dvec3& point : step.get<Points>("points"))
        path << view.pixel(source.position(point));
      path << path.back() + QPointF(1, 0);
      const Colour own =
          colourOf(step.find<Level>("label").value_or(1), document.shown.labelStyles);
      drawLine(painter, path,
               step.get<bool>("erase") ? QColor(Qt::white)
                                       : QColor(own[0], own[1], own[2]).lighter(120));
    }
  }

  QColor colour() const {
    return context().options.tool == ToolKind::Eraser ? QColor(Qt::white) : context().labelColour();
  }

  bool isChosen() const {
    return context().options.tool == ToolKind::Brush || context().options.tool == ToolKind::Eraser;
  }

  void extend(const Pointer& pointer, double leastMm) {
    pointer_ = pointer;
    if (glm::distance(pointer.position(), trail_.back()) < leastMm) return;
    trail_.push_back(pointer.position());
    Points points = stroke_.value().get<Points>("points");
    points.push_back(pointAt(pointer));
    stroke_.value().set("points", std::move(points));
    if (!isInput_) context().session.preview(stroke_);
  }

  std::optional<Step> stroke_;
  bool isInput_ = false;  ///< Whether the stroke will join the open step's input.
  std::vector<Trail> waiting_;
  Points trail_;  ///< The stroke's points in patient coordinates.
  std::optional<Pointer> pointer_;
};

}  // namespace

std::unique_ptr<Tool> makeBrush(const ToolContext& context) {
  return std::make_unique<Brush>(context);
}

}  // namespace vxs::ui
