#include "ui/viewmodel/comparison.hpp"

#include "ui/session/document_host.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {

Comparison::Comparison(Session& session, Scene& scene, const StepDraft& draft)
    : session_(session), scene_(scene), draft_(draft) {
  connect(&session, &Session::opened, this, [this] { compared_.reset(); });
  connect(&session, &Session::changed, this, &Comparison::compare);

  connect(&draft, &StepDraft::changed, this, &Comparison::compare);
}

void Comparison::setComparing(bool on) {
  comparing_ = on;
  compare();
}

void Comparison::compare() {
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

}  // namespace vxs::ui
