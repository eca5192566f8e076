#include "ui/tools/tool.hpp"

#include <QColor>
#include "volume/ops/label_query.hpp"

namespace vxs::ui {

QColor ToolContext::labelColour() const {
  const Colour colour = colourOf(options.label, session.snapshot().shown.labelStyles);
  return {colour[0], colour[1], colour[2]};
}

void requireUnlocked(Level label, const LabelStyles& styles) {
  if (isLocked(label, styles))
    throw Error(nameOf(label, styles) + " is locked. Unlock it under Labels to change it.");
}

Step ToolContext::labellingStep(Editor editor) const {
  requireUnlocked(options.label, session.snapshot().shown.labelStyles);
  Step step(operationWith(editor));
  step.set("label", argumentFor({options.label}, step.parameter("label").type,
                                session.snapshot().shown.labelStyles));
  // A stroke reads the image only to limit its values.
  if (step.has("in") && (editor != Editor::Brush || options.range))
    step.set("in", session.chosenImage());
  step.set("overwrite", options.overwrite);
  return step;
}

glm::dvec3 Tool::pointAt(const Pointer& pointer) const {
  return stepPoint(pointer.view.snapToLayer(pointer.position(), context_.grid()),
                   context_.source());
}

}  // namespace vxs::ui
