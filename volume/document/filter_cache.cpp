#include "volume/document/filter_cache.hpp"

#include <algorithm>

namespace vxs {

void FilterCache::add(const Step& step, const State& before, const State& after, double seconds) {
  if (!step.isOn() || !step.isFilter()) return;
  const Image& input = before.imageNamed(step.input());
  entries_.push_back(
      {step,
       input.intensities->version.number(),
       input.grid,
       after.imageNamed(step.output()),
       {after.notices.begin() + std::ssize(before.notices), after.notices.end()},
       after.choices.size() > before.choices.size() ? after.choices.back().values : ChosenValues{},
       seconds});
}

std::optional<FilterCache::Result> FilterCache::take(const Step& step, const State& before) {
  const auto found = std::ranges::find(entries_, step, &Entry::step);
  if (found == entries_.end()) return std::nullopt;
  const Entry entry = std::move(*found);
  entries_.erase(found);
  const Image& input = before.imageNamed(step.input());
  if (input.intensities->version.number() != entry.inputVersion || input.grid != entry.inputGrid)
    return std::nullopt;
  // An image that replaces the scan may bring another grid, onto which the labels must then move.
  if (step.output() == kScanName && entry.output.grid != before.grid) return std::nullopt;
  State after = before;
  after.setImage(step.output(), entry.output);
  after.notices.insert(after.notices.end(), entry.notices.begin(), entry.notices.end());
  step.recordIn(after, entry.chosen);
  return Result{std::move(after), entry.seconds};
}

std::vector<const Voxels*> FilterCache::volumes() const {
  std::vector<const Voxels*> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.push_back(entry.output.intensities.get());
  return all;
}

}  // namespace vxs
