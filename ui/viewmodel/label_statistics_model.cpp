#include "ui/viewmodel/label_statistics_model.hpp"

#include "ui/session/document_host.hpp"
#include "volume/analysis/statistics.hpp"

namespace vxs::ui {
namespace {

StatisticsList count(LabelStatisticsModel::Subject subject, DocumentHost& host,
                     Progress& progress) {
  using Subject = LabelStatisticsModel::Subject;
  auto statistics = std::make_shared<std::vector<LabelStatistics>>();
  const auto add = [&](const LabelStatistics& one) { statistics->push_back(one); };
  const ExecutionContext context{host.engine(), progress};
  if (!host.state().labels) return statistics;
  if (subject == Subject::Labels) {
    measureLabels(context, host.state(), add);
  } else {
    measureComponents(context, host.state(),
                      subject == Subject::Components ? Connectivity::Faces : Connectivity::Corners,
                      add);
  }
  return statistics;
}

}  // namespace

LabelStatisticsModel::LabelStatisticsModel(Session& session, Subject subject)
    : session_(session),
      subject_(subject),
      statistics_(std::make_shared<std::vector<LabelStatistics>>()) {
  connect(&session, &Session::opened, this,
          [this] { statistics_ = std::make_shared<std::vector<LabelStatistics>>(); });
  connect(&session, &Session::changed, this, &LabelStatisticsModel::recompute);
}

void LabelStatisticsModel::setSubject(Subject subject) {
  subject_ = subject;
  recompute();
}

LabelStatisticsModel::Key LabelStatisticsModel::keyNow() const {
  const Snapshot& document = session_.snapshot();
  return {subject_, document.shown.intensitiesVersion.number(),
          document.shown.labelsVersion.number(), document.scan.get()};
}

void LabelStatisticsModel::recompute() {
  session_.postQuery(this,
                     [this, subject = isCurrent() ? Subject::Nothing : subject_](
                         DocumentHost& host, Progress& progress) -> Session::QueryCallback {
                       if (subject == Subject::Nothing) return {};
                       return [this, subject, statistics = count(subject, host, progress)] {
                         if (subject != subject_) return;
                         statistics_ = statistics;
                         computedFor_ = keyNow();
                         Q_EMIT changed();
                       };
                     });
  Q_EMIT changed();
}

}  // namespace vxs::ui
