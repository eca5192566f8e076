#pragma once

#include "volume/compute/kernels/mesh/rings.hpp"
#include "volume/compute/kernels/union_find.hpp"

// Taubin smoothing, and the volumes of connected shells. Kernels run once per vertex unless stated.
namespace vxs::kernels {

/// Moves each vertex `share` of the way to the mean of its neighbours.
struct RelaxVertex {
  RingsView rings;
  const Vec3* from = nullptr;
  Vec3* to = nullptr;
  float share = 0;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    to[vertex] = from[vertex] + share * rings.towardsMean(vertex, from);
  }
};

struct JoinNeighbours {
  RingsView rings;
  UnionFind forest;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    for (const Index other : rings[vertex]) {
      if (other < vertex) forest.join(vertex, other);
    }
  }
};

/// Without `shells`, sets `numbers` to 1 at each root. After their prefix sum, it numbers each
/// vertex's shell, and takes the root's position as the shell's apex.
struct NumberShells {
  UnionFind forest;
  Index* numbers = nullptr;
  Index* shells = nullptr;
  const Vec3* positions = nullptr;
  Vec3* apexes = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    const Index root = forest.root(vertex);
    if (shells == nullptr) {
      numbers[vertex] = root == vertex ? 1 : 0;
      return;
    }
    shells[vertex] = numbers[root];
    if (root == vertex) apexes[numbers[root]] = positions[vertex];
  }
};

/// A shell's volume, and the area that is free to move. They are fixed-point numbers in two's
/// complement, so that the order of a sum does not matter.
struct ShellSums {
  static constexpr float kUnit = 1 << 20;

  Count volume = 0;
  Count area = 0;

  VXS_HOST_DEVICE static Count fixed(float number) {
    return static_cast<Count>(static_cast<long long>(number * kUnit));
  }
  VXS_HOST_DEVICE static float real(Count sum) {
    return static_cast<float>(static_cast<long long>(sum)) / kUnit;
  }
};

struct FindVolumeGradient {
  RingsView rings;
  const Vec3* positions = nullptr;
  Vec3* gradients = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    gradients[vertex] = rings.volumeGradient(vertex, positions);
  }
};

/// What the kernels that measure and restore volumes share.
struct ShellsView {
  const Index* shells = nullptr;
  const Vec3* apexes = nullptr;
  const Vec3* gradients = nullptr;
  const std::uint8_t* retreats = nullptr;  ///< A vertex that has retreated is not free to move.
  ShellSums* sums = nullptr;
};

/// Runs once per `kVertices` vertices, which mostly lie in one shell and then share two atomics.
struct SumShells {
  static constexpr Index kVertices = 32;

  ShellsView mesh;
  const Vec3* positions = nullptr;
  Index count = 0;

  VXS_HOST_DEVICE void operator()(Index group) const {
    const Index end = group * kVertices + std::min(Index{kVertices}, count - group * kVertices);
    ShellSums own;
    for (Index vertex = group * kVertices; vertex < end; ++vertex) {
      const Index shell = mesh.shells[vertex];
      const Vec3 gradient = mesh.gradients[vertex];
      own.volume +=
          ShellSums::fixed(dot(positions[vertex] - mesh.apexes[shell], gradient) * (1.F / 3));
      own.area +=
          mesh.retreats[vertex] == 0 ? ShellSums::fixed(::sqrtf(dot(gradient, gradient))) : 0;
      if (vertex + 1 < end && mesh.shells[vertex + 1] == shell) continue;
      atomicFetchAdd(mesh.sums[shell].volume, own.volume);
      atomicFetchAdd(mesh.sums[shell].area, own.area);
      own = {};
    }
  }
};

/// One step of Newton's method, which moves each shell along its normals towards its `wanted`
/// volume, unless it is within the share `tolerance` of that.
struct RestoreVolume {
  static constexpr float kLongestShift = 0.25F;

  ShellsView mesh;
  const ShellSums* wanted = nullptr;
  Vec3* positions = nullptr;
  float tolerance = 0;
  Index* hasMoved = nullptr;  ///< Set to 1 if any vertex moves.

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    const Index shell = mesh.shells[vertex];
    const float missing = ShellSums::real(wanted[shell].volume - mesh.sums[shell].volume);
    if (mesh.retreats[vertex] != 0 || mesh.sums[shell].area == 0 ||
        ::fabsf(missing) <= tolerance * ::fabsf(ShellSums::real(wanted[shell].volume)))
      return;
    const float shift = std::clamp(missing / ShellSums::real(mesh.sums[shell].area), -kLongestShift,
                                   +kLongestShift);
    positions[vertex] = positions[vertex] + shift * normalised(mesh.gradients[vertex]);
    raiseRarely(*hasMoved, 1);
  }
};

}  // namespace vxs::kernels
