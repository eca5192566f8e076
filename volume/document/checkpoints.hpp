#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "volume/algorithms/edits.hpp"
#include "volume/compute/step_cache.hpp"
#include "volume/document/filter_cache.hpp"
#include "volume/ops/step.hpp"

namespace vxs {

/// Runs lists of steps on a scan and caches intermediate states of the last list, so that a similar
/// list resumes from the nearest one. Any state can be recomputed from the scan.
///
/// For consecutive edits (steps that write only a small box of the labels) it stores only each
/// box's previous contents. A stroke and its undo thus cost the memory and time of that box.
///
/// A filter whose input has not changed does not run again, even after a change to an earlier step.
class Checkpoints {
 public:
  /// Between runs the cache holds at most `budget` bytes, or the last result if that is larger.
  Checkpoints(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t budget);

  /// Switches to `scan`, and clears the cache if it differs from the current scan. `labels` are
  /// more imported ones, which are already in the engine's memory.
  void use(const std::shared_ptr<const Scan>& scan, const std::vector<Layer>& labels = {});

  /// Returns the state after `steps`. The engine has finished when this returns or throws.
  State run(const Steps& steps, Progress& progress);

  /// Returns the last run time of each of the first `count` steps of the last list.
  std::vector<double> seconds(std::size_t count) const;

  std::size_t bytesHeld() const;

 private:
  /// The boxes that a step wrote, as they were before it, by the index of their layer.
  using Undo = std::vector<std::pair<std::size_t, Patch>>;

  struct Checkpoint {
    State state;
    std::vector<ContentVersion> versions;  ///< The content version of each of the state's layers.
    std::optional<Undo> undo;              ///< After an edit: restores the previous state's labels.
    bool isMaterialized = true;            ///< False once the state's labels have been released.
  };

  /// Makes `steps` the cached list, unless they are a prefix of that list.
  void follow(const Steps& steps, Progress& progress);
  static Checkpoint checkpointOf(State state, std::optional<Undo> undo = {});
  State runFromNearest(std::size_t count, Progress& progress);
  Checkpoint runStep(std::size_t position, StepCache* cache, Progress& progress);
  /// Rebuilds the labels at `position` by undoing later edits. Returns false if it cannot.
  bool materialize(std::size_t position, Progress& progress);
  /// Marks a checkpoint as recently used, and evicts others to stay within the budget.
  void markUsed(std::size_t position);
  void releaseIfAmongEdits(std::size_t position);
  /// Evicts states, the farthest from `position` first, until the cache fits in `budget`.
  void trim(std::size_t position, std::size_t budget);

  Engine& engine_;
  std::shared_ptr<const Scan> scan_;
  std::vector<Layer> labels_;
  std::size_t budget_;
  Steps cachedSteps_;
  std::vector<double> seconds_;  ///< The run time of each step of `cachedSteps_`.
  /// `points_[n]` is the checkpoint after the first n steps of `cachedSteps_`.
  std::vector<std::optional<Checkpoint>> points_{1};
  std::deque<std::size_t> lastUsed_;  ///< Checkpoints that keep their labels, newest last.
  FilterCache filters_;  ///< What the dropped checkpoints of an earlier list can still give.
  StepCache intermediates_{budget_ / 2};
};

}  // namespace vxs
