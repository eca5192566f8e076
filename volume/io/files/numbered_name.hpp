#pragma once

#include <cstdint>
#include <vector>

#include "volume/io/files/input_file.hpp"

namespace vxs {

/// A file's name in lower case, cut at each run of digits. The slices of a stack share a pattern.
struct NumberedName {
  explicit NumberedName(const Path& path);

  /// The word before a number, with any separator: `t` and `z_` in `img_t003_z_02.tif`.
  std::string wordBefore(std::size_t number) const;

  std::string pattern;  ///< The name with `#` in place of each run of digits.
  std::vector<std::uint64_t> numbers;
};

}  // namespace vxs
