#include "volume/compute/slab.hpp"

#include <algorithm>
#include <stdexcept>

namespace vxs {
namespace {

/// Thrown to stop a step at its first reduction, so that steps need no separate reduction code.
struct ReductionRequested : std::exception {};

}  // namespace

void Reductions::runReductionPass(const std::function<void()>& step) {
  inReductionPass_ = true;
  try {
    step();
  } catch (const ReductionRequested&) {
    inReductionPass_ = false;
    return;
  }
  throw std::logic_error("a step that reduces first requested no reduction");
}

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
  if (inReductionPass_) throw ReductionRequested();
  return reduction.numbers;
}

Grid slicesOf(Grid grid, Slices slices) {
  grid.origin = grid.position({0, 0, slices.first});
  grid.size.z = slices.count;
  return grid;
}

}  // namespace vxs
