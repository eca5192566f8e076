// The tool for a `transform` step: handles at the crosshair that shift the image in a slice, and
// turn it about the crosshair.

#include "ui/tools/tool.hpp"

#include <QPainter>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "ui/tools/marks.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {
namespace {

constexpr double kRingRadius = 56;

/// Rounds to a power of ten that is finer than `finest`, so that the step's line stays short.
glm::dvec3 roundedBelow(const glm::dvec3& vector, double finest) {
  const double stops = std::pow(10.0, std::ceil(-std::log10(finest)));
  return glm::round(vector * stops) / stops + 0.0;
}

class MoveHandles final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (!isEditing() || !pointer.view.isSlice) return false;
    const QPointF pivot = pointer.view.pixel(context().scene.cursor());
    const QLineF spoke(pivot, pointer.pixel);
    const bool shifts = grabs(pointer.pixel, pivot);
    if (!shifts && !grabs(pointer.pixel, spoke.pointAt(kRingRadius / spoke.length()))) return false;
    drag_ = Drag{context().draft.step(), centreBeforeStep(), pointer.position(), shifts};
    return true;
  }

  void drag(const Pointer& pointer) override {
    if (!drag_ || !isEditing()) return;
    Step step = drag_->step;
    glm::dvec3 shift = step.get<glm::dvec3>("translate");
    if (drag_->shifts) {
      shift += drag_->offset = pointer.position() - drag_->from;
    } else {
      const glm::dvec3 pivot = context().scene.cursor();
      const auto angleOf = [&](const glm::dvec3& point) {
        return std::atan2(glm::dot(point - pivot, pointer.view.up),
                          glm::dot(point - pivot, pointer.view.right));
      };
      const glm::dmat3 turn =
          glm::mat3_cast(glm::angleAxis(angleOf(pointer.position()) - angleOf(drag_->from),
                                        glm::cross(pointer.view.right, pointer.view.up)));
      step.set(
          "rotate",
          roundedBelow(degreesOfRotation(turn * rotationByDegrees(step.get<glm::dvec3>("rotate"))),
                       0.01));
      shift = pivot + turn * (drag_->centre + shift - pivot) - drag_->centre;
    }
    step.set("translate", roundedBelow(shift, context().grid().finestSpacing() / 20));
    if (step != context().draft.step()) context().draft.update(step);
  }

  void release(const Pointer& /*pointer*/) override { drag_.reset(); }
  bool abort() override { return std::exchange(drag_, std::nullopt).has_value(); }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (!isEditing() || !view.isSlice) return;
    const QColor colour(0xFF, 0xE0, 0x60);
    const QPointF pivot =
        view.pixel(context().scene.cursor() + (drag_ ? drag_->offset : glm::dvec3(0)));
    drawLine(painter, circleOf(pivot, kRingRadius), colour);
    for (const QPointF& side : {QPointF(1, 1), QPointF(1, -1), QPointF(-1, 1), QPointF(-1, -1)})
      drawHandle(painter, pivot + side * (kRingRadius / std::numbers::sqrt2), colour);
    drawHandle(painter, pivot, Qt::white);
  }

 private:
  /// The state at the start of a drag. Each move is applied to it, so rounding does not accumulate.
  struct Drag {
    Step step;
    glm::dvec3 centre;  ///< What the step turns the image about.
    glm::dvec3 from;
    bool shifts;
    glm::dvec3 offset{0};
  };

  bool isEditing() const {
    const StepDraft& draft = context().draft;
    return draft.isOpen() && draft.step().operation().editor == Editor::MoveHandles &&
           draft.step().input() != kScanName && !draft.step().find<TransformFile>("file") &&
           !draft.step().find<std::string>("like");
  }

  glm::dvec3 centreBeforeStep() const {
    const gl::ShownState& shown = context().session.snapshot().shown;
    const std::optional<Step> step = context().draft.shownVersion();
    if (!step) return shown.imageNamed(context().draft.step().input()).centre;
    return shown.imageNamed(step->output()).centre - step->get<glm::dvec3>("translate");
  }

  std::optional<Drag> drag_;
};

}  // namespace

std::unique_ptr<Tool> makeMoveHandles(const ToolContext& context) {
  return std::make_unique<MoveHandles>(context);
}

}  // namespace vxs::ui
