#include "volume/document/list_change.hpp"

#include <algorithm>
#include <span>

namespace vxs {

ListChange changeBetween(const Steps& from, const Steps& to) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
  std::span<const Step> old = std::span(from).subspan(at);
  std::span<const Step> next = std::span(to).subspan(at);
  while (!old.empty() && !next.empty() && old.back() == next.back()) {
    old = old.first(old.size() - 1);
    next = next.first(next.size() - 1);
  }
  if (old.empty() && next.empty()) return {};
  if (const std::size_t others = old.size() - 1; old.size() == next.size() && others > 0) {
    if (std::ranges::equal(old.last(others), next.first(others)))
      return {{at, 1, {}}, {at + others, 0, {next.back()}}};
    if (std::ranges::equal(old.first(others), next.last(others)))
      return {{at + others, 1, {}}, {at, 0, {next.front()}}};
  }
  return {{at, old.size(), {next.begin(), next.end()}}};
}

void applyChange(const ListChange& change, Steps& steps) {
  for (const auto& [at, removed, added] : change) {
    if (at > steps.size() || removed > steps.size() - at)
      throw std::out_of_range("a change lies beyond the end of its list");
    const auto first = steps.begin() + static_cast<std::ptrdiff_t>(at);
    steps.insert(steps.erase(first, first + static_cast<std::ptrdiff_t>(removed)), added.begin(),
                 added.end());
  }
}

}  // namespace vxs
