#include "ui/dialogs/prompts.hpp"

#include "ui/context/app_context.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/dialogs/spacing_boxes.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/orientation.hpp"

namespace vxs::ui {
namespace {

/// Asks for a scan's spacing, and for the sides of the patient towards which its axes run.
class GeometryDialog final : public QDialog {
 public:
  GeometryDialog(const Grid& grid, QWidget* parent)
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
      QComboBox* side = sides_.at(axis) =
          named(QString("side-") + QChar('i' + axis), new QComboBox);
      side->setPlaceholderText(tr("Unknown"));
      // The items are in the order of `kSideLetters`.
      side->addItems({tr("Left"), tr("Right"), tr("Posterior"), tr("Anterior"), tr("Superior"),
                      tr("Inferior")});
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

  // Each of these two getters returns nothing if the user left its value unchanged.
  std::optional<glm::dvec3> spacing() const {
    const std::optional<glm::dvec3> typed = spacing_->spacing();
    return typed != firstSpacing_ ? typed : std::nullopt;
  }

  std::optional<glm::dmat3> direction() const {
    return letters() != firstLetters_ ? directionFromLetters(letters()) : std::nullopt;
  }

 private:
  /// The orientation letters of the chosen sides, omitting axes that are still unknown.
  std::string letters() const {
    std::string chosen;
    for (const QComboBox* side : sides_) {
      if (side->currentIndex() >= 0) chosen += kSideLetters[side->currentIndex()];
    }
    return chosen;
  }

  SpacingBoxes* spacing_;
  std::array<QComboBox*, 3> sides_{};
  std::optional<glm::dvec3> firstSpacing_;
  std::string firstLetters_;
};

}  // namespace

void askForGeometry(QWidget* parent, AppContext& app) {
  auto* dialog = new GeometryDialog(app.session.snapshot().scan->wholeGrid(), parent);
  ask(dialog, [dialog, &app] { app.sources.setGeometry(dialog->spacing(), dialog->direction()); });
}

}  // namespace vxs::ui
