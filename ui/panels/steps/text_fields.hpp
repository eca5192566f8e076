#pragma once

#include "ui/panels/steps/fields.hpp"

namespace vxs::ui {

/// Makes a field that takes text in recipe syntax. Beside the text it offers what suits the
/// parameter: a list of labels or images, a colour, a file, or a click in a slice.
Field* makeTextField(const Parameter& parameter, const StepInput& input);

}  // namespace vxs::ui
