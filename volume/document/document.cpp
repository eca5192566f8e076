#include "volume/document/document.hpp"

namespace vxs {

Document::Document(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t checkpointBudget,
                   Observer observer, std::string notes)
    : checkpoints_(engine, scan, checkpointBudget),
      observer_(std::move(observer)),
      history_{{std::move(scan), std::make_shared<const std::string>(std::move(notes))}} {
  Progress unwatched;
  moveTo(0, {}, unwatched);
}

State Document::stateBefore(std::size_t count, Progress& progress) {
  if (count >= shown_.size()) return state_;
  checkpoints_.use(scan());
  return checkpoints_.run({shown_.begin(), shown_.begin() + static_cast<std::ptrdiff_t>(count)},
                          progress);
}

void Document::setPreview(std::optional<Step> step, Progress& progress) {
  Steps shown = steps_;
  if (step) shown.push_back(*step);
  show(scan(), shown, progress);
  preview_ = std::move(step);
}

void Document::previewList(const Steps& steps, Progress& progress) {
  show(scan(), steps, progress);
}

void Document::append(const Steps& more, Progress& progress) {
  Steps longer = steps_;
  longer.insert(longer.end(), more.begin(), more.end());
  replace(std::move(longer), more.empty() ? "" : more.back().operation().title, progress);
}

void Document::replace(Steps steps, std::string name, Progress& progress) {
  if (steps == steps_) return moveTo(position_, {}, progress);
  replace(scan(), std::move(steps), std::move(name), progress);
}

void Document::replace(std::shared_ptr<const Scan> scan, Steps steps, std::string name,
                       Progress& progress) {
  show(scan, steps, progress);
  record({std::move(scan), history_[position_].notes, changeBetween(steps_, steps),
          changeBetween(steps, steps_), std::move(name)});
  steps_ = std::move(steps);
}

void Document::replaceNotes(std::string notes, std::string name) {
  record({scan(), std::make_shared<const std::string>(std::move(notes)), {}, {}, std::move(name)});
}

void Document::record(HistoryEntry version) {
  history_.resize(++position_);
  history_.push_back(std::move(version));
}

void Document::replaceScan(std::shared_ptr<const Scan> scan, Progress& progress, std::string name) {
  replace(std::move(scan), steps_, std::move(name), progress);
}

void Document::amendScan(std::shared_ptr<const Scan> scan, Progress& progress, std::string name) {
  show(scan, steps_, progress);
  history_.resize(position_ + 1);
  history_.back().scan = std::move(scan);
  history_.back().name = std::move(name);
}

void Document::undo(Progress& progress) {
  if (!canUndo()) return moveTo(position_, {}, progress);
  moveTo(position_ - 1, history_[position_].undo, progress);
}

void Document::redo(Progress& progress) {
  if (!canRedo()) return moveTo(position_, {}, progress);
  moveTo(position_ + 1, history_[position_ + 1].redo, progress);
}

void Document::show(const std::shared_ptr<const Scan>& scan, const Steps& steps,
                    Progress& progress) {
  checkpoints_.use(scan);
  State next = checkpoints_.run(steps, progress);
  if (observer_) observer_(next);
  state_ = std::move(next);
  shown_ = steps;
  seconds_ = checkpoints_.seconds(shown_.size());
  preview_.reset();
}

void Document::moveTo(std::size_t position, const ListChange& change, Progress& progress) {
  Steps steps = steps_;
  applyChange(change, steps);
  show(history_[position].scan, steps, progress);
  position_ = position;
  steps_ = std::move(steps);
}

}  // namespace vxs
