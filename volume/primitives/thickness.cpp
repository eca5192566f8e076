#include "volume/primitives/thickness.hpp"

#include "volume/primitives/fields.hpp"

namespace vxs {

Field<float> squaredRadiiOfLargestBalls(const Work& work, const Mask& outside, const Ruler& ruler) {
  const Int3 size = outside.size;
  const NearestSites nearest(work.engine, size);
  Field<float> squared = squaredDistances(work, outside, ruler, nearest.view());
  const float deepest = greatestOf(work, squared);
  if (std::isinf(deepest)) return squared;

  const auto reachAlong = [&](int axis) {
    return static_cast<int>(std::min<double>(std::sqrt(deepest / ruler.metric[axis]), size[axis]));
  };
  const Int3 reach{reachAlong(0), reachAlong(1), reachAlong(2)};
  const auto twoCellsSuffice = [&](int tier) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return 1 << tier >= 2 * reach[axis] || 2 << tier >= size[axis];
    });
  };
  std::vector<Field<kernels::Ball>> tiers;
  std::vector<kernels::FieldView<kernels::Ball>> views;
  int top = 0;
  for (Int3 cells = size; !twoCellsSuffice(top); ++top) {
    cells = {ceilDiv(cells.x, 2), ceilDiv(cells.y, 2), ceilDiv(cells.z, 2)};
    views.push_back(tiers.emplace_back(work.engine, cells).view());
  }
  const Scratch<kernels::FieldView<kernels::Ball>> table(work.engine, views);
  const kernels::BallTree tree{squared.view(), table.address()};
  for (int tier = 1; tier <= top; ++tier)
    work.run({kernels::GatherBalls{tree, tier}}, views[tier - 1].size, 8 * Work::kVoxelCost);

  Field<float> greatest(work.engine, size);
  work.progress.restart();
  work.run(
      {kernels::FindLargestBalls{tree, nearest.view(), greatest.view(), ruler.metric, top, reach}},
      kernels::wordsOf(size), 20 * (top + 1) * Work::kWordCost);
  return greatest;
}

}  // namespace vxs
