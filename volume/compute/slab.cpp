#include "volume/compute/slab.hpp"

#include <algorithm>

namespace vxs {

const Reductions::Numbers& Reductions::get(const std::string& name, Slices own, Merge merge,
                                           const std::function<Numbers()>& find) {
  Reduction& reduction = reductions_[name];
  if (own.end() > reduction.slices) {
    Numbers part = find();
    for (std::size_t i = 0; i < reduction.numbers.size(); ++i) {
      const std::int64_t before = reduction.numbers[i];
      part[i] = merge == Merge::Sum ? part[i] + before : std::max(part[i], before);
    }
    reduction = {std::move(part), own.end()};
  }

  return reduction.numbers;
}

Grid slicesOf(Grid grid, Slices slices) {
  grid.origin = grid.position({0, 0, slices.first});
  grid.size.z = slices.count;
  return grid;
}

}  // namespace vxs
