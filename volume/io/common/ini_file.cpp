#include "volume/io/common/ini_file.hpp"

#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {

std::vector<IniEntry> readIniFile(const Path& path) {
  const std::string text = InputFile(path).head(limits::kHeaderBytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw FileError(path, "it is UTF-16 text; save it again as UTF-8");
  std::vector<IniEntry> entries;
  IniEntry place;
  for (const std::string_view line : split(withoutByteOrderMark(text), "\r\n")) {
    if (line.starts_with('{') || line.starts_with('[')) {
      constexpr std::size_t kLongestHeading = 80;
      (line[0] == '{' ? place.block : place.section) =
          lowerCase(trim(line.substr(1, std::min(line.find_first_of("]}") - 1, kLongestHeading))));
    } else if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
      entries.push_back({place.block, place.section, lowerCase(trim(line.substr(0, equals))),
                         std::string(trim(line.substr(equals + 1)))});
    }
  }
  return entries;
}

}  // namespace vxs
