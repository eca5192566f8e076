#include "volume/compute/slab.hpp"

#include <algorithm>

namespace vxs {

void Reductions::sum(Numbers& latest, const Numbers& earlier) {
  std::ranges::transform(latest, earlier, latest.begin(), std::plus{});
}

void Reductions::max(Numbers& latest, const Numbers& earlier) {
  std::ranges::transform(latest, earlier, latest.begin(), std::ranges::max);
}

const Reductions::Numbers& Reductions::get(const std::string& name, Slices own, Merge merge,
                                           const std::function<Numbers()>& find) {
  Reduction& reduction = reductions_[name];
  if (own.end() > reduction.slices) {
    Numbers part = find();
    if (!reduction.numbers.empty()) merge(part, reduction.numbers);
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
