#pragma once

#include <functional>

#include "gl/core/program.hpp"
#include "gl/draw/label_palette.hpp"
#include "gl/scene/subject.hpp"

// What the raycaster and the slice renderer share: the host's side of `volume.glsl`.
namespace vxs::gl {

/// A position in the shaders' coordinates, in which the volume spans from 0 to its size.
glm::dvec3 voxelPoint(const Grid& grid, const glm::dvec3& position);
glm::dvec3 voxelVector(const Grid& grid, const glm::dvec3& vector);

/// Null if there are none, or they are not shown.
VolumeTexture* shownLabels(const Subject& subject, const Appearance& appearance);

/// Calls `dispatch` with the textures of `subject` held and bound, and `program` set up to show the
/// values in `window`.
void withVolumes(const Program& program, LabelPalette& palette, const Subject& subject,
                 const Appearance& appearance, const ValueRange& window,
                 const std::function<void()>& dispatch);

}  // namespace vxs::gl
