#include "ui/dialogs/geometry_dialog.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/dialogs/spacing_boxes.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/orientation.hpp"

namespace vxs::ui {

GeometryDialog::GeometryDialog(const Grid& grid, QWidget* parent)
    : QDialog(parent),
      spacing_(new SpacingBoxes(grid.spacing, grid.spacingKnown)),
      firstSpacing_(spacing_->spacing()),
      firstLetters_(grid.oriented ? lettersOf(grid.direction) : "") {
  setWindowTitle(tr("Spacing and orientation"));
  auto* rows = new QFormLayout(this);
  rows->addRow(tr("Spacing in mm"), spacing_);
  const std::array captions{tr("Along a row (i), towards"), tr("Down a slice (j), towards"),
                            tr("From slice to slice (k), towards")};
  for (int axis = 0; axis < 3; ++axis) {
    QComboBox* side = sides_.at(axis) = named(QString("side-") + QChar('i' + axis), new QComboBox);
    side->setPlaceholderText(tr("Unknown"));
    // The items are in the order of `kSideLetters`.
    side->addItems(
        {tr("Left"), tr("Right"), tr("Posterior"), tr("Anterior"), tr("Superior"), tr("Inferior")});
    side->setCurrentIndex(grid.oriented ? static_cast<int>(kSideLetters.find(firstLetters_[axis]))
                                        : -1);
    rows->addRow(captions.at(axis), side);
  }
  QLabel* verdict = named("verdict", plainLabel());
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  rows->addRow(verdict);
  rows->addRow(buttons);

  const auto review = [=, this] {
    const bool usable = letters().empty() || directionFromLetters(letters());
    verdict->setText(usable ? tr("These are the patient's sides. A wrong one mirrors the scan.")
                            : tr("Choose one side from each opposite pair."));
    buttons->button(QDialogButtonBox::Ok)->setEnabled(usable);
  };
  review();
  for (QComboBox* side : sides_) connect(side, &QComboBox::currentIndexChanged, this, review);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

std::optional<glm::dvec3> GeometryDialog::spacing() const {
  const std::optional<glm::dvec3> typed = spacing_->spacing();
  return typed != firstSpacing_ ? typed : std::nullopt;
}

std::optional<glm::dmat3> GeometryDialog::direction() const {
  return letters() != firstLetters_ ? directionFromLetters(letters()) : std::nullopt;
}

std::string GeometryDialog::letters() const {
  std::string chosen;
  for (const QComboBox* side : sides_) {
    if (side->currentIndex() >= 0) chosen += kSideLetters[side->currentIndex()];
  }
  return chosen;
}

}  // namespace vxs::ui
