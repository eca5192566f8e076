#include "volume/io/common/skyscan_log.hpp"

#include <fmt/format.h>

#include "volume/io/common/ini_file.hpp"

namespace vxs {
namespace {

/// A log's name without its extension, and without the separator that slices' numbers follow.
std::string prefixOf(const Path& log) {
  std::string name = lowerCase(log.stem().string());
  return name.erase(name.find_last_not_of("_- ") + 1);
}

bool isNamedAfter(const Path& log, const Path& slice) {
  const std::string prefix = prefixOf(log);
  const std::string name = lowerCase(slice.stem().string());
  return !prefix.empty() && name.starts_with(prefix) &&
         name.find_first_not_of("_- 0123456789", prefix.size()) == std::string::npos;
}

std::vector<Path> logsBeside(const Path& slice) {
  std::vector<Path> logs;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(
           slice.has_parent_path() ? slice.parent_path() : ".", error);
       !error && entry != end(entry); entry.increment(error)) {
    if (hasSuffix(entry->path(), ".log") && !entry->path().filename().string().starts_with('.'))
      logs.push_back(entry->path());
  }
  std::ranges::sort(logs);
  return logs;
}

/// The keys from the section on the reconstruction to the end. Programs that resize a stack
/// append a section, so a later value replaces an earlier one.
std::map<std::string, std::string> reconstructionIn(const Path& log) {
  std::map<std::string, std::string> keys;
  for (const IniEntry& entry : readIniFile(log)) {
    if (keys.empty() && entry.section != "reconstruction") continue;
    std::string key = entry.key;
    std::erase(key, ' ');
    keys[key == "imagepixelsize(um)" ? "pixelsize(um)" : key] = entry.value;
  }
  return keys;
}

/// Whether a log is that of this stack, and not of its projections or of another stack.
bool describes(const Path& log, std::map<std::string, std::string>& keys,
               const VolumeHeader& header) {
  const Path& slice = header.files.front();
  if (!isNamedAfter(log, slice)) {
    return parseInteger(keys["resultimagewidth(pixels)"]) == header.grid.size.x &&
           parseInteger(keys["resultimageheight(pixels)"]) == header.grid.size.y;
  }
  const std::string type = lowerCase(keys["resultfiletype"]).substr(0, 2);
  return prefixOf(log).find("rec") != std::string::npos ||
         lowerCase(slice.extension().string()).starts_with("." + type);
}

/// Throws if the slices look like a scaled copy of those that the log describes. A crop keeps the
/// pixel size, and seldom the proportions.
void requireUnscaled(const Path& log, std::map<std::string, std::string>& keys, Int3 size) {
  const double width = parseDecimal(keys["resultimagewidth(pixels)"]).value_or(size.x);
  const double height = parseDecimal(keys["resultimageheight(pixels)"]).value_or(size.y);
  if (width != size.x && height != size.y && std::abs(height * size.x / width - size.y) <= 1) {
    throw FileError(
        log, fmt::format("it describes slices of {:g}x{:g} pixels, so these may have been resized",
                         width, height));
  }
}

}  // namespace

bool hasLogNamedAfter(const Path& slice) {
  return std::ranges::any_of(logsBeside(slice),
                             [&](const Path& log) { return isNamedAfter(log, slice); });
}

void applySkyScanLog(VolumeHeader& header, std::uint64_t stride) {
  const Path slice = header.files.front();
  std::vector<Path> logs = logsBeside(slice);
  const bool hasOwn = hasLogNamedAfter(slice);
  if (hasOwn) std::erase_if(logs, [&](const Path& log) { return !isNamedAfter(log, slice); });
  std::map<std::pair<double, double>, Path> spacings;
  for (const Path& log : logs) {
    try {
      auto keys = reconstructionIn(log);
      if (!keys.contains("pixelsize(um)") || !describes(log, keys, header)) continue;
      requireUnscaled(log, keys, header.grid.size);
      const double pixel = parseDecimal(keys["pixelsize(um)"]).value_or(0) / 1000;
      if (pixel <= 0)
        throw FileError(
            log, fmt::format("its pixel size is '{:.30}'", printable(keys["pixelsize(um)"])));
      const double step = parseDecimal(keys["sectiontosectionstep"]).value_or(1);
      spacings[{pixel, pixel * std::max({step, static_cast<double>(stride), 1.0})}] = log;
    } catch (const FileError& error) {
      if (hasOwn)
        header.info.notices.push_back(
            fmt::format("The log beside the slices gives no spacing: {}.", error.cause()));
    }
  }
  if (spacings.size() > 1)
    header.info.notices.emplace_back("The logs beside the slices disagree on the pixel size.");
  if (spacings.size() != 1) return;
  const auto [pixel, distance] = spacings.begin()->first;
  header.files.push_back(spacings.begin()->second);
  header.grid.spacing = {pixel, pixel, distance};
  header.grid.spacingKnown = header.readDifferentlyInV01 = true;
}

}  // namespace vxs
