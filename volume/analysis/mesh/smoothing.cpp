#include "volume/analysis/mesh/smoothing.hpp"

#include "volume/analysis/mesh/intersections.hpp"

namespace vxs {
namespace {

using Flags = Scratch<std::uint8_t>;

/// Moves vertices back towards `starts` until no triangles intersect. Returns whether any moved.
bool untangle(const ExecutionContext& context, const EngineMesh& mesh, const Scratch<Vec3>& starts,
              const Flags& retreats) {
  const IntersectionFinder finder(context, mesh, starts, {3, 3, 3});
  Scratch<kernels::Index> hasMoved(context.engine, 1);
  Flags flagged = finder.find();
  for (bool any = false;; any = true) {
    hasMoved.clear();
    runOnEach(context, starts.count(),
              kernels::Retreat{starts.address(), mesh.vertices.address(), retreats.address(),
                               flagged.address(), hasMoved.address()});
    if (hasMoved.read().front() == 0) return any;
    flagged = finder.find(flagged.address());
  }
}

}  // namespace

void smooth(const ExecutionContext& context, const EngineMesh& mesh, const SurfaceOptions& options,
            std::span<const double> thresholds) {
  if (!options.movesVertices()) return;
  const std::int64_t count = mesh.vertices.count();
  context.progress.restart(5 * options.smoothing +
                           (options.surface == MeshSurface::Smooth ? 100 : 30));
  const Rings rings(context, mesh);
  const Scratch<Vec3> starts = copyOf(context, mesh.vertices);
  if (options.surface == MeshSurface::Smooth)
    placeSmoothly(context, mesh, rings, starts, thresholds);
  const auto retreats = Flags::zeroed(context.engine, count);
  if (options.smoothing == 0) {
    untangle(context, mesh, starts, retreats);
    return;
  }
  Shells shells(context, rings, mesh.vertices);
  const Scratch<Vec3> shrunk(context.engine, count);
  for (int round = 0; round < options.smoothing; ++round) {
    // Taubin smoothing: the negative step undoes most of the shrinking, but not the smoothing.
    runOnEach(context, count,
              kernels::RelaxVertex{rings.view(), mesh.vertices.address(), shrunk.address(), 0.5F});
    runOnEach(
        context, count,
        kernels::RelaxVertex{rings.view(), shrunk.address(), mesh.vertices.address(), -0.53F});
    shells.restoreVolumes(mesh.vertices, retreats);
  }
  constexpr int kNewtonSteps = 2;
  for (int step = 0; step < kNewtonSteps; ++step) shells.restoreVolumes(mesh.vertices, retreats);
  // Untangling changes volumes a little, and restoring them may tangle the surface again.
  constexpr int kRepairs = 3;
  constexpr float kTolerance = 1e-3F;
  for (int repair = 0; untangle(context, mesh, starts, retreats) && repair < kRepairs; ++repair) {
    shells.restoreVolumes(mesh.vertices, retreats, kTolerance);
    if (!shells.hasMoved()) break;
    shells.restoreVolumes(mesh.vertices, retreats, kTolerance);
  }
}

}  // namespace vxs
