#pragma once

#include "ui/session/session.hpp"

#include "volume/analysis/probes.hpp"
#include "volume/document/markup.hpp"

namespace vxs::ui {

/// The measurements and other markups on the open scan, with statistics that update when the voxels
/// change. Each edit shows at once, and becomes an entry in the document's undo history.
class Measurements : public QObject {
  Q_OBJECT

 public:
  explicit Measurements(Session& session);

  const std::vector<Markup>& all() const { return all_; }
  /// The index of the selected measurement, or -1.
  int selected() const { return selected_; }
  /// The intensity statistics of a disc or ball; empty until they have been computed.
  const std::optional<IntensityStatistics>& statistics(std::size_t index) const {
    return statistics_.at(index);
  }
  bool isMeasured() const;
  /// The line profile of the selected ruler, or empty. Distances are in the ruler's unit.
  const std::vector<ProfilePoint>& profile() const { return profile_; }
  /// A measurement's result as display text, such as `12.5 mm`.
  QString result(std::size_t index) const;

  /// Adds a measurement, gives it a unique name unless it is a text, and selects it.
  void add(Markup measurement);
  void rename(std::size_t index, const QString& name);
  /// Adds a point to the end of a curve.
  void extend(std::size_t index, const glm::dvec3& point);
  void remove(std::size_t index);
  void clear();
  /// Updates the points during a drag. `finishMove` then records the drag as one undo entry.
  void move(std::size_t index, const Points& points);
  void finishMove(std::size_t index);
  /// Reverts an unfinished drag. Returns whether any point had moved.
  bool abortMove();
  void select(int index);

  /// Serializes the measurements as JSON, for a workspace file.
  std::string save() const;
  /// Rewrites stored JSON (or empty text) as `save` formats it. Returns nothing if it is damaged.
  static std::optional<std::string> normalised(const std::string& text);

 Q_SIGNALS:
  /// The user added, changed or removed a measurement. `changed` is emitted next.
  void edited();
  /// The measurements, their statistics or the selection have changed.
  void changed();

 private:
  /// Records the current measurements as an undo entry, unless they are unchanged.
  void keep(const QString& name);
  /// Replaces the measurements by `kept`, which is the history's current JSON from `save`.
  void reset(const std::string& kept);
  void followDocument();
  void measure();
  void measureRegions();
  void measureProfile();

  Session& session_;
  std::vector<Markup> all_;
  std::string kept_;  ///< The JSON in the undo history, once queued jobs have run.
  std::vector<std::optional<IntensityStatistics>> statistics_;
  std::vector<ProfilePoint> profile_;
  int selected_ = -1;
  std::pair<std::uint64_t, const Scan*> measuredOn_;
  QObject profileRequester_;
};

}  // namespace vxs::ui
