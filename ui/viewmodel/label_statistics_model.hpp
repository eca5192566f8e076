#pragma once

#include "ui/session/session.hpp"
#include "volume/analysis/columns.hpp"

namespace vxs::ui {

/// A list of label statistics. It is never null, and is shared with the worker thread.
using StatisticsList = std::shared_ptr<const std::vector<LabelStatistics>>;

/// Holds the statistics of the chosen image in each label or connected component, and recomputes
/// them in the background whenever the voxels change.
class LabelStatisticsModel : public QObject {
  Q_OBJECT

 public:
  enum class Subject { Nothing, Labels, Components, ComponentsByCorners, Overlaps };

  LabelStatisticsModel(Session& session, Subject subject);

  void setSubject(Subject subject);
  /// Whether the statistics include the peak. Until it is set, that holds for a PET.
  bool findsPeak() const;
  void setFindsPeak(bool on);
  /// What is measured beyond the usual columns, with the peak and the total if it `findsPeak`.
  Extras extras() const;
  void setExtra(bool Extras::*extra, bool on);
  std::vector<std::string> columns() const { return optionalColumns(extras()); }
  const StatisticsList& statistics() const { return statistics_; }
  /// False while the statistics still describe an earlier version of the voxels.
  bool isCurrent() const { return computedFor_ == keyNow(); }

 Q_SIGNALS:
  void changed();

 private:
  using Key = std::tuple<Subject, Extras, std::uint64_t, std::vector<std::uint64_t>, const Scan*>;

  Key keyNow() const;
  void recompute();

  Session& session_;
  Subject subject_;
  std::optional<bool> findsPeak_;
  Extras extras_;
  StatisticsList statistics_;
  Key computedFor_;
};

}  // namespace vxs::ui
