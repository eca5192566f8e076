#include "volume/document/checkpoints.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "volume/compute/execution_context.hpp"

namespace vxs {
namespace {

std::vector<const Voxels*> imagesOf(const State& state) {
  std::vector<const Voxels*> volumes{state.intensities.get()};
  for (const auto& [name, image] : state.otherImages) volumes.push_back(image.intensities.get());
  return volumes;
}

const Voxels* layerAt(const State& state, std::size_t index) {
  return index < state.labels.layers.size() ? state.labels.layers[index].voxels.get() : nullptr;
}

/// Returns the box that a step wrote in each layer, if it changed only labels and at most half of
/// each layer.
std::optional<std::vector<Box>> editedBoxes(const State& before, const State& after) {
  if (imagesOf(after) != imagesOf(before) || after.labels.empty() ||
      after.labels.layers.size() < before.labels.layers.size())
    return std::nullopt;
  std::vector<Box> boxes;
  for (const Layer& layer : after.labels.layers) {
    const Voxels* old = layerAt(before, boxes.size());
    const auto box =
        layer.voxels.get() == old ? Box{} : layer.voxels->version.editSince(versionOf(old));
    if (!box || 2 * voxelCount(box->size) > voxelCount(after.grid.size)) return std::nullopt;
    boxes.push_back(*box);
  }
  return boxes;
}

}  // namespace

Checkpoints::Checkpoints(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t budget)
    : engine_(engine), scan_(std::move(scan)), budget_(budget) {}

void Checkpoints::use(const std::shared_ptr<const Scan>& scan, const std::vector<Layer>& labels) {
  if (scan_ == scan && std::ranges::equal(labels_, labels, {}, &Layer::voxels, &Layer::voxels))
    return;
  std::tie(scan_, labels_) = std::tie(scan, labels);
  std::ranges::fill(points_, std::nullopt);
  filters_.clear();
  intermediates_.clear();
}

State Checkpoints::run(const Steps& steps, Progress& progress) {
  validateSteps(steps, *scan_);  // rejects an invalid step before anything runs
  try {
    follow(steps, progress);
    State result = runFromNearest(steps.size(), progress);
    filters_.clear();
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
  for (std::size_t at = shared; at < cachedSteps_.size(); ++at) {
    const auto& [before, after] = std::tie(points_[at], points_[at + 1]);
    if (before && after && cachedSteps_[at].isFilter() &&
        std::find(differing, steps.end(), cachedSteps_[at]) != steps.end())
      filters_.add(cachedSteps_[at], before->state, after->state, seconds_[at]);
  }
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
      points_[done] = make(&intermediates_);
    } catch (const OutOfMemory&) {
      trim(done == 0 ? 0 : done - 1, 0);
      engine_.trim();  // dropped volumes stay pooled, and scratch memory cannot use them
      points_[done] = make(nullptr);
    }
  };
  if (!points_[done]) {
    remember([&](StepCache* /*cache*/) {
      State first = sourceState(engine_, *scan_);
      std::ranges::copy(labels_, std::back_inserter(first.labels.layers));
      return checkpointOf(std::move(first));
    });
  }
  markUsed(done);
  while (done < count) {
    ++done;
    remember([&](StepCache* cache) { return runStep(done - 1, cache, progress); });
    markUsed(done);
  }
  return points_[done].value().state;
}

Checkpoints::Checkpoint Checkpoints::checkpointOf(State state, std::optional<Undo> undo) {
  std::vector<ContentVersion> versions;
  versions.reserve(state.labels.layers.size());
  for (const Layer& layer : state.labels.layers) versions.push_back(layer.voxels->version);
  return {std::move(state), std::move(versions), std::move(undo)};
}

Checkpoints::Checkpoint Checkpoints::runStep(std::size_t position, StepCache* cache,
                                             Progress& progress) {
  const State& before = points_[position].value().state;
  if (auto known = filters_.take(cachedSteps_[position], before)) {
    seconds_[position] = known->seconds;
    return checkpointOf(std::move(known->state));
  }
  const auto start = Progress::Clock::now();
  State after =
      cachedSteps_[position].run(before, {.engine = engine_, .progress = progress, .cache = cache});
  std::optional<Undo> undo;
  if (const auto boxes = editedBoxes(before, after); boxes && budget_ > 0) {
    undo.emplace();
    for (std::size_t i = 0; i < boxes->size(); ++i) {
      if (voxelCount((*boxes)[i].size) > 0)
        undo->emplace_back(i, Patch(engine_, layerAt(before, i), (*boxes)[i], progress));
    }
  }
  engine_.wait();
  seconds_[position] = std::chrono::duration<double>(Progress::Clock::now() - start).count();
  return checkpointOf(std::move(after), std::move(undo));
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
    std::vector<Layer> layers = wanted.state.labels.layers;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      layers[i].voxels = points_[later].value().state.labels.layers[i].voxels;
      if (layers[i].voxels->version.number() == wanted.versions[i].number()) continue;
      const auto copy =
          copyOfLabels(engine_, wanted.state.grid.size, layers[i].voxels.get(), progress);
      for (std::size_t at = later; at > position; --at) {
        for (const auto& [layer, patch] : points_[at].value().undo.value()) {
          if (layer == i) patch.applyTo(*copy, progress);
        }
      }
      copy->version = wanted.versions[i];
      layers[i].voxels = copy;
    }
    wanted.state.labels.layers = std::move(layers);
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
  for (Layer& layer : point.state.labels.layers) layer.voxels.reset();
  point.isMaterialized = false;
}

std::vector<double> Checkpoints::seconds(std::size_t count) const {
  std::vector<double> first = seconds_;
  first.resize(count);
  return first;
}

std::size_t Checkpoints::bytesHeld() const {
  std::set<const Voxels*> counted{nullptr};
  std::size_t bytes = intermediates_.bytesHeld();
  const auto count = [&](const Voxels* voxels) {
    if (counted.insert(voxels).second)
      bytes += voxelCount(voxels->size()) * bytesOf(voxels->type());
  };
  std::ranges::for_each(filters_.volumes(), count);
  const auto countPoint = [&](const auto& point) {
    count(point.state.intensities.get());
    for (const auto& [name, image] : point.state.otherImages) {
      count(image.intensities.get());
      count(image.own().intensities.get());
    }
    for (const Layer& layer : point.state.labels.layers) count(layer.voxels.get());
    if (!point.undo) return;
    for (const auto& [layer, patch] : *point.undo) bytes += patch.bytes();
  };
  for (const auto& point : points_) {
    if (point) countPoint(*point);
  }
  return bytes;
}

void Checkpoints::trim(std::size_t position, std::size_t budget) {
  if (bytesHeld() <= budget) return;
  intermediates_.keepOnly([&](const std::string& operation) {
    return std::ranges::any_of(
        cachedSteps_, [&](const Step& step) { return step.operation().name == operation; });
  });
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
  if (fits) return;
  filters_.clear();
  intermediates_.clear();
  if (points_[position]) points_[position].value().undo.reset();
}

}  // namespace vxs
