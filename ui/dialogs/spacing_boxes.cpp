#include "ui/dialogs/spacing_boxes.hpp"

#include <QCheckBox>

#include "ui/widgets/number_box.hpp"
#include "ui/widgets/rows.hpp"
#include "volume/core/grid.hpp"

namespace vxs::ui {

SpacingBoxes::SpacingBoxes(const glm::dvec3& spacing, bool known)
    : known_(named("spacing-known", new QCheckBox(tr("Known")))) {
  for (int axis = 0; axis < 3; ++axis) {
    QDoubleSpinBox* box = boxes_.at(axis) =
        named(QString("spacing-") + QChar('x' + axis), new NumberBox);
    box->setRange(kFinestSpacingMm, kCoarsestSpacingMm);
    box->setSingleStep(0.1);
    box->setValue(spacing[axis]);
    box->interpretText();  // rounds now, so that only the user's edits emit `valueChanged`
    connect(box, &QDoubleSpinBox::valueChanged, this, [this] { known_->setChecked(true); });
  }
  known_->setToolTip(
      tr("Until this is ticked, the numbers are only assumed, and no result is in mm."));
  known_->setChecked(known);
  setLayout(hbox({boxes_[0], boxes_[1], boxes_[2], known_}, kNoMargins));
  if (known) known_->hide();
}

std::optional<glm::dvec3> SpacingBoxes::spacing() const {
  for (QDoubleSpinBox* box : boxes_) box->interpretText();
  if (!known_->isChecked()) return std::nullopt;
  return glm::dvec3(boxes_[0]->value(), boxes_[1]->value(), boxes_[2]->value());
}

}  // namespace vxs::ui
