#pragma once

#include <QIcon>
#include <string_view>

#include "volume/core/labels.hpp"

namespace vxs::ui {

/// A line drawing in the colour of text, sharp at any scale. Null for a name that has none.
QIcon iconNamed(std::string_view name);

QIcon swatchOf(const Colour& colour);

}  // namespace vxs::ui
