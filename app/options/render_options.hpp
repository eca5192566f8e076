#pragma once

#include "app/common/request.hpp"
#include "app/options/declarations.hpp"

namespace vxs::app {

/// Declares the options of `render` for the appearance, the overlays and the viewpoint.
void addRenderOptions(CLI::App& app, RenderOptions& render);

}  // namespace vxs::app
