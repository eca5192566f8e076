#pragma once

#include <optional>
#include <vector>

#include "volume/ops/step.hpp"

namespace vxs {

/// Runs lists of steps on a scan, and remembers states along the last list, so that a similar list
/// starts from the nearest one. It is only a cache: any state can be made again from the scan.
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
  State runFromNearest(const Steps& steps, Progress& progress);
  /// Forgets states, the farthest from `position` first, until `budget` holds.
  void trim(std::size_t position, std::size_t budget);

  Engine& engine_;
  std::shared_ptr<const Scan> scan_;
  std::size_t budget_;
  Steps line_;
  std::vector<double> seconds_;  ///< For each step of `line_`.
  /// `states_[n]` is the state after the first n steps of `line_`.
  std::vector<std::optional<State>> states_{1};
};

}  // namespace vxs
