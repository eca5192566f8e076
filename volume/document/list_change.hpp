#pragma once

#include "volume/ops/step.hpp"

namespace vxs {

/// Replaces `removed` steps, starting at position `at`, with the steps `added`.
struct Splice {
  std::size_t at = 0;
  std::size_t removed = 0;
  Steps added;
};

/// The difference between two lists of steps, as splices to apply in order.
using ListChange = std::vector<Splice>;

/// Diffs two lists. The result is minimal if one contiguous run changed or one step moved.
ListChange changeBetween(const Steps& from, const Steps& to);
/// Throws `std::out_of_range` if the change was made for a longer list.
void applyChange(const ListChange& change, Steps& steps);

}  // namespace vxs
