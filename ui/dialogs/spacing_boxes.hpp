#pragma once

#include <QWidget>
#include <array>
#include <glm/vec3.hpp>
#include <optional>

class QCheckBox;
class QDoubleSpinBox;

namespace vxs::ui {

/// A voxel's three lengths in millimetres.
class SpacingBoxes : public QWidget {
  Q_OBJECT

 public:
  /// A spacing that is not `known` stays so until the user changes a number, or ticks a box to
  /// confirm them.
  SpacingBoxes(const glm::dvec3& spacing, bool known);

  /// Nothing while it is unknown. Includes a number that was typed but not yet confirmed.
  std::optional<glm::dvec3> spacing() const;

 private:
  QCheckBox* known_;
  std::array<QDoubleSpinBox*, 3> boxes_{};
};

}  // namespace vxs::ui
