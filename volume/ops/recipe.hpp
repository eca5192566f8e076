#pragma once

#include <filesystem>
#include <string_view>

#include "volume/ops/step.hpp"

namespace vxs {

/// Parses `name key=value ...`. Case does not matter, nor do spaces around `=` or before a unit.
/// Throws a `UsageError` that names what is wrong.
Step parseStep(std::string_view line);

/// Parses a step a line, with `#` comments. Errors start with `name` and the line's number. The
/// comment `# off: STEP` is a step that is switched off, if it holds one.
Steps parseRecipe(std::string_view text, std::string_view name);

/// The text that `parseRecipe` turns into these steps, those that are off included.
std::string formatRecipe(const Steps& steps);

Steps readRecipe(const std::filesystem::path& file);

}  // namespace vxs
