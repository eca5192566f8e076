#include "volume/ops/recipe.hpp"

#include <fmt/core.h>

#include <set>

#include "volume/core/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs {
namespace {

constexpr std::string_view kSpace = " \t";
constexpr std::string_view kOff = "# off: ";
constexpr std::size_t kNone = std::string_view::npos;

/// The position of the first `wanted` that is not between double quotes.
std::size_t findUnquoted(std::string_view text, char wanted) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] == wanted && !quoted) return i;
  }
  return kNone;
}

std::string_view withoutComment(std::string_view line) {
  return trim(line.substr(0, findUnquoted(line, '#')));
}

/// Removes one value from the front of `rest`. A value ends at the word before the next `=`.
std::string_view takeValue(std::string_view& rest) {
  std::size_t end = findUnquoted(rest, '=');
  if (end != kNone) end = rest.find_last_of(kSpace, rest.find_last_not_of(kSpace, end - 1));
  const std::string_view value = trim(rest.substr(0, end));
  rest = end == kNone ? std::string_view{} : trim(rest.substr(end));
  const bool quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

std::optional<Step> switchedOffStepIn(std::string_view line, const FileContext& files) {
  if (!line.starts_with(kOff)) return std::nullopt;
  try {
    Step step = parseStep(line.substr(kOff.size()), files);
    step.setOn(false);
    return step;
  } catch (const UsageError&) {
    return std::nullopt;  // the line is an ordinary comment
  }
}

}  // namespace

Step parseStep(std::string_view line, const FileContext& files) {
  if (!isUtf8(line))
    throw UsageError(fmt::format("'{}': a step must be UTF-8 text", printable(line)));
  line = withoutComment(withoutByteOrderMark(line));
  const std::string_view name = line.substr(0, line.find_first_of(kSpace));
  Step step(operationNamed(lowerCase(name)));
  std::set<std::string> given;
  for (std::string_view rest = trim(line.substr(name.size())); !rest.empty();) {
    const std::size_t equals = findUnquoted(rest, '=');
    if (equals == kNone) {
      throw UsageError(fmt::format("{}: expected key=value, found '{}'", name, printable(rest)));
    }
    const std::string key = lowerCase(trim(rest.substr(0, equals)));
    const Parameter& parameter = step.parameter(key);
    if (!given.insert(key).second)
      throw UsageError(fmt::format("{}: {} is given twice", name, key));
    rest.remove_prefix(equals + 1);
    step.set(key, parseArgument(parameter, takeValue(rest), files));
  }
  step.check();
  return step;
}

Steps parseRecipe(std::string_view text, std::string_view name, const FileContext& files) {
  text = requireUtf8(text, name, "a recipe");

  Steps steps;
  int number = 0;
  for (std::string_view line : split(text, text.find('\n') == kNone ? "\r" : "\n")) {
    ++number;
    line = withoutByteOrderMark(line);  // each concatenated recipe may bring its own mark
    const std::optional<Step> off = switchedOffStepIn(line, files);
    if (!off && withoutComment(line).empty()) continue;
    const std::string place = fmt::format("{}, line {}", name, number);
    try {
      steps.emplace_back(off ? *off : parseStep(line, files)).place = place;
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", place, error.what()));
    }
  }
  return steps;
}

std::string formatRecipe(const Steps& steps, Files files) {
  std::string text;
  for (const Step& step : steps)
    text += fmt::format("{}{}\n", step.isOn() ? "" : kOff, step.text(files));
  return text;
}

Steps readRecipe(const std::filesystem::path& file) {
  return parseRecipe(readTextFile(file), displayName(file), {file.parent_path()});
}

}  // namespace vxs
