#pragma once

#include <vector>

#include "volume/io/files/input_file.hpp"

namespace vxs {

struct IniEntry {
  std::string block;    ///< The last `{heading}` above it, which VGI files have, in lower case.
  std::string section;  ///< The last `[heading]` above it, in lower case.
  std::string key;      ///< In lower case.
  std::string value;    ///< As its bytes stand, in whatever encoding.
};

/// Reads the `key = value` lines of a scanner's log or description, in order.
std::vector<IniEntry> readIniFile(const Path& path);

}  // namespace vxs
