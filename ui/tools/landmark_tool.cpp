// The tool for a `landmarks` step: a click on the scan and one on the image make a pair.

#include "ui/tools/tool.hpp"

#include <QPainter>

#include "ui/tools/marks.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/landmark_pairs.hpp"

namespace vxs::ui {
namespace {

class LandmarkTool final : public Tool {
 public:
  explicit LandmarkTool(const ToolContext& context) : Tool(context) {
    closing_ = QObject::connect(&context.draft, &StepDraft::closed, [this] { onScan_.reset(); });
  }
  ~LandmarkTool() override { QObject::disconnect(closing_); }

  bool press(const Pointer& pointer) override {
    if (!isEditing() || !pointer.view.isSlice) return false;
    const Grid source = context().source();
    Step step = context().draft.step();
    Points fixed = step.find<Points>("fixed").value_or(Points());
    Points moving = step.find<Points>("moving").value_or(Points());
    moving.resize(fixed.size());
    const auto clicked = std::ranges::find_if(fixed, [&](const glm::dvec3& point) {
      const glm::dvec3 position = source.position(point);
      return pointer.view.shows(position, context().grid()) &&
             grabs(pointer.pixel, pointer.view.pixel(position));
    });
    if (const auto first = std::exchange(onScan_, std::nullopt)) {
      fixed.push_back(stepPoint(*first, source));
      moving.push_back(stepPoint(shownFit() * glm::dvec4(pointer.position(), 1), source));
    } else if (clicked != fixed.end()) {
      moving.erase(moving.begin() + (clicked - fixed.begin()));
      fixed.erase(clicked);
    } else {
      onScan_ = pointer.position();
      return true;
    }
    step.set("fixed", fixed.empty() ? Argument() : fixed);
    step.set("moving", moving.empty() ? Argument() : moving);
    context().draft.update(step);
    return true;
  }

  bool abort() override { return std::exchange(onScan_, std::nullopt).has_value(); }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (!isEditing()) return;
    const QColor ofScan(0x60, 0xE0, 0x80);
    const QColor ofImage(0xFF, 0x70, 0xE0);
    const auto mark = [&](const glm::dvec3& position, const QColor& colour, const QString& text) {
      if (!view.shows(position, context().grid())) return;
      drawHandle(painter, view.pixel(position), colour);
      if (!text.isEmpty()) drawCaption(painter, view.pixel(position), text, colour);
    };
    const LandmarkPairs pairs(context().draft.step(), context().source());
    const glm::dmat4 asShown = glm::inverse(shownFit());
    for (std::size_t i = 0; i < pairs.fixed.size(); ++i) {
      mark(asShown * glm::dvec4(pairs.moving[i], 1), ofImage, {});
      mark(pairs.fixed[i], ofScan, QString::number(i + 1));
    }
    if (onScan_)
      mark(*onScan_, ofScan,
           QObject::tr("Now click it on %1").arg(toQt(context().draft.step().input())));
  }

 private:
  bool isEditing() const {
    const StepDraft& draft = context().draft;
    return draft.isOpen() && draft.step().operation().editor == Editor::LandmarkPairs;
  }

  /// Takes a point of the image as the views show it back to where it lies before the step.
  glm::dmat4 shownFit() const {
    const std::optional<Step> step = context().draft.shownVersion();
    return step ? LandmarkPairs(*step, context().source()).fit() : glm::dmat4(1);
  }

  std::optional<glm::dvec3> onScan_;  ///< The first click of a pair.
  QMetaObject::Connection closing_;
};

}  // namespace

std::unique_ptr<Tool> makeLandmarkTool(const ToolContext& context) {
  return std::make_unique<LandmarkTool>(context);
}

}  // namespace vxs::ui
