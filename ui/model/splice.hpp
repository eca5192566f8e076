#pragma once

#include <algorithm>

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// A change to a list of steps. It names the steps that it removes, so that it cannot hit others
/// when the list has changed while it waited its turn.
struct Splice {
  std::size_t position = 0;
  Steps removed;
  Steps inserted;

  bool fits(const Steps& steps) const {
    return position + removed.size() <= steps.size() &&
           std::ranges::equal(removed, std::span(steps).subspan(position, removed.size()));
  }

  /// Throws an `Error` unless it fits.
  Steps appliedTo(Steps steps) const {
    if (!fits(steps)) throw Error("The list of steps changed meanwhile, so that was not done.");
    const auto first = steps.begin() + static_cast<std::ptrdiff_t>(position);
    steps.insert(steps.erase(first, first + std::ssize(removed)), inserted.begin(), inserted.end());
    return steps;
  }
};

/// `count` steps from `first`, as far as there are any.
inline Steps partOf(const Steps& steps, std::size_t first, std::size_t count) {
  const auto at = [&](std::size_t index) {
    return steps.begin() + static_cast<std::ptrdiff_t>(std::min(index, steps.size()));
  };
  return {at(first), at(first + count)};
}

}  // namespace vxs::ui
