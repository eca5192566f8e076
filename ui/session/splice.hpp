#pragma once

#include <algorithm>

#include "volume/ops/step.hpp"

namespace vxs::ui {

/// An edit of a step list: `removed` at `position` is replaced by `inserted`. The edit stores the
/// removed steps, so that it cannot remove the wrong ones if the list changes while it is queued.
struct Splice {
  std::size_t position = 0;
  Steps removed;
  Steps inserted;

  bool fits(const Steps& steps) const {
    return position + removed.size() <= steps.size() &&
           std::ranges::equal(removed, std::span(steps).subspan(position, removed.size()));
  }

  /// Returns the edited list. Throws an `Error` unless `removed` is still at `position`.
  Steps appliedTo(Steps steps) const {
    if (!fits(steps)) throw Error("The list of steps changed meanwhile, so that was not done.");
    const auto first = steps.begin() + static_cast<std::ptrdiff_t>(position);
    steps.insert(steps.erase(first, first + std::ssize(removed)), inserted.begin(), inserted.end());
    return steps;
  }
};

/// Returns up to `count` steps, starting at index `first`.
inline Steps partOf(const Steps& steps, std::size_t first, std::size_t count) {
  const auto at = [&](std::size_t index) {
    return steps.begin() + static_cast<std::ptrdiff_t>(std::min(index, steps.size()));
  };
  return {at(first), at(first + count)};
}

}  // namespace vxs::ui
