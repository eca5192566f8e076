#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "volume/ops/step.hpp"
#include "volume/primitives/edits.hpp"

namespace vxs {

/// Runs lists of steps on a scan, and remembers states along the last list, so that a similar list
/// starts from the nearest one. It is only a cache: any state can be made again from the scan.
///
/// Of a run of edits, which are steps that write at most a small box of the labels, it keeps only
/// what each box held before. So a stroke takes the memory and the time of its box, as does its
/// undo.
class Checkpoints {
 public:
  /// Between runs, the remembered volumes take at most `budget` bytes, or those of the last result.
  Checkpoints(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t budget);

  /// Forgets all states, if this is another scan.
  void use(const std::shared_ptr<const Scan>& scan);

  /// The state after `steps`. The engine has finished when this returns or throws.
  State run(const Steps& steps, Progress& progress);

  /// What each of the first `count` steps of the last list took when it last ran.
  std::vector<double> seconds(std::size_t count) const;

  std::size_t bytesHeld() const;

 private:
  struct Checkpoint {
    State state;
    Edition edition;            ///< Of its labels.
    std::optional<Patch> undo;  ///< If an edit made it: takes its labels back to those before.
    bool isWhole = true;        ///< Otherwise its state has let go of its labels.
  };

  /// Makes `steps` the line, unless they are the start of it.
  void follow(const Steps& steps, Progress& progress);
  State runFromNearest(std::size_t count, Progress& progress);
  Checkpoint runStep(std::size_t position, Progress& progress);
  /// Whether there is a whole checkpoint at `position`, after taking back later edits if need be.
  bool makeWhole(std::size_t position, Progress& progress);
  /// Notes the use of a whole checkpoint, and lets others go.
  void arriveAt(std::size_t position);
  void releaseIfAmongEdits(std::size_t position);
  /// Forgets states, the farthest from `position` first, until `budget` holds.
  void trim(std::size_t position, std::size_t budget);

  Engine& engine_;
  std::shared_ptr<const Scan> scan_;
  std::size_t budget_;
  Steps line_;
  std::vector<double> seconds_;  ///< For each step of `line_`.
  /// `points_[n]` is after the first n steps of `line_`.
  std::vector<std::optional<Checkpoint>> points_{1};
  std::deque<std::size_t> lastUsed_;  ///< Positions that stay whole, the latest last.
};

}  // namespace vxs
