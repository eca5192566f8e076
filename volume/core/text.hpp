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
/// Changes ASCII letters only.
std::string lowerCase(std::string_view text);
/// Splits at any of `separators` and trims the pieces. Empty pieces are kept.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Whether `word` is one of a comma-separated `list`.
bool isAmong(std::string_view word, std::string_view list);

/// The finite number that makes up all of `text`.
std::optional<double> parseNumber(std::string_view text);
std::optional<std::int64_t> parseInteger(std::string_view text);
/// `parseNumber` for text from a program that wrote a decimal comma, as in `0,5`, or a point.
std::optional<double> parseDecimal(std::string_view text);
/// `parseDecimal` for a number that a person typed. Throws a `UsageError` for one such as `1,000`,
/// whose comma may separate thousands.
std::optional<double> parseTypedNumber(std::string_view text);
/// Ends the complaint about a list of numbers in which a comma may have been meant as a decimal
/// mark.
inline constexpr std::string_view kCommaAdvice =
    "; a comma separates the values here, so write decimals with a point";
/// All the numbers between `separators`, or nothing if any piece is not a number.
std::optional<std::vector<double>> parseNumbers(std::string_view text, std::string_view separators);

/// `512x512x140`
std::string formatSize(Int3 size);
/// `268 MB`, in powers of 1000.
std::string formatBytes(std::uint64_t bytes);

/// Text from a file, made safe to show on one line: control codes become spaces, and bytes that
/// are not UTF-8 become question marks.
std::string printable(std::string_view text);

bool isUtf8(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
/// The contents of the text file `name`, without a byte-order mark. Throws a `UsageError` that
/// names the first line that is not UTF-8. `kind` is what the file is, such as `a recipe`.
std::string_view requireUtf8(std::string_view text, std::string_view name, std::string_view kind);

/// The end of a message about a misspelt `word`: the nearest of `valid`, or all when none is near.
std::string suggest(std::string_view word, const std::vector<std::string>& valid);

}  // namespace vxs
