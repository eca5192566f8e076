#pragma once

#include <optional>
#include <vector>

#include "volume/document/checkpoints.hpp"
#include "volume/document/list_change.hpp"

namespace vxs {

/// A scan and a list of steps, with the state that they give and the history of the list.
///
/// Every change runs its steps first and takes effect only then: one that fails or is cancelled
/// leaves the document as it was. A document belongs to its engine's thread.
class Document {
 public:
  /// Gets each new state before it takes effect, the first one too. It may throw to stop the
  /// change.
  using Observer = std::function<void(const State&)>;

  /// `checkpointBudget` is in bytes of the engine's memory.
  Document(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t checkpointBudget,
           Observer observer = {}, std::string notes = {});

  const std::shared_ptr<const Scan>& scan() const { return history_[position_].scan; }
  /// The kept steps.
  const Steps& steps() const { return steps_; }
  /// Text that no step reads but that undo and redo cover, such as the window's measurements.
  const std::string& notes() const { return *history_[position_].notes; }
  /// A last step that is shown but not kept.
  const std::optional<Step>& preview() const { return preview_; }
  /// The kept steps, or the list that is being previewed.
  const Steps& shownSteps() const { return shown_; }
  /// What each of the shown steps took when it last ran.
  const std::vector<double>& stepSeconds() const { return seconds_; }
  /// The result of the shown steps.
  const State& state() const { return state_; }
  /// The result of the first `count` shown steps, or of all if there are fewer. Nothing changes.
  State stateBefore(std::size_t count, Progress& progress);
  bool canUndo() const { return position_ > 0; }
  bool canRedo() const { return position_ + 1 < history_.size(); }
  /// The names of the changes that `undo` would take back and `redo` would make; or empty.
  std::string undoName() const { return history_[position_].name; }
  std::string redoName() const { return canRedo() ? history_[position_ + 1].name : ""; }

  /// Replaces or removes the preview. The history is not touched.
  void setPreview(std::optional<Step> step, Progress& progress);
  /// Shows another list in place of the kept one, such as one with an earlier step changed.
  void previewList(const Steps& steps, Progress& progress);

  /// Keeps other notes, as an entry of the history called `name`. It runs nothing.
  void replaceNotes(std::string notes, std::string name);

  // Each of these also removes the preview.

  /// Keeps `more` steps, as one entry of the history that is named after the last of them.
  /// Keeping the preview runs nothing again.
  void append(const Steps& more, Progress& progress);
  /// Keeps another list, as an entry of the history called `name`. The same list adds no entry.
  void replace(Steps steps, std::string name, Progress& progress);
  /// Puts the same steps on a changed source, such as one with labels or another spacing.
  void replaceScan(std::shared_ptr<const Scan> scan, Progress& progress,
                   std::string name = "Change the source");
  /// Changes both at once.
  void replace(std::shared_ptr<const Scan> scan, Steps steps, std::string name, Progress& progress);
  void undo(Progress& progress);
  void redo(Progress& progress);

 private:
  /// It holds no list, or the history of a long one would grow with the square of its length.
  struct Version {
    std::shared_ptr<const Scan> scan;
    std::shared_ptr<const std::string> notes;
    ListChange redo = {};   ///< From the version before.
    ListChange undo = {};   ///< Back to it.
    std::string name = {};  ///< Of the change that made it.
  };

  void show(const std::shared_ptr<const Scan>& scan, const Steps& steps, Progress& progress);
  /// Drops what could have been redone.
  void record(Version version);
  void moveTo(std::size_t position, const ListChange& change, Progress& progress);

  Checkpoints checkpoints_;
  Observer observer_;
  std::vector<Version> history_;
  std::size_t position_ = 0;
  Steps steps_;
  std::optional<Step> preview_;
  Steps shown_;
  std::vector<double> seconds_;
  State state_;
};

}  // namespace vxs
