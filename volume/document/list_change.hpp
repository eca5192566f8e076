#pragma once

#include "volume/ops/step.hpp"

namespace vxs {

/// Puts `added` in the place of `removed` steps, from the position `at`.
struct Splice {
  std::size_t at = 0;
  std::size_t removed = 0;
  Steps added;
};

/// Splices, to be made in order.
using ListChange = std::vector<Splice>;

/// Holds only the steps that were added, changed or moved, where those are one run or one step.
ListChange changeBetween(const Steps& from, const Steps& to);
/// Throws `std::out_of_range` if the change was made for a longer list.
void applyChange(const ListChange& change, Steps& steps);

}  // namespace vxs
