#include "ui/viewmodel/step_draft.hpp"

#include <QScopedValueRollback>

#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// Returns the edit that removes the step at `position` and all later steps.
Splice endingAt(std::size_t position, const Steps& steps) {
  return {position, partOf(steps, position, steps.size()), {}};
}

}  // namespace

StepDraft::StepDraft(Session& session) : session_(session) {
  connect(&session, &Session::opened, this, &StepDraft::close);
  connect(&session, &Session::aboutToChange, this, [this] {
    if (!posting_) finishEditing();
  });
  // What a cancelled or failed change left undone cannot be undone.
  connect(&session, &Session::cancelled, this, [this] { earlierOriginals_.clear(); });
  connect(&session, &Session::failed, this, [this] { earlierOriginals_.clear(); });
  connect(&session, &Session::changed, this, [this] {
    const Steps& kept = session_.snapshot().steps;
    if (!keeping_ || position_ >= kept.size()) return;
    // Look for a new step at the end of the list, as other queued steps may have preceded it.
    if ((isNew() ? kept.back() : kept[position_]) == step_) close();
  });
  connect(&session, &Session::finished, this, [this] {
    if (!isOpen()) return;
    keeping_ = false;
    if (!splice().fits(session_.snapshot().steps)) return close();  // the edited step was undone
    Q_EMIT changed();
  });
}

QString StepDraft::errorMessage() const {
  if (!parseError_.isEmpty()) return parseError_;
  const Snapshot& document = session_.snapshot();
  try {
    step().check();
    if (const Splice change = splice(); change.fits(document.steps) && !isRegion_)
      validateSteps(change.appliedTo(document.steps), *document.scan);
  } catch (const UsageError& error) {
    return toQt(error.what());
  }
  return {};
}

bool StepDraft::isShown() const {
  const Steps& shown = session_.snapshot().shownSteps;
  if (isOpen() && isCropBox(step())) return shown.size() == position();
  return position() < shown.size() && shown[position()] == step_;
}

std::optional<Step> StepDraft::shownVersion() const {
  const Steps& shown = session_.snapshot().shownSteps;
  if (position() >= shown.size() || &shown[position()].operation() != &step().operation() ||
      !shown[position()].isOn())
    return std::nullopt;
  return shown[position()];
}

void StepDraft::add(const Step& step) {
  if (isNew() && !keeping_) {
    discard();
  } else {
    finishEditing();
  }
  begin(step);
}

void StepDraft::chooseRegion(const Step& crop) {
  finishEditing();
  isRegion_ = true;
  begin(crop);
}

void StepDraft::edit(std::size_t position) {
  if (original_ && position == position_) return;
  const Steps steps = finishEditing();
  if (position >= steps.size()) return;
  original_ = steps[position];
  position_ = position;
  begin(steps[position]);
  if (!isCropBox(steps[position]) || !session_.isChanging()) return;
  previewed_ = true;
  session_.preview(endingAt(position, steps));
}

void StepDraft::begin(const Step& step) {
  step_ = step;
  for (const Parameter& parameter : step.operation().parameters) {
    if (parameter.type == ParameterType::Seed) picking_ = parameter.name;
  }
  Q_EMIT opened();
  preview();
}

void StepDraft::update(const Step& step, const QString& parseError) {
  if (!isOpen() || keeping_) return;
  step_ = step;
  parseError_ = parseError;
  preview();
}

void StepDraft::addInput(const Steps& steps, const QString& name) {
  if (!takesStrokes())
    return session_.keep([steps](DocumentHost& /*host*/, Progress& /*progress*/) { return steps; },
                         name);
  earlierOriginals_.emplace_back(original_, position_);
  const Step last =
      errorMessage().isEmpty() ? step() : original_.value_or(Step(step().operation()));
  const QScopedValueRollback own(posting_, true);
  previewed_ = true;
  if (original_) {
    Splice change{position_, {*original_}, steps};
    change.inserted.push_back(last);
    session_.keep(change, name);
    original_ = last;
    position_ += steps.size();
  } else {
    session_.keepAndPreview(steps, last, name);
  }
  Q_EMIT changed();
}

void StepDraft::undoInput() {
  std::tie(original_, position_) = earlierOriginals_.back();
  earlierOriginals_.pop_back();
  session_.undo();
  preview();
}

void StepDraft::setPicking(std::string parameter) {
  picking_ = std::move(parameter);
  Q_EMIT changed();
}

void StepDraft::preview() {
  if (isCropBox(step())) {
    // While a change is queued, the snapshot's list is stale and `edit` has queued the preview.
    if (!session_.isChanging() && (session_.isBusy() || !isShown())) {
      previewed_ = true;
      isNew() ? session_.preview(std::nullopt)
              : session_.preview(endingAt(position_, session_.snapshot().steps));
    }
  } else if (errorMessage().isEmpty() && isPlacedByHand(step()) && !isNew()) {
    previewed_ = true;
    Splice change = endingAt(position_, session_.snapshot().steps);
    change.inserted = {step()};
    if (!session_.isChanging()) session_.preview(change);
  } else if (errorMessage().isEmpty() && (isModified() || previewed_)) {
    previewed_ = true;
    isNew() ? session_.preview(step_) : session_.preview(splice());
  }
  Q_EMIT changed();
}

void StepDraft::keep() {
  if (!isOpen() || keeping_ || !errorMessage().isEmpty()) return;
  if (isRegion_) {
    const Step crop = step();
    discard();
    Q_EMIT regionChosen(crop);
    return;
  }
  if (!isModified()) return discard();
  position_ = position();
  keeping_ = true;
  postKeep();
  Q_EMIT changed();
}

void StepDraft::postKeep() {
  const QScopedValueRollback own(posting_, true);
  if (isNew()) return session_.keep(step());
  session_.keep(splice(), tr("Edit %1").arg(toQt(step().operation().title)));
}

void StepDraft::discard() {
  if (keeping_) session_.cancel();
  if (previewed_) session_.preview(std::nullopt);
  close();
}

Steps StepDraft::finishEditing() {
  const Steps& kept = session_.snapshot().steps;
  // An edited step whose preview failed or was cancelled is discarded, not run again.
  if (!isModified() || !errorMessage().isEmpty() || !splice().fits(kept) ||
      (!session_.isBusy() && !isShown())) {
    discard();
    return kept;
  }
  Steps next = splice().appliedTo(kept);
  if (!keeping_) postKeep();
  close();
  return next;
}

Splice StepDraft::splice() const {
  return {position(), original_ ? Steps{*original_} : Steps{}, {step()}};
}

void StepDraft::close() {
  if (!isOpen()) return;
  step_ = original_ = std::nullopt;
  parseError_.clear();
  earlierOriginals_.clear();
  picking_.clear();
  keeping_ = previewed_ = isRegion_ = false;
  Q_EMIT closed();
  Q_EMIT changed();
}

}  // namespace vxs::ui
