#pragma once

#include "gl/scene/slice_camera.hpp"
#include "ui/widgets/text.hpp"

// Names planes and positions in anatomical words, or in the file's axes if a scan has no
// orientation.
namespace vxs::ui {

inline QString planeTitle(gl::Plane plane, const Grid& grid) {
  constexpr std::array kAnatomical{"Axial", "Coronal", "Sagittal"};
  constexpr std::array kOfAxes{"XY", "XZ", "YZ"};
  return tr((grid.oriented ? kAnatomical : kOfAxes).at(static_cast<std::size_t>(plane)));
}

/// One coordinate of a position in millimetres, without the unit, such as `S 12.5`.
inline QString coordinateText(const glm::dvec3& position, int axis, const Grid& grid) {
  constexpr std::array kSides{"RL", "AP", "IS"};
  const int decimals = std::max(static_cast<int>(std::ceil(-std::log10(grid.finestSpacing()))), 1);
  const double mm = position[axis];
  if (!grid.oriented) return QString::number(mm, 'f', decimals);
  return QString("%1 %2")
      .arg(QChar(kSides.at(axis)[mm < 0 ? 0 : 1]))
      .arg(std::abs(mm), 0, 'f', decimals);
}

}  // namespace vxs::ui
