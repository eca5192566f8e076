#pragma once

#include <QIcon>
#include <string_view>

#include "volume/model/labels.hpp"

namespace vxs::ui {

/// The line icon called `name`, drawn in the text colour at any scale; null for an unknown name.
QIcon iconNamed(std::string_view name);

QIcon swatchOf(const Colour& colour);

}  // namespace vxs::ui
