#pragma once

#include <filesystem>
#include <string_view>

#include "volume/ops/step.hpp"

namespace vxs {

/// Parses `name key=value ...`. Case does not matter, nor do spaces around `=` or before a unit.
/// Throws a `UsageError` that names what is wrong.
Step parseStep(std::string_view line, const FileContext& files = {});

/// Parses a recipe: one step per line, with `#` comments. Errors start with `name` and the line
/// number. A comment `# off: STEP` gives a disabled step, if STEP is valid.
Steps parseRecipe(std::string_view text, std::string_view name, const FileContext& files = {});

/// Formats steps, including disabled ones, as text that `parseRecipe` reads back.
std::string formatRecipe(const Steps& steps, Files files = Files::Embedded);

Steps readRecipe(const std::filesystem::path& file);

}  // namespace vxs
