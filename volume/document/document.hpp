#pragma once

#include <optional>
#include <vector>

#include "volume/document/checkpoints.hpp"
#include "volume/document/list_change.hpp"

namespace vxs {

/// A scan and a list of steps, with the resulting state and the undo history.
///
/// Every change runs its steps first and takes effect only then: one that fails or is cancelled
/// leaves the document as it was. A document belongs to its engine's thread.
class Document {
 public:
  /// Called with each new state, including the first, before it takes effect. It may throw to abort
  /// the change.
  using Observer = std::function<void(const State&)>;

  /// `checkpointBudget` is in bytes of the engine's memory.
  Document(Engine& engine, std::shared_ptr<const Scan> scan, std::size_t checkpointBudget,
           Observer observer = {}, std::string notes = {});

  const std::shared_ptr<const Scan>& scan() const { return history_[position_].scan; }
  /// Returns the committed steps, without any preview.
  const Steps& steps() const { return steps_; }
  /// Text that no step reads but that undo and redo cover, such as the window's measurements.
  const std::string& notes() const { return *history_[position_].notes; }
  /// Returns the step that is previewed after the committed ones, if there is one.
  const std::optional<Step>& preview() const { return preview_; }
  /// Returns the steps behind `state`: the committed steps, or the list being previewed.
  const Steps& shownSteps() const { return shown_; }
  /// Returns the last run time of each shown step.
  const std::vector<double>& stepSeconds() const { return seconds_; }
  const State& state() const { return state_; }
  /// Returns the result of the first `count` shown steps, without changing the document.
  State stateBefore(std::size_t count, Progress& progress);
  bool canUndo() const { return position_ > 0; }
  bool canRedo() const { return position_ + 1 < history_.size(); }
  /// Return the names of the changes that `undo` and `redo` would apply, or an empty string.
  std::string undoName() const { return history_[position_].name; }
  std::string redoName() const { return canRedo() ? history_[position_ + 1].name : ""; }

  /// Replaces or removes the preview. The history is not touched.
  void setPreview(std::optional<Step> step, Progress& progress);
  /// Previews another list in place of the committed one, such as one with a step edited.
  void previewList(const Steps& steps, Progress& progress);

  /// Replaces the notes, as an undoable change called `name`. No step runs.
  void replaceNotes(std::string notes, std::string name);

  // Each of the following functions also removes the preview.

  /// Appends steps as one undoable change, named after the last of them. Committing the previewed
  /// step does not run it again.
  void append(const Steps& more, Progress& progress);
  /// Replaces the steps, as an undoable change called `name`. An equal list adds no history.
  void replace(Steps steps, std::string name, Progress& progress);
  /// Reruns the same steps on a changed scan, such as one with labels or another spacing.
  void replaceScan(std::shared_ptr<const Scan> scan, Progress& progress,
                   std::string name = "Change the source");
  /// Like `replaceScan`, but joins the last change, so that one undo reverts both.
  void amendScan(std::shared_ptr<const Scan> scan, Progress& progress, std::string name);
  /// Replaces the scan and the steps as one undoable change.
  void replace(std::shared_ptr<const Scan> scan, Steps steps, std::string name, Progress& progress);
  void undo(Progress& progress);
  void redo(Progress& progress);

 private:
  /// A history entry stores list differences, as whole lists would take quadratic memory.
  struct HistoryEntry {
    std::shared_ptr<const Scan> scan;
    std::shared_ptr<const std::string> notes;
    ListChange redo = {};   ///< Turns the previous entry's steps into this entry's steps.
    ListChange undo = {};   ///< Turns this entry's steps into the previous entry's steps.
    std::string name = {};  ///< The name of the change that made this entry.
  };

  void show(const std::shared_ptr<const Scan>& scan, const Steps& steps, Progress& progress);
  /// Adds a history entry after the current one, and discards the redo history.
  void record(HistoryEntry version);
  void moveTo(std::size_t position, const ListChange& change, Progress& progress);

  Checkpoints checkpoints_;
  Observer observer_;
  std::vector<HistoryEntry> history_;
  std::size_t position_ = 0;
  Steps steps_;
  std::optional<Step> preview_;
  Steps shown_;
  std::vector<double> seconds_;
  State state_;
};

}  // namespace vxs
