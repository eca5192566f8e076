#pragma once

#include "volume/ops/step.hpp"

namespace vxs {

/// The results of filters, keyed by the step and the version of its input. After a change to one
/// image's steps, they spare the later filters of the other images.
class FilterCache {
 public:
  struct Result {
    State state;
    double seconds = 0;  ///< The time that the step took when it ran.
  };

  /// Records that `step` turned `before` into `after`, if it is a filter.
  void add(const Step& step, const State& before, const State& after, double seconds);
  /// Returns the result of `step` on `before` if it is known, and forgets that step either way.
  std::optional<Result> take(const Step& step, const State& before);
  void clear() { entries_.clear(); }
  std::vector<const Voxels*> volumes() const;

 private:
  struct Entry {
    Step step;
    std::uint64_t inputVersion = 0;
    Grid inputGrid;
    Image output;
    std::vector<std::string> notices;
    ChosenValues chosen;
    double seconds = 0;
  };

  std::vector<Entry> entries_;
};

}  // namespace vxs
