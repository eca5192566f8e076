#pragma once

#include <QDialog>
#include <array>
#include <optional>

#include "volume/core/grid.hpp"

class QComboBox;

namespace vxs::ui {

class SpacingBoxes;

/// Asks for a scan's spacing, and for the sides of the patient towards which its axes run.
class GeometryDialog : public QDialog {
  Q_OBJECT

 public:
  GeometryDialog(const Grid& grid, QWidget* parent);

  // Each of these two getters returns nothing if the user left its value unchanged.
  std::optional<glm::dvec3> spacing() const;
  std::optional<glm::dmat3> direction() const;

 private:
  /// The orientation letters of the chosen sides, omitting axes that are still unknown.
  std::string letters() const;

  SpacingBoxes* spacing_;
  std::array<QComboBox*, 3> sides_{};
  std::optional<glm::dvec3> firstSpacing_;
  std::string firstLetters_;
};

}  // namespace vxs::ui
