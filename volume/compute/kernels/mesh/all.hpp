#pragma once

#include "volume/compute/kernels/mesh/intersections.hpp"
#include "volume/compute/kernels/mesh/marching_cubes.hpp"
#include "volume/compute/kernels/mesh/placement.hpp"
#include "volume/compute/kernels/mesh/smoothing.hpp"

namespace vxs::kernels {

/// Declares the mesh kernels that no engine optimises, in the `KernelTable` of either engine.
template <typename Table>
void addPortableMeshKernels(Table& table) {
  const auto addForEach = [&]<typename... Kernels>() { table.template add<ForEach<Kernels>...>(); };
  table.template add<ListCubes>();
  addForEach.template operator()<
      FindLayerStart, CountCubeParts, EmitCubeParts, CopyElement<Vec3>, CollectFarSides, OrderRing,
      ShadeVertex, RelaxVertex, JoinNeighbours, NumberShells, FindVolumeGradient, SumShells,
      RestoreVolume, BoundTriangle, FileTriangle, FlagIntersections, Retreat, PlaceByIntensity,
      FindDisagreement, SpreadDisagreement, FindNormal, SmoothNormal, FitToNormals, CentreVertex>();
}

}  // namespace vxs::kernels
