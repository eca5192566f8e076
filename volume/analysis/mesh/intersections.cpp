#include "volume/analysis/mesh/intersections.hpp"

#include <bit>
#include "volume/algorithms/prefix_sum.hpp"

namespace vxs {

using kernels::Index;

IntersectionFinder::IntersectionFinder(const ExecutionContext& context, const EngineMesh& mesh,
                                       const Scratch<Vec3>& from, Vec3 cell)
    : context_(context),
      mesh_(mesh),
      bounds_(context.engine, mesh.triangles.count()),
      starts_(Scratch<Index>::zeroed(context.engine,
                                     std::bit_ceil(static_cast<Index>(bounds_.count() / 2)) + 1)),
      entries_(context.engine, 0),
      grid_{mesh.triangles.address(),
            bounds_.address(),
            {1 / cell.x, 1 / cell.y, 1 / cell.z},
            static_cast<Index>(starts_.count() - 2),
            starts_.address()} {
  runOnEach(context, bounds_.count(),
            kernels::BoundTriangle{grid_, from.address(), mesh.vertices.address()});
  const std::int64_t entries = sumInPlace(context, starts_);
  if (entries > UINT32_MAX)
    throw Error("the surface has too many triangles to check; crop or resample first");
  entries_ = {context.engine, entries};
  grid_.entries = entries_.address();
  const auto filled = Scratch<Index>::zeroed(context.engine, starts_.count());
  runOnEach(context, bounds_.count(), kernels::FileTriangle{grid_, filled.address()});
}

Scratch<std::uint8_t> IntersectionFinder::find(const std::uint8_t* moved) const {
  auto flagged = Scratch<std::uint8_t>::zeroed(context_.engine, mesh_.vertices.count());
  runOnEach(context_, bounds_.count(),
            kernels::FlagIntersections{grid_, mesh_.vertices.address(), mesh_.sources.address(),
                                       moved, flagged.address()},
            {}, 100 * ExecutionContext::kVoxelCost);
  return flagged;
}

}  // namespace vxs
