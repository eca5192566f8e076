#pragma once

#include <QIcon>
#include <string_view>

#include "volume/io/common/thumbnail.hpp"
#include "volume/model/labels.hpp"

namespace vxs::ui {

/// Returns `data/icons/NAME.svg` in the palette's text colour, or a null icon if there is none.
QIcon iconNamed(std::string_view name);

/// An icon that keeps its colours while its item is selected.
QIcon untintedIcon(const QPixmap& picture);
QIcon swatchOf(const Colour& colour);
QImage toImage(const Thumbnail& thumbnail);

}  // namespace vxs::ui
