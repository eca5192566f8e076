#include "ui/tools/tool.hpp"

#include <QColor>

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
  step.set("label", options.label);
  step.set("overwrite", options.overwrite);
  return step;
}

glm::dvec3 Tool::pointAt(const Pointer& pointer) const {
  return stepPoint(pointer.view.snapToLayer(pointer.position(), context_.grid()),
                   context_.source());
}

}  // namespace vxs::ui
