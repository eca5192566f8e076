#pragma once

#include <QIcon>
#include <string_view>

#include "volume/model/labels.hpp"

namespace vxs::ui {

/// Returns `data/icons/NAME.svg` in the palette's text colour, or a null icon if there is none.
QIcon iconNamed(std::string_view name);

QIcon swatchOf(const Colour& colour);

}  // namespace vxs::ui
