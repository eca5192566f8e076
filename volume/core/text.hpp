#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "volume/core/box.hpp"

// Text helpers. None of them depends on the locale.
namespace vxs {

std::string_view trim(std::string_view text);
/// Converts ASCII letters to lower case, and leaves all other bytes unchanged.
std::string lowerCase(std::string_view text);
/// Splits at any of `separators` and trims the parts. Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Whether `word` is one of a comma-separated `list`.
bool isAmong(std::string_view word, std::string_view list);

/// Parses all of `text` as one finite number, or returns nothing.
std::optional<double> parseNumber(std::string_view text);
std::optional<std::int64_t> parseInteger(std::string_view text);
/// `parseNumber` for text from a program that wrote a decimal comma, as in `0,5`, or a point.
std::optional<double> parseDecimal(std::string_view text);
/// `parseDecimal` for a number that a person typed. Throws a `UsageError` for one such as `1,000`,
/// whose comma may separate thousands.
std::optional<double> parseTypedNumber(std::string_view text);
/// Advice appended to an error about a list of numbers whose commas may be meant as decimal marks.
inline constexpr std::string_view kCommaAdvice =
    "; a comma separates the values here, so write decimals with a point";
/// Parses the numbers between `separators`. Returns nothing if any part is not a number.
std::optional<std::vector<double>> parseNumbers(std::string_view text, std::string_view separators);

/// Formats a size as in `512x512x140`.
std::string formatSize(Int3 size);
/// Formats a byte count as in `268 MB`, in powers of 1000.
std::string formatBytes(std::uint64_t bytes);

struct Character {
  std::size_t bytes = 0;  ///< The character's length, or 0 if the text starts with invalid UTF-8.
  char32_t code = 0;
};

/// Decodes the start of UTF-8 `text`, which must not be empty.
Character firstCharacter(std::string_view text);

/// Text from a file, made safe to show on one line: control codes become spaces, and bytes that
/// are not UTF-8 become question marks.
std::string printable(std::string_view text);

bool isUtf8(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
/// The contents of the text file `name`, without a byte-order mark. Throws a `UsageError` that
/// names the first line that is not UTF-8. `kind` is what the file is, such as `a recipe`.
std::string_view requireUtf8(std::string_view text, std::string_view name, std::string_view kind);

/// Returns a hint for a misspelt `word`: the nearest of `valid` by edit distance, or else all.
std::string suggest(std::string_view word, const std::vector<std::string>& valid);

}  // namespace vxs
