#include "volume/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "volume/core/error.hpp"

namespace vxs {
namespace {

template <typename Number>
std::optional<Number> parseAll(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

bool isAmong(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ","), word) > 0;
}

std::optional<double> parseNumber(std::string_view text) {
  const auto value = parseAll<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> parseDecimal(std::string_view text) {
  std::string withPoint(text);
  std::ranges::replace(withPoint, ',', '.');
  return parseNumber(withPoint);
}

std::optional<double> parseTypedNumber(std::string_view text) {
  const auto number = parseDecimal(text);
  const auto parts = split(text, ",");
  if (number && parts.size() == 2 && parts[1].size() == 3 && parseInteger(parts[1]) &&
      std::abs(*number) >= 1 && std::abs(*number) < 1000) {
    throw UsageError(
        fmt::format("the comma in {0},{1} may mark decimals or thousands; write {0}.{1} or {0}{1}",
                    parts[0], parts[1]));
  }
  return number;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  return parseAll<std::int64_t>(text);
}

std::optional<std::vector<double>> parseNumbers(std::string_view text,
                                                std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, separators)) {
    if (part.empty()) continue;
    const auto number = parseNumber(part);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::string formatSize(Int3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

std::string formatBytes(std::uint64_t bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < kUnits.size(); ++unit) amount /= 1000;
  return fmt::format("{:.3g} {}", amount, kUnits.at(unit));
}

Character firstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {1, lead};
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((next & 0xC0) != 0x80) return {};
    code = code << 6 | static_cast<char32_t>(next & 0x3F);
  }
  constexpr std::array<char32_t, 5> kMinCodePoint{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kMinCodePoint.at(bytes) || code > 0x10FFFF || surrogate) return {};
  return {bytes, code};
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [bytes, code] = firstCharacter(text);
    if (bytes == 0) {
      safe += '?';
    } else if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      safe += ' ';
    } else {
      safe += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return safe;
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    const auto [bytes, code] = firstCharacter(text);
    if (bytes == 0 || code == 0) return false;  // a zero byte suggests UTF-16 text
    text.remove_prefix(bytes);
  }
  return true;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view requireUtf8(std::string_view text, std::string_view name, std::string_view kind) {
  if (isUtf8(text)) return withoutByteOrderMark(text);
  const auto lines = split(text, "\n");
  throw UsageError(fmt::format("{}, line {}: {} must be UTF-8 text; save it again as UTF-8", name,
                               std::ranges::find_if_not(lines, isUtf8) - lines.begin() + 1, kind));
}

std::string suggest(std::string_view word, const std::vector<std::string>& valid) {
  const auto distance = [&](const std::string& other) { return editDistance(word, other); };
  const auto nearest = std::ranges::min_element(valid, {}, distance);
  if (nearest != valid.end() && distance(*nearest) <= nearest->size() / 2) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return fmt::format("expected one of: {}", fmt::join(valid, ", "));
}

}  // namespace vxs
