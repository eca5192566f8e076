#include "volume/document/checkpoints.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace vxs {
namespace {

/// Returns the box that a step wrote, if it changed only labels and at most half of the volume.
std::optional<Box> editedBox(const State& before, const State& after) {
  if (after.intensities != before.intensities || !after.labels) return std::nullopt;
  if (after.labels == before.labels) return Box{};
  const auto box = after.labels->version.editSince(versionOf(before.labels.get()));
  return box && 2 * voxelCount(box->size) <= voxelCount(after.grid.size) ? box : std::nullopt;
}

}  // namespace

Checkpoints::Checkpoints(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t budget)
    : engine_(engine), scan_(std::move(scan)), budget_(budget) {}

void Checkpoints::use(const std::shared_ptr<const Scan>& scan) {
  if (std::exchange(scan_, scan) != scan) std::ranges::fill(points_, std::nullopt);
}

State Checkpoints::run(const Steps& steps, Progress& progress) {
  validateSteps(steps, *scan_);  // rejects an invalid step before anything runs
  try {
    follow(steps, progress);
    State result = runFromNearest(steps.size(), progress);
    engine_.finish();
    return result;
  } catch (...) {
    engine_.finish();
    throw;
  }
}

void Checkpoints::follow(const Steps& steps, Progress& progress) {
  // If the steps are a prefix of the cached list, as after an undo, keep the rest for a redo.
  const auto differing = std::ranges::mismatch(steps, cachedSteps_).in1;
  if (differing == steps.end()) return;
  const auto shared = static_cast<std::size_t>(differing - steps.begin());
  materialize(shared, progress);  // do this while the later edits' undo patches still exist
  points_.resize(shared + 1);
  points_.resize(steps.size() + 1);
  seconds_.resize(steps.size());
  std::erase_if(lastUsed_, [&](std::size_t position) { return position > shared; });
  cachedSteps_ = steps;
}

State Checkpoints::runFromNearest(std::size_t count, Progress& progress) {
  std::size_t done = count;
  if (!materialize(done, progress)) {
    while (done > 0 && !(points_[done] && points_[done].value().isMaterialized)) --done;
  }
  const auto remember = [&](const auto& make) {
    try {
      points_[done] = make();
    } catch (const OutOfMemory&) {
      trim(done == 0 ? 0 : done - 1, 0);
      engine_.trim();  // dropped volumes stay pooled, and scratch memory cannot use them
      points_[done] = make();
    }
  };
  if (!points_[done]) {
    remember([&] {
      const State source = sourceState(engine_, *scan_);
      return Checkpoint{source, versionOf(source.labels.get()), {}};
    });
  }
  markUsed(done);
  while (done < count) {
    ++done;
    remember([&] { return runStep(done - 1, progress); });
    markUsed(done);
  }
  return points_[done].value().state;
}

Checkpoints::Checkpoint Checkpoints::runStep(std::size_t position, Progress& progress) {
  const State& before = points_[position].value().state;
  const auto start = Progress::Clock::now();
  State after = cachedSteps_[position].run(before, engine_, progress);
  std::optional<Patch> undo;
  if (const auto box = editedBox(before, after); box && budget_ > 0)
    undo.emplace(engine_, before.labels.get(), *box, progress);
  engine_.wait();
  seconds_[position] = std::chrono::duration<double>(Progress::Clock::now() - start).count();
  ContentVersion version = versionOf(after.labels.get());
  return {std::move(after), std::move(version), std::move(undo)};
}

bool Checkpoints::materialize(std::size_t position, Progress& progress) {
  if (!points_[position]) return false;
  std::size_t later = position;
  while (!points_[later].value().isMaterialized) {
    ++later;
    if (later == points_.size() || !points_[later] || !points_[later].value().undo) return false;
  }
  if (later == position) return true;
  Checkpoint& wanted = points_[position].value();
  try {
    const auto labels = copyOfLabels(engine_, wanted.state.grid.size,
                                     points_[later].value().state.labels.get(), progress);
    for (; later > position; --later)
      points_[later].value().undo.value().applyTo(*labels, progress);
    labels->version = wanted.version;
    wanted.state.labels = labels;
  } catch (const OutOfMemory&) {
    return false;  // the caller reruns the steps instead, which frees memory first
  }
  return wanted.isMaterialized = true;
}

void Checkpoints::markUsed(std::size_t position) {
  // Keep two full states: a stroke being drawn and the state under it, or a compared pair.
  constexpr std::size_t kMaxMaterialized = 2;
  std::erase(lastUsed_, position);
  lastUsed_.push_back(position);
  while (lastUsed_.size() > kMaxMaterialized || (lastUsed_.size() > 1 && bytesHeld() > budget_)) {
    releaseIfAmongEdits(lastUsed_.front());
    lastUsed_.pop_front();
  }
  trim(position, budget_);
}

void Checkpoints::releaseIfAmongEdits(std::size_t position) {
  const auto isEdit = [&](std::size_t at) { return points_[at] && points_[at].value().undo; };
  if (!isEdit(position) || (position + 1 < points_.size() && !isEdit(position + 1))) return;
  Checkpoint& point = points_[position].value();
  point.state.labels.reset();
  point.isMaterialized = false;
}

std::vector<double> Checkpoints::seconds(std::size_t count) const {
  std::vector<double> first = seconds_;
  first.resize(count);
  return first;
}

std::size_t Checkpoints::bytesHeld() const {
  std::set<const Voxels*> counted{nullptr};
  std::size_t bytes = 0;
  for (const auto& point : points_) {
    if (!point) continue;
    if (point->undo) bytes += point->undo->bytes();
    for (const Voxels* voxels : {point->state.intensities.get(), point->state.labels.get()}) {
      if (counted.insert(voxels).second)
        bytes += voxelCount(voxels->size()) * bytesOf(voxels->type());
    }
  }
  return bytes;
}

void Checkpoints::trim(std::size_t position, std::size_t budget) {
  bool fits = bytesHeld() <= budget;
  const auto forget = [&](std::size_t at) {
    if (fits || at >= points_.size() || !points_[at]) return;
    points_[at].reset();
    fits = bytesHeld() <= budget;
  };
  for (std::size_t distance = points_.size(); distance > 0 && !fits; --distance) {
    forget(position + distance);
    if (distance <= position) forget(position - distance);
  }
  if (!fits) points_[position].value().undo.reset();
}

}  // namespace vxs
