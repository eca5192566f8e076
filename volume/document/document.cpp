#include "volume/document/document.hpp"

namespace vxs {

Document::Document(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t checkpointBudget,
                   Observer observer)
    : checkpoints_(engine, scan, checkpointBudget),
      observer_(std::move(observer)),
      history_{{std::move(scan), {}}} {
  Progress unwatched;
  moveTo(0, unwatched);
}

State Document::stateBefore(std::size_t count, Progress& progress) {
  if (count >= shown_.size()) return state_;
  checkpoints_.use(scan());
  return checkpoints_.run({shown_.begin(), shown_.begin() + static_cast<std::ptrdiff_t>(count)},
                          progress);
}

void Document::setPreview(std::optional<Step> step, Progress& progress) {
  Version shown = history_[position_];
  if (step) shown.steps.push_back(*step);
  run(shown, progress);
  preview_ = std::move(step);
}

void Document::previewList(const Steps& steps, Progress& progress) {
  run({scan(), steps}, progress);
  preview_.reset();
}

void Document::append(const Steps& more, Progress& progress) {
  if (more.empty()) return moveTo(position_, progress);
  Version longer = history_[position_];
  longer.steps.insert(longer.steps.end(), more.begin(), more.end());
  longer.name = more.back().operation().title;
  add(std::move(longer), progress);
}

void Document::replace(Steps steps, std::string name, Progress& progress) {
  if (steps == this->steps()) return moveTo(position_, progress);
  add({scan(), std::move(steps), std::move(name)}, progress);
}

void Document::replaceScan(std::shared_ptr<const Scan> scan, Progress& progress, std::string name) {
  add({std::move(scan), steps(), std::move(name)}, progress);
}

void Document::undo(Progress& progress) { moveTo(canUndo() ? position_ - 1 : position_, progress); }

void Document::redo(Progress& progress) { moveTo(canRedo() ? position_ + 1 : position_, progress); }

void Document::run(const Version& version, Progress& progress) {
  checkpoints_.use(version.scan);
  State next = checkpoints_.run(version.steps, progress);
  if (observer_) observer_(next);
  state_ = std::move(next);
  shown_ = version.steps;
  seconds_ = checkpoints_.seconds(shown_.size());
}

void Document::add(Version version, Progress& progress) {
  run(version, progress);
  preview_.reset();
  history_.resize(++position_);
  history_.push_back(std::move(version));
}

void Document::moveTo(std::size_t position, Progress& progress) {
  run(history_[position], progress);
  position_ = position;
  preview_.reset();
}

}  // namespace vxs
