#include "volume/io/common/text_header.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>

#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {

TextHeader::TextHeader(const Path& path, const Syntax& syntax) : path_(path) {
  const std::string text = InputFile(path).head(limits::kHeaderBytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw FileError(path, "its header is UTF-16 text; save it again as UTF-8");
  const char lineEnd = text.find('\n') == std::string::npos ? '\r' : '\n';
  for (std::size_t start = text.size() - withoutByteOrderMark(text).size();
       start < text.size() && end_ == 0;) {
    const std::size_t stop = std::min(text.find(lineEnd, start), text.size());
    const std::string_view line = trim(std::string_view(text).substr(start, stop - start));
    start = stop + 1;
    if (line.empty() && syntax.lastField.empty()) end_ = start;
    const std::size_t middle = line.find(syntax.separator);
    if (middle == std::string_view::npos || line.starts_with('#')) continue;
    std::string name = lowerCase(trim(line.substr(0, middle)));
    if (line.substr(middle).starts_with(":=")) {
      pairs_[name] = trim(line.substr(middle + 2));
      continue;
    }
    std::erase(name, ' ');
    fields_[name] = trim(line.substr(middle + 1));
    const bool startsList = name == "datafile" && split(fields_[name], " \t").front() == "LIST";
    if (startsList || (!name.empty() && name == syntax.lastField)) end_ = start;
  }
  if (end_ == 0 && text.size() == limits::kHeaderBytes && text.find('\0') == std::string::npos) {
    throw FileError(path, fmt::format("its header is too long; the limit is {}",
                                      formatBytes(limits::kHeaderBytes)));
  }
}

std::string TextHeader::oneOf(std::initializer_list<const char*> names) const {
  const auto* const found =
      std::ranges::find_if(names, [&](const char* name) { return has(name); });
  return found != names.end() ? *found : *names.begin();
}

const std::string& TextHeader::text(const std::string& name) const {
  if (!has(name))
    throw FileError(path_, fmt::format("its header is truncated or lacks the field '{}'", name));
  return fields_.at(name);
}

std::string TextHeader::word(const std::string& name) const {
  return has(name) ? lowerCase(text(name)) : "";
}

std::int64_t TextHeader::integer(const std::string& name) const {
  const auto parsed = has(name) ? parseInteger(text(name)) : 0;
  if (!parsed) reject(name);
  return *parsed;
}

std::vector<double> TextHeader::numbers(const std::string& name, std::size_t count) const {
  std::string words = text(name);
  auto parsed = parseNumbers(words, " \t(),");
  if (parsed && parsed->size() > count && words.find_first_of("(.") == std::string::npos) {
    std::ranges::replace(words, ',', '.');  // too many numbers, so the commas mark decimals
    parsed = parseNumbers(words, " \t");
  }
  if (!parsed || parsed->size() != count) reject(name);
  return *parsed;
}

glm::dvec3 TextHeader::vector(const std::string& name) const {
  const auto n = numbers(name, 3);
  return {n[0], n[1], n[2]};
}

std::vector<std::int64_t> TextHeader::lengths(const std::string& name, std::size_t count) const {
  std::vector<std::int64_t> all;
  for (const double length : numbers(name, count)) {
    if (!isWhole(length)) reject(name);
    all.push_back(std::llround(std::clamp(length, -1e18, 1e18)));
  }
  return all;
}

StoredType TextHeader::type(const std::string& name,
                            std::span<const std::string_view> spellings) const {
  const std::string given = lowerCase(text(name));
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    if (isAmong(given, lowerCase(spellings[i])))
      return storedTypeNamed(kStoredTypeNames.at(i)).value();
  }
  reject(name);
}

void TextHeader::reject(const std::string& name) const {
  throw FileError(path_,
                  fmt::format("cannot read a volume with {} '{}'", name, printable(text(name))));
}

std::optional<double> millimetresIn(std::string_view unit) {
  // ImageJ writes the micro sign as an escape, and Windows programs in Latin-1.
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits{{
      {"angstrom,angstroms", 1e-7},
      {"nm,nanometer,nanometers", 1e-6},
      {"um,micron,microns,micrometer,micrometers,micrometre,micrometres,\xB5m,\u00B5m,\u03BCm,"
       "\\u00b5m",
       1e-3},
      {"mm,millimeter,millimeters,millimetre,millimetres", 1},
      {"cm,centimeter,centimeters", 10},
      {"inch,inches", 25.4},
      {"m,meter,meters", 1e3},
  }};
  for (const auto& [spellings, millimetres] : kUnits) {
    if (isAmong(lowerCase(unit), spellings)) return millimetres;
  }
  return std::nullopt;
}

std::optional<double> secondsIn(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 4> kUnits{{
      {"ms,msec,millisecond,milliseconds", 1e-3},
      {"s,sec,second,seconds", 1},
      {"min,minute,minutes", 60},
      {"h,hr,hour,hours", 3600},
  }};
  for (const auto& [spellings, seconds] : kUnits) {
    if (isAmong(lowerCase(unit), spellings)) return seconds;
  }
  return std::nullopt;
}

}  // namespace vxs
