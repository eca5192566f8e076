#pragma once

#include "volume/analysis/mesh/mesh.hpp"
#include "volume/compute/kernels/mesh/smoothing.hpp"

namespace vxs {

/// The ring of neighbours of each vertex of a mesh.
class Rings {
 public:
  Rings(const ExecutionContext& context, const EngineMesh& mesh);

  kernels::RingsView view() const { return {starts_.address(), neighbours_.address()}; }
  /// Whether the triangles of each vertex form one closed fan, so that the mesh has no hole, no
  /// edge of more than two triangles, and one orientation.
  bool isWatertight() const { return openRings_.read().front() == 0; }

 private:
  Scratch<kernels::Index> starts_;
  Scratch<kernels::Index> neighbours_;
  Scratch<kernels::Index> openRings_;
};

/// The connected shells of a mesh, with the volumes that they had at construction.
class Shells {
 public:
  /// `rings` must outlive this.
  Shells(const ExecutionContext& context, const Rings& rings, const Scratch<Vec3>& positions);

  std::int64_t count() const { return wanted_.count(); }
  /// The volume of all shells, in voxels. That of a cavity counts as negative.
  double volume() const;

  /// Moves each shell whose volume is off by over the share `tolerance` along its normals, by one
  /// step of Newton's method. Vertices that have `retreats` stay.
  void restoreVolumes(const Scratch<Vec3>& positions, const Scratch<std::uint8_t>& retreats,
                      float tolerance = 0);
  /// Whether the last `restoreVolumes` moved a vertex.
  bool hasMoved() const { return hasMoved_.read().front() != 0; }

 private:
  kernels::ShellsView measure(const Scratch<Vec3>& positions, const Scratch<std::uint8_t>& retreats,
                              Scratch<kernels::ShellSums>& sums) const;

  ExecutionContext context_;
  kernels::RingsView rings_;
  Scratch<kernels::Index> shells_;
  Scratch<Vec3> gradients_;
  Scratch<kernels::Index> hasMoved_;
  Scratch<Vec3> apexes_;
  Scratch<kernels::ShellSums> wanted_;
  Scratch<kernels::ShellSums> present_;
};

}  // namespace vxs
