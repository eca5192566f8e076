#pragma once

#include "volume/analysis/mesh/shells.hpp"
#include "volume/analysis/mesh/surface_options.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

/// `State::thresholds` as stored numbers of the scan.
std::vector<double> storedThresholds(const State& state);

/// Slides the vertices of the voxels' surface, which start at `midpoints`, to
/// `MeshSurface::Smooth`.
void placeSmoothly(const ExecutionContext& context, const EngineMesh& mesh, const Rings& rings,
                   const Scratch<Vec3>& midpoints, std::span<const double> thresholds);

/// Places and smooths the vertices of whole surfaces from marching cubes, as `options` ask. Taubin
/// smoothing keeps each shell's volume. Vertices go back towards the voxels' surface wherever a
/// label's surface would otherwise pass through itself. All engines give the same bits.
void smooth(const ExecutionContext& context, const EngineMesh& mesh, const SurfaceOptions& options,
            std::span<const double> thresholds = {});

}  // namespace vxs
