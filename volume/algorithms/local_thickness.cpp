#include "volume/algorithms/local_thickness.hpp"

#include "volume/algorithms/fields.hpp"
#include "volume/compute/kernels/local_thickness.hpp"

namespace vxs {

Field<float> squaredRadiiOfLargestSpheres(const ExecutionContext& context, const Mask& outside,
                                          const DistanceScale& distanceScale) {
  const Int3 size = outside.size;
  const NearestSites nearest(context.engine, size);
  Field<float> squared = squaredDistances(context, outside, distanceScale, nearest.view());
  const float deepest = maxOfField(context, squared);
  if (std::isinf(deepest)) return squared;

  const auto reachAlong = [&](int axis) {
    return static_cast<int>(
        std::min<double>(std::sqrt(deepest / distanceScale.metric[axis]), size[axis]));
  };
  const Int3 reach{reachAlong(0), reachAlong(1), reachAlong(2)};
  const auto twoCellsSuffice = [&](int tier) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return 1 << tier >= 2 * reach[axis] || 2 << tier >= size[axis];
    });
  };
  std::vector<Field<kernels::Sphere>> tiers;
  std::vector<kernels::FieldView<kernels::Sphere>> views;
  int top = 0;
  for (Int3 cells = size; !twoCellsSuffice(top); ++top) {
    cells = {ceilDiv(cells.x, 2), ceilDiv(cells.y, 2), ceilDiv(cells.z, 2)};
    views.push_back(tiers.emplace_back(context.engine, cells).view());
  }
  const Scratch<kernels::FieldView<kernels::Sphere>> table(context.engine, views);
  const kernels::SphereOctree tree{squared.view(), table.address()};
  for (int tier = 1; tier <= top; ++tier)
    context.run(kernels::BuildSphereOctreeTier{tree, tier}, views[tier - 1].size,
                8 * ExecutionContext::kVoxelCost);

  Field<float> greatest(context.engine, size);
  context.progress.restart();
  context.run(kernels::FindLargestSpheres{tree, nearest.view(), greatest.view(),
                                          distanceScale.metric, top, reach},
              {size.x, ceilDiv(size.y, kernels::FindLargestSpheres::kRows), size.z},
              5 * (top + 1) * ExecutionContext::kWordCost);
  return greatest;
}

}  // namespace vxs
