#include "volume/io/files/limits.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"

namespace vxs::limits {

void requirePlausibleSize(const Path& file, std::uint64_t stored, bool isCompressed,
                          std::uint64_t decoded) {
  if (!isCompressed && decoded > stored) {
    throw FileError(file, fmt::format("the file is truncated: it has {} bytes, and needs over {}",
                                      stored, decoded));
  }
  if (decoded > kUncheckedExpansionBytes && decoded / kMaxCompressionRatio > stored) {
    throw FileError(
        file, fmt::format("{} would expand to {}; past {}, the limit is {} times the stored size",
                          formatBytes(stored), formatBytes(decoded),
                          formatBytes(kUncheckedExpansionBytes), kMaxCompressionRatio));
  }
}

void requireFileCountWithinLimit(const Path& holder, std::size_t count) {
  if (count > kFiles)
    throw FileError(holder, fmt::format("it holds too many files; the limit is {}", kFiles));
}

std::string_view depthLimitedJson(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == ']' || letter == '}')) --depth;
    if (!quoted && (letter == '[' || letter == '{') && ++depth > kNesting) {
      throw std::invalid_argument(
          fmt::format("it is nested too deeply; the limit is {} levels", kNesting));
    }
  }
  return text;
}

}  // namespace vxs::limits
