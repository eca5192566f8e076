#include "ui/model/label_census.hpp"

#include "ui/model/workshop.hpp"
#include "volume/primitives/statistics.hpp"

namespace vxs::ui {
namespace {

FiguresList count(LabelCensus::Of subject, Workshop& workshop, Progress& progress) {
  using Of = LabelCensus::Of;
  auto figures = std::make_shared<std::vector<Figures>>();
  const auto add = [&](const Figures& one) { figures->push_back(one); };
  const Work work{workshop.engine(), progress};
  if (!workshop.state().labels) return figures;
  if (subject == Of::Labels) {
    measureLabels(work, workshop.state(), add);
  } else {
    measurePieces(work, workshop.state(),
                  subject == Of::Pieces ? Connectivity::Faces : Connectivity::Corners, add);
  }
  return figures;
}

}  // namespace

LabelCensus::LabelCensus(Session& session, Of subject)
    : session_(session), subject_(subject), figures_(std::make_shared<std::vector<Figures>>()) {
  connect(&session, &Session::opened, this,
          [this] { figures_ = std::make_shared<std::vector<Figures>>(); });
  connect(&session, &Session::changed, this, &LabelCensus::recount);
}

void LabelCensus::setSubject(Of subject) {
  subject_ = subject;
  recount();
}

LabelCensus::Key LabelCensus::keyNow() const {
  const Snapshot& document = session_.snapshot();
  return {subject_, document.shown.intensitiesEdition.number(),
          document.shown.labelsEdition.number(), document.scan.get()};
}

void LabelCensus::recount() {
  session_.inquire(this,
                   [this, subject = isCurrent() ? Of::Nothing : subject_](
                       Workshop& workshop, Progress& progress) -> Session::Answer {
                     if (subject == Of::Nothing) return {};
                     return [this, subject, figures = count(subject, workshop, progress)] {
                       if (subject != subject_) return;
                       figures_ = figures;
                       counted_ = keyNow();
                       Q_EMIT changed();
                     };
                   });
  Q_EMIT changed();
}

}  // namespace vxs::ui
