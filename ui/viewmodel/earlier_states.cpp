#include "ui/viewmodel/earlier_states.hpp"

#include "ui/session/document_host.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {
namespace {

bool changesIntensities(const Step& step) {
  return step.isOn() && step.operation().writes == Role::Intensities;
}

/// Finds the latest state that still holds the scan's intensities, if it is on the current grid.
std::optional<gl::ShownState> underlyingScan(DocumentHost& host, Progress& progress) {
  Document& document = host.document();
  for (std::size_t count = document.shownSteps().size(); count-- > 0;) {
    if (!changesIntensities(document.shownSteps()[count])) continue;
    State earlier = document.stateBefore(count, progress);
    if (!earlier.derivation.empty()) continue;
    if (earlier.grid != document.state().grid) break;
    earlier.labels = document.state().labels;  // these labels are already in a texture
    return host.backend().presenter->present(earlier);
  }
  return std::nullopt;
}

}  // namespace

EarlierStates::EarlierStates(Session& session, Scene& scene, const StepDraft& draft)
    : session_(session), scene_(scene), draft_(draft) {
  connect(&session, &Session::opened, this, [this] { compared_ = overlaid_ = std::nullopt; });
  connect(&session, &Session::changed, this, &EarlierStates::compare);
  connect(&session, &Session::changed, this, &EarlierStates::overlay);
  connect(&draft, &StepDraft::changed, this, &EarlierStates::compare);
}

void EarlierStates::setComparing(bool on) {
  comparing_ = on;
  compare();
}

void EarlierStates::setOverlaying(bool on) {
  overlaying_ = on;
  overlay();
}

void EarlierStates::compare() {
  const Snapshot& document = session_.snapshot();
  const std::size_t count = draft_.isOpen() ? draft_.position() : 0;
  Origin wanted;
  if (comparing_) wanted.emplace(document.scan.get(), partOf(document.shownSteps, 0, count));
  if (std::exchange(compared_, wanted) == wanted) return;
  if (!wanted) return scene_.setComparison(std::nullopt);
  session_.postQuery(this, [this, count](DocumentHost& host, Progress& progress) {
    const State before = host.document().stateBefore(count, progress);
    return [this, shown = host.backend().presenter->present(before)] {
      if (compared_) scene_.setComparison(shown);
    };
  });
}

void EarlierStates::overlay() {
  const Snapshot& document = session_.snapshot();
  Origin wanted;
  if (overlaying_ && !document.derivation.empty() &&
      document.values.info.unit == document.shown.grid.lengthUnit()) {
    Steps filters = document.shownSteps;
    std::erase_if(filters, std::not_fn(changesIntensities));
    wanted.emplace(document.scan.get(), std::move(filters));
  }
  const bool sameGrid = std::exchange(overlaidGrid_, document.shown.grid) == document.shown.grid;
  const Origin before = std::exchange(overlaid_, wanted);
  if (before == wanted && sameGrid) return;
  if (before && (!wanted || !sameGrid)) scene_.setOverlay(std::nullopt);
  if (!wanted) return;
  session_.postQuery(&overlayRequester_, [this](DocumentHost& host, Progress& progress) {
    return [this, scan = underlyingScan(host, progress)] {
      if (overlaid_) scene_.setOverlay(scan);
    };
  });
}

}  // namespace vxs::ui
