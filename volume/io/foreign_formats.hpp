#pragma once

#include <optional>

#include "volume/io/files/input_file.hpp"

namespace vxs {

/// Names a file that Voxelsmith recognises but cannot read, and says what to do with it. `head` is
/// the start of the file.
std::optional<std::string> describeForeignFile(const Path& path, std::string_view head);

}  // namespace vxs
