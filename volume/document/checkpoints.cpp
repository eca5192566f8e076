#include "volume/document/checkpoints.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace vxs {

Checkpoints::Checkpoints(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t budget)
    : engine_(engine), scan_(std::move(scan)), budget_(budget) {}

void Checkpoints::use(const std::shared_ptr<const Scan>& scan) {
  if (std::exchange(scan_, scan) != scan) std::ranges::fill(states_, std::nullopt);
}

State Checkpoints::run(const Steps& steps, Progress& progress) {
  review(steps, scan_->grid);  // refuses a wrong step before any work

  // A list that is the start of the line, as after an undo, keeps the rest for a redo.
  const auto [differing, lineRest] = std::ranges::mismatch(steps, line_);
  if (differing != steps.end()) {
    states_.resize(static_cast<std::size_t>(lineRest - line_.begin()) + 1);
    states_.resize(steps.size() + 1);
    seconds_.resize(steps.size());
    line_ = steps;
  }
  try {
    State result = runFromNearest(steps, progress);
    engine_.finish();
    return result;
  } catch (...) {
    engine_.finish();
    throw;
  }
}

State Checkpoints::runFromNearest(const Steps& steps, Progress& progress) {
  std::size_t done = steps.size();
  while (done > 0 && !states_[done]) --done;

  const auto remember = [&](const auto& make) {
    try {
      states_[done] = make();
    } catch (const OutOfMemory&) {
      trim(done == 0 ? 0 : done - 1, 0);
      states_[done] = make();
    }
    trim(done, budget_);
  };
  if (!states_[done]) remember([&] { return sourceState(engine_, *scan_); });
  while (done < steps.size()) {
    ++done;
    remember([&] {
      const auto start = Progress::Clock::now();
      State next = steps[done - 1].run(states_[done - 1].value(), engine_, progress);
      engine_.wait();
      seconds_[done - 1] = std::chrono::duration<double>(Progress::Clock::now() - start).count();
      return next;
    });
  }
  return states_[done].value();
}

std::vector<double> Checkpoints::seconds(std::size_t count) const {
  std::vector<double> first = seconds_;
  first.resize(count);
  return first;
}

std::size_t Checkpoints::bytesHeld() const {
  std::set<const Voxels*> counted{nullptr};
  std::size_t bytes = 0;
  for (const auto& state : states_) {
    if (!state) continue;
    for (const Voxels* voxels : {state->intensities.get(), state->labels.get()}) {
      if (counted.insert(voxels).second) bytes += voxelCount(voxels->size()) * sizeof(Level);
    }
  }
  return bytes;
}

void Checkpoints::trim(std::size_t position, std::size_t budget) {
  for (std::size_t distance = states_.size(); distance > 0 && bytesHeld() > budget; --distance) {
    if (position + distance < states_.size()) states_[position + distance].reset();
    if (distance <= position && bytesHeld() > budget) states_[position - distance].reset();
  }
}

}  // namespace vxs
