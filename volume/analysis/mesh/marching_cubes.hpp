#pragma once

#include "volume/algorithms/masks.hpp"
#include "volume/analysis/mesh/mesh.hpp"
#include "volume/compute/kernels/mesh/marching_cubes.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

/// The triangles for each pattern of corners.
const std::vector<kernels::CubeCase>& cubeCases();

/// Extracts the surfaces of one layer of labels on the engine, halfway between each label's voxels
/// and the others. Voxels that touch only by an edge or corner are not joined, and no two labels
/// share a vertex. The order of each label's vertices and triangles is the same for any slabs.
class MarchingCubes {
 public:
  /// The slices that a slab needs on each side.
  static constexpr int kHalo = 3;
  /// The memory for a cube that the surface crosses, with two vertices and four triangles.
  static constexpr std::size_t kBytesOfACube = 120;

  /// With `readsValues`, each vertex records the scan's values beside it. `state` must outlive
  /// this.
  MarchingCubes(const ExecutionContext& context, const State& state, const Layer& layer,
                bool readsValues);

  /// The memory besides that of the cubes.
  static std::size_t bytesFor(Int3 size);

  /// Calls `visit(mesh, repeated)` for consecutive parts of the surfaces, as `MeshPart` describes
  /// them. A part is whole layers of cubes, and has at most `mostCubes` unless it is a single one.
  void forEachPart(
      std::int64_t mostCubes,
      const std::function<void(const EngineMesh& mesh, std::size_t repeated)>& visit) const;

 private:
  kernels::SurfaceCubes cubes() const { return {mask_.view(), earlier_.view()}; }
  std::pair<EngineMesh, std::size_t> extract(int firstLayer, int endLayer) const;

  ExecutionContext context_;
  Operands operands_;
  StoredRange valid_;
  std::optional<Mask> labelled_;
  Mask mask_;
  Field<kernels::Index> earlier_;
  Scratch<kernels::CubeCase> cases_;
  std::vector<kernels::Index> layerStarts_;  ///< The first cube of each layer, and the total.
};

}  // namespace vxs
