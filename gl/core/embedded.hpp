#pragma once

#include <map>
#include <string_view>

namespace vxs::gl {

/// The shaders, built-in presets and font that the build embeds in the program, by file name.
const std::map<std::string_view, std::string_view>& embeddedFiles();

}  // namespace vxs::gl
