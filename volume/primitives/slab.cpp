#include "volume/primitives/slab.hpp"

#include <algorithm>
#include <stdexcept>

namespace vxs {
namespace {

/// Thrown to stop a step at its first reduction, so that steps need no separate reduction code.
struct Surveyed : std::exception {};

}  // namespace

void Totals::survey(const std::function<void()>& step) {
  surveying_ = true;
  try {
    step();
  } catch (const Surveyed&) {
    surveying_ = false;
    return;
  }
  throw std::logic_error("a step that reduces first requested no reduction");
}

const Totals::Numbers& Totals::get(const std::string& name, Slices own, Merge merge,
                                   const std::function<Numbers()>& find) {
  Total& total = totals_[name];
  if (own.end() > total.slices) {
    Numbers part = find();
    for (std::size_t i = 0; i < total.numbers.size(); ++i) {
      const std::int64_t before = total.numbers[i];
      part[i] = merge == Merge::Sum ? part[i] + before : std::max(part[i], before);
    }
    total = {std::move(part), own.end()};
  }
  if (surveying_) throw Surveyed();
  return total.numbers;
}

Grid slicesOf(Grid grid, Slices slices) {
  grid.origin = grid.position({0, 0, slices.first});
  grid.size.z = slices.count;
  return grid;
}

}  // namespace vxs
