#pragma once

#include "app/common/request.hpp"
#include "gl/pictures/picture_output.hpp"
#include "gl/scene/presets.hpp"

// Turns the options of `render` into the settings that the window would hold.
namespace vxs::app {

gl::Animation animationOf(const RenderOptions& options);
/// The figure of a workspace's views or else the default one, changed by the options.
gl::Figure figureOf(const RenderOptions& options, const std::optional<gl::Views>& stored);

/// The presets that the options name, by the word that named each.
using Presets = std::map<std::string, gl::Preset>;
Presets findPresets(const RenderOptions& options);

/// The views of the state `result`: the `stored` ones, which may be empty, changed by the options.
/// The 3D camera is left to `cameraOf`.
gl::Views viewsOf(const RenderOptions& options, const Presets& presets, const std::string& stored,
                  Engine& engine, const State& result, Progress& progress);

/// The 3D camera. It starts from `stored` if that is given, and otherwise frames what
/// `visiblePoints` returns in a picture of `size`.
gl::Camera cameraOf(const RenderOptions& options, const std::optional<gl::Camera>& stored,
                    const Grid& grid, const gl::Appearance& appearance, glm::ivec2 size,
                    const std::function<std::vector<glm::dvec3>()>& visiblePoints);

/// The options' markups, whose voxels count on `grid`, in the voxels of the `source` scan.
std::vector<Markup> markupsOf(const RenderOptions& options, const Grid& grid, const Grid& source);

}  // namespace vxs::app
