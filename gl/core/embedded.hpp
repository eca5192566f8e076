#pragma once

#include <map>
#include <string_view>

namespace vxs::gl {

/// The files of `gl/shaders/` and `data/presets/` and the font, by name, as the build compiled them
/// in.
const std::map<std::string_view, std::string_view>& embeddedFiles();

}  // namespace vxs::gl
