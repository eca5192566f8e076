#pragma once

#include <QImage>
#include "volume/io/common/thumbnail.hpp"

namespace vxs::ui {

inline QImage toImage(const Thumbnail& thumbnail) {
  const glm::ivec2 size = thumbnail.size;
  return QImage(thumbnail.greys.data(), size.x, size.y, size.x, QImage::Format_Grayscale8).copy();
}

}  // namespace vxs::ui
