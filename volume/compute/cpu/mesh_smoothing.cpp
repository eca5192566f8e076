// The kernels that run in every round of smoothing.

#include <bit>
#include <cstring>
#include "volume/compute/cpu/meshes.hpp"
#include "volume/compute/kernels/mesh/smoothing.hpp"

namespace vxs::cpu {
namespace {

using kernels::FindVolumeGradient;
using kernels::ForEach;
using kernels::Index;
using kernels::RelaxVertex;
using kernels::RestoreVolume;
using kernels::ShellSums;
using kernels::Vec3;

/// A point in one vector register. Rings differ in length, so lanes cannot be vertices.
using Point = float __attribute__((vector_size(16)));

/// Takes two loads, as one of 16 bytes would pass the end of the last vertex.
VXS_HOST_DEVICE Point load(const Vec3& at) {
  using Halves = double __attribute__((vector_size(16)));
  double firstTwo = 0;
  std::memcpy(&firstTwo, &at, sizeof firstTwo);
  return __builtin_shufflevector(std::bit_cast<Point>(Halves{firstTwo}), Point{at.z}, 0, 1, 4, 5);
}

VXS_HOST_DEVICE Vec3 vec3Of(Point point) { return {point[0], point[1], point[2]}; }

VXS_HOST_DEVICE Point yzx(Point point) { return __builtin_shufflevector(point, point, 1, 2, 0, 3); }

VXS_VECTORISED void runRange(RelaxVertex kernel, Index first, Index end) {
  for (Index vertex = first; vertex < end; ++vertex) {
    const auto ring = kernel.rings[vertex];
    const Point own = load(kernel.from[vertex]);
    Point sum = {};
    for (const Index other : ring) sum += load(kernel.from[other]) - own;
    kernel.to[vertex] = vec3Of(own + kernel.share * (1 / ring.size() * sum));
  }
}

VXS_VECTORISED void runRange(FindVolumeGradient kernel, Index first, Index end) {
  for (Index vertex = first; vertex < end; ++vertex) {
    const auto ring = kernel.rings[vertex];
    const Point own = load(kernel.positions[vertex]);
    Point before = load(kernel.positions[ring.last[-1]]) - own;
    Point sum = {};  // of the cross products, in the order z, x, y
    for (const Index other : ring) {
      const Point spoke = load(kernel.positions[other]) - own;
      sum += before * yzx(spoke) - yzx(before) * spoke;
      before = spoke;
    }
    kernel.gradients[vertex] = vec3Of(1.F / 6 * yzx(sum));
  }
}

/// Works out the shift once for each run of free vertices in one shell.
VXS_VECTORISED void runRange(RestoreVolume kernel, Index first, Index end) {
  const kernels::ShellsView mesh = kernel.mesh;
  for (Index start = first, stop = first; start < end; start = std::max(stop, start + 1)) {
    const Index shell = mesh.shells[start];
    stop = start;
    while (stop < end && mesh.shells[stop] == shell && mesh.retreats[stop] == 0) ++stop;
    const float missing = ShellSums::real(kernel.wanted[shell].volume - mesh.sums[shell].volume);
    if (stop == start || mesh.sums[shell].area == 0 ||
        std::abs(missing) <=
            kernel.tolerance * std::abs(ShellSums::real(kernel.wanted[shell].volume)))
      continue;
    const float shift = std::clamp(missing / ShellSums::real(mesh.sums[shell].area),
                                   -RestoreVolume::kLongestShift, RestoreVolume::kLongestShift);
    for (std::size_t vertex = start; vertex < stop; ++vertex) {
      // GCC vectorises the assignment of members, but not that of a whole struct.
      Vec3& position = kernel.positions[vertex];
      const Vec3 step = shift * normalised(mesh.gradients[vertex]);
      position.x += step.x;
      position.y += step.y;
      position.z += step.z;
    }
    kernels::raiseRarely(*kernel.hasMoved, 1);
  }
}

template <typename Kernel>
void runTile(const ForEach<Kernel>& each, const Volumes& /*volumes*/, const Box& tile) {
  const auto [first, end] = elementsOf(each.list, tile);
  runRange(each.kernel, first, end);
}

}  // namespace

void addSmoothingKernels(KernelTable& table) {
  table.specialise(runTile<RelaxVertex>);
  table.specialise(runTile<FindVolumeGradient>);
  table.specialise(runTile<RestoreVolume>);
}

}  // namespace vxs::cpu
