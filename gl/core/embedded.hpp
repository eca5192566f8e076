#pragma once

#include <map>
#include <string_view>

namespace vxs::gl {

/// The shaders, built-in presets and colour tables that the build embeds, by file name.
const std::map<std::string_view, std::string_view>& embeddedFiles();

}  // namespace vxs::gl
