#pragma once

#include <QWidget>
#include <array>
#include <glm/vec3.hpp>
#include <optional>

class QCheckBox;
class QDoubleSpinBox;

namespace vxs::ui {

/// Three spin boxes for the voxel spacing, in millimetres.
class SpacingBoxes : public QWidget {
  Q_OBJECT

 public:
  /// A spacing that is not `known` stays unknown until the user changes a number, or ticks the box
  /// that confirms the numbers.
  SpacingBoxes(const glm::dvec3& spacing, bool known);

  /// The spacing, including text that is still being typed; nothing while it is unknown.
  std::optional<glm::dvec3> spacing() const;

 private:
  QCheckBox* known_;
  std::array<QDoubleSpinBox*, 3> boxes_{};
};

}  // namespace vxs::ui
