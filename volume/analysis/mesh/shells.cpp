#include "volume/analysis/mesh/shells.hpp"

#include "volume/algorithms/connected_components.hpp"
#include "volume/algorithms/prefix_sum.hpp"

namespace vxs {

using kernels::Index;
using kernels::ShellSums;

Rings::Rings(const ExecutionContext& context, const EngineMesh& mesh)
    : starts_(Scratch<Index>::zeroed(context.engine, mesh.vertices.count() + 1)),
      neighbours_(context.engine, 3 * mesh.triangles.count()),
      openRings_(Scratch<Index>::zeroed(context.engine, 1)) {
  const Triangle* triangles = mesh.triangles.address();
  runOnEach(context, mesh.triangles.count(),
            kernels::CollectFarSides{triangles, starts_.address()});
  sumInPlace(context, starts_);
  const auto counts = Scratch<Index>::zeroed(context.engine, mesh.vertices.count());
  const Scratch<kernels::FarSide> sides(context.engine, neighbours_.count());
  runOnEach(
      context, mesh.triangles.count(),
      kernels::CollectFarSides{triangles, counts.address(), starts_.address(), sides.address()});
  runOnEach(context, mesh.vertices.count(),
            kernels::OrderRing{starts_.address(), sides.address(), neighbours_.address(),
                               openRings_.address()});
}

Shells::Shells(const ExecutionContext& context, const Rings& rings, const Scratch<Vec3>& positions)
    : context_(context),
      rings_(rings.view()),
      shells_(context.engine, positions.count()),
      gradients_(context.engine, positions.count()),
      hasMoved_(context.engine, 1),
      apexes_(context.engine, 0),
      wanted_(context.engine, 0),
      present_(context.engine, 0) {
  const std::int64_t vertices = positions.count();
  const Scratch<Index> parents = makeUnionFind(context, vertices);
  const kernels::UnionFind forest{parents.address()};
  runOnEach(context, vertices, kernels::JoinNeighbours{rings_, forest});
  const Scratch<Index> numbers(context.engine, vertices);
  runOnEach(context, vertices, kernels::NumberShells{forest, numbers.address()});
  const std::int64_t shells = sumInPlace(context, numbers);
  apexes_ = {context.engine, shells};
  wanted_ = {context.engine, shells};
  present_ = {context.engine, shells};
  runOnEach(context, vertices,
            kernels::NumberShells{forest, numbers.address(), shells_.address(), positions.address(),
                                  apexes_.address()});
  measure(positions, Scratch<std::uint8_t>::zeroed(context.engine, vertices), wanted_);
}

double Shells::volume() const {
  kernels::Count sum = 0;
  for (const ShellSums& shell : wanted_.read()) sum += shell.volume;
  return static_cast<double>(static_cast<std::int64_t>(sum)) / ShellSums::kUnit;
}

kernels::ShellsView Shells::measure(const Scratch<Vec3>& positions,
                                    const Scratch<std::uint8_t>& retreats,
                                    Scratch<ShellSums>& sums) const {
  const kernels::ShellsView view{shells_.address(), apexes_.address(), gradients_.address(),
                                 retreats.address(), sums.address()};
  const std::int64_t vertices = positions.count();
  sums.clear();
  runOnEach(context_, vertices,
            kernels::FindVolumeGradient{rings_, positions.address(), gradients_.address()});
  runOnEach(context_, (vertices - 1) / kernels::SumShells::kVertices + 1,
            kernels::SumShells{view, positions.address(), static_cast<Index>(vertices)}, {},
            ExecutionContext::kWordCost);
  return view;
}

void Shells::restoreVolumes(const Scratch<Vec3>& positions, const Scratch<std::uint8_t>& retreats,
                            float tolerance) {
  hasMoved_.clear();
  runOnEach(context_, positions.count(),
            kernels::RestoreVolume{measure(positions, retreats, present_), wanted_.address(),
                                   positions.address(), tolerance, hasMoved_.address()});
}

}  // namespace vxs
