#pragma once

#include <array>
#include <string_view>

namespace vxs {

enum class MeshSurface {
  Voxels,  ///< Halfway between the centres of the voxels inside and outside.
  Smooth   ///< Placed by the intensities where they agree with the label, and with no terraces.
};
inline constexpr std::array<std::string_view, 2> kMeshSurfaceNames{"voxels", "smooth"};

/// What is done to the surfaces that marching cubes finds.
struct SurfaceOptions {
  MeshSurface surface = MeshSurface::Voxels;
  int smoothing = 0;  ///< The rounds of Taubin smoothing.
  double share = 1;   ///< The fraction of triangles that decimation keeps.

  bool movesVertices() const { return surface == MeshSurface::Smooth || smoothing > 0; }
  bool decimates() const { return share < 1; }
  bool needsWholeSurfaces() const { return movesVertices() || decimates(); }
  friend bool operator==(const SurfaceOptions&, const SurfaceOptions&) = default;
};

}  // namespace vxs
