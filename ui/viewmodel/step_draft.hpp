#pragma once

#include "ui/session/session.hpp"

namespace vxs::ui {

/// Whether a step is a `crop` given by corners. While being edited, such a step is not run but
/// drawn as a box over its input volume, so that the box can be dragged outwards too.
inline bool isCropBox(const Step& step) {
  return step.operation().editor == Editor::CropBox &&
         std::holds_alternative<std::monostate>(step.argument("label")) &&
         step.input() == kScanName;
}

/// Whether the user places an image by hand. The views then show no later step, as that might move
/// the image again.
inline bool isPlacedByHand(const Step& step) {
  return step.operation().editor == Editor::MoveHandles ||
         step.operation().editor == Editor::LandmarkPairs;
}

/// The step that is being edited, either new or already in the document. The views preview it and
/// all later steps until it is kept or discarded. Both its form and its drag handles change it.
class StepDraft : public QObject {
  Q_OBJECT

 public:
  explicit StepDraft(Session& session);

  bool isOpen() const { return step_.has_value(); }
  bool isNew() const { return isOpen() && !original_; }
  bool isRegion() const { return isRegion_; }
  bool isModified() const { return step_ != original_ && !isRegion_; }
  /// Whether `keep` is in progress. The draft stays open until keeping has succeeded.
  bool isBeingKept() const { return keeping_; }
  // `step` and `position` require an open draft.
  const Step& step() const { return step_.value(); }
  std::size_t position() const { return original_ ? position_ : session_.snapshot().steps.size(); }
  /// The reason why the edited step cannot be kept, or an empty string.
  QString errorMessage() const;
  /// Whether the views show the result of the edited step's current arguments.
  bool isShown() const;
  /// The edited step with the arguments that the views show, which may lag. Nothing if they show
  /// none.
  std::optional<Step> shownVersion() const;
  /// Whether strokes, and changes to their labels, join the step's input and leave it open.
  bool takesStrokes() const {
    return isOpen() && !keeping_ && step().operation().editor == Editor::Strokes;
  }
  bool canUndoInput() const { return takesStrokes() && !earlierOriginals_.empty(); }
  /// The parameter that a click in a slice sets, or empty.
  const std::string& picking() const { return picking_; }

  /// Starts editing a new step. An earlier new step is discarded, and an existing step that was
  /// being edited goes to `finishEditing`.
  void add(const Step& step);
  void edit(std::size_t position);
  /// Uses a crop step's form and handles to choose a region of interest. The step is never added to
  /// the document: keeping it emits `regionChosen`.
  void chooseRegion(const Step& crop);
  /// Replaces the draft's step. `parseError` describes typed text that could not be parsed.
  void update(const Step& step, const QString& parseError = {});
  /// Puts `steps` before the open step if that `takesStrokes`, and otherwise appends them.
  void addInput(const Steps& steps, const QString& name);
  /// Undoes the last `addInput`, and leaves the step open.
  void undoInput();
  void setPicking(std::string parameter);
  void keep();
  void discard();
  /// Closes the draft, keeping it if it is modified, valid and previewed. Returns the new list.
  Steps finishEditing();

 Q_SIGNALS:
  void opened();
  void closed();
  void regionChosen(const vxs::Step& crop);
  /// Any property of the draft may have changed. It is also emitted after `opened` and `closed`.
  void changed();

 private:
  Splice splice() const;
  void begin(const Step& step);
  void preview();
  void postKeep();
  void close();

  Session& session_;
  std::optional<Step> step_;
  std::optional<Step> original_;  ///< The step before editing; nothing for a new step.
  std::size_t position_ = 0;
  /// For each `addInput` since the draft opened, the `original_` and `position_` before it.
  std::vector<std::pair<std::optional<Step>, std::size_t>> earlierOriginals_;
  QString parseError_;
  std::string picking_;
  bool keeping_ = false;
  bool isRegion_ = false;
  bool previewed_ = false;
  bool posting_ = false;
};

}  // namespace vxs::ui
