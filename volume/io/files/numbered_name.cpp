#include "volume/io/files/numbered_name.hpp"

#include <algorithm>

#include "volume/core/text.hpp"

namespace vxs {

NumberedName::NumberedName(const Path& path) {
  bool inNumber = false;
  for (const char letter : lowerCase(path.filename().string())) {
    const bool digit = letter >= '0' && letter <= '9';
    if (digit && !inNumber) numbers.push_back(0);
    if (digit)
      numbers.back() = std::min<std::uint64_t>(10 * numbers.back() + (letter - '0'), 1ULL << 58);
    if (!digit || !inNumber) pattern += digit ? '#' : (letter == '#' ? '_' : letter);
    inNumber = digit;
  }
}

std::string NumberedName::wordBefore(std::size_t number) const {
  const std::string_view before = split(pattern, "#").at(number);
  const std::size_t start = before.substr(0, before.size() - 1).find_last_of("_-. ");
  return std::string(before.substr(start + 1));
}

}  // namespace vxs
