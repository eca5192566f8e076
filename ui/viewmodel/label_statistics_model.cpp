#include "ui/viewmodel/label_statistics_model.hpp"

#include "ui/session/document_host.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/io/dicom/suv.hpp"

namespace vxs::ui {
namespace {

StatisticsList count(LabelStatisticsModel::Subject subject, const std::string& image,
                     const Extras& extras, DocumentHost& host, Progress& progress) {
  using Subject = LabelStatisticsModel::Subject;
  auto statistics = std::make_shared<std::vector<LabelStatistics>>();
  const auto add = [&](const LabelStatistics& one) { statistics->push_back(one); };
  const ExecutionContext context{host.engine(), progress};
  // A job may have removed the image since the query was posted.
  const State state =
      host.state().focusedOn(host.state().otherImages.contains(image) ? image : kScanName);
  if (subject == Subject::Labels) {
    measureLabels(context, state, add, extras);
  } else if (subject == Subject::Overlaps) {
    measureOverlaps(context, host.state(), add);
  } else {
    measureComponents(context, state,
                      subject == Subject::Components ? Connectivity::Faces : Connectivity::Corners,
                      add, extras);
  }
  return statistics;
}

}  // namespace

LabelStatisticsModel::LabelStatisticsModel(Session& session, Subject subject)
    : session_(session),
      subject_(subject),
      statistics_(std::make_shared<std::vector<LabelStatistics>>()) {
  connect(&session, &Session::opened, this, [this] {
    statistics_ = std::make_shared<std::vector<LabelStatistics>>();
    findsPeak_.reset();
  });
  for (const auto signal : {&Session::changed, &Session::imageChosen})
    connect(&session, signal, this, &LabelStatisticsModel::recompute);
}

void LabelStatisticsModel::setSubject(Subject subject) {
  subject_ = subject;
  recompute();
}

bool LabelStatisticsModel::findsPeak() const {
  const auto findsLesion = [&](const Step& step) {
    return step.operation().editor == Editor::LesionClick && step.input() == session_.chosenImage();
  };
  return findsPeak_.value_or(session_.chosenValues().info.unit == dicom::kSuvUnit ||
                             std::ranges::any_of(session_.snapshot().shownSteps, findsLesion));
}

void LabelStatisticsModel::setFindsPeak(bool on) {
  findsPeak_ = on;
  recompute();
}

Extras LabelStatisticsModel::extras() const {
  Extras all = extras_;
  all.peak = all.total = findsPeak();
  return all;
}

void LabelStatisticsModel::setExtra(bool Extras::*extra, bool on) {
  if (extra == &Extras::peak || extra == &Extras::total) return setFindsPeak(on);
  extras_.*extra = on;
  recompute();
}

LabelStatisticsModel::Key LabelStatisticsModel::keyNow() const {
  const Snapshot& document = session_.snapshot();
  return {subject_, extras(),
          document.shown.imageNamed(session_.chosenImage()).intensitiesVersion.number(),
          document.shown.labelVersions(), document.scan.get()};
}

void LabelStatisticsModel::recompute() {
  session_.postQuery(
      this,
      [this, subject = isCurrent() ? Subject::Nothing : subject_, image = session_.chosenImage(),
       wanted = extras()](DocumentHost& host, Progress& progress) -> Session::QueryCallback {
        if (subject == Subject::Nothing) return {};
        return [=, this, statistics = count(subject, image, wanted, host, progress)] {
          if (subject != subject_ || image != session_.chosenImage() || wanted != extras()) return;
          statistics_ = statistics;
          computedFor_ = keyNow();
          Q_EMIT changed();
        };
      });
  Q_EMIT changed();
}

}  // namespace vxs::ui
