#pragma once

#include "ui/session/session.hpp"

#include "volume/analysis/probes.hpp"

namespace vxs::ui {

/// A ruler, an angle or a region that the user has drawn.
struct Measurement {
  enum class Kind { Ruler, Angle, Disc, Ball };

  Kind kind = Kind::Ruler;
  QString name;
  /// The points in the scan's voxel coordinates: a ruler's ends, an angle's ends with its vertex
  /// between them, or a region's centre and a point on its rim.
  Points points;
  glm::dvec3 normal{0, 0, 1};  ///< The normal of the slice drawn in, along the scan's axes.

  std::size_t requiredPoints() const { return kind == Kind::Angle ? 3 : 2; }
  bool isRegion() const { return kind == Kind::Disc || kind == Kind::Ball; }
  /// The distance between the first two points, in the source's `lengthUnit`.
  double length(const Grid& source) const;
  /// The distance between the first two points in view coordinates, even if the spacing is assumed.
  double drawnLength(const Grid& source) const;
  double degrees(const Grid& source) const;
  /// Formats the angle if there are three points, and otherwise the length or radius.
  QString sizeText(const Grid& source) const;

  friend bool operator==(const Measurement&, const Measurement&) = default;
};

/// The measurements drawn on the open scan, with statistics that update when the voxels change.
/// Each edit shows at once, and becomes an entry in the document's undo history.
class Measurements : public QObject {
  Q_OBJECT

 public:
  explicit Measurements(Session& session);

  const std::vector<Measurement>& all() const { return all_; }
  /// The index of the selected measurement, or -1.
  int selected() const { return selected_; }
  /// The intensity statistics of a disc or ball; empty until they have been computed.
  const std::optional<IntensityStatistics>& statistics(std::size_t index) const {
    return statistics_.at(index);
  }
  /// The line profile of the selected ruler, or empty. Distances are in the ruler's unit.
  const std::vector<ProfilePoint>& profile() const { return profile_; }
  /// A measurement's result as display text, such as `12.5 mm`.
  QString result(std::size_t index) const;

  /// Adds a measurement, gives it a unique name, and selects it.
  void add(Measurement measurement);
  void rename(std::size_t index, const QString& name);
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
  std::vector<Measurement> all_;
  std::string kept_;  ///< The JSON in the undo history, once queued jobs have run.
  std::vector<std::optional<IntensityStatistics>> statistics_;
  std::vector<ProfilePoint> profile_;
  int selected_ = -1;
  std::pair<std::uint64_t, const Scan*> measuredOn_;
  QObject profileRequester_;
};

}  // namespace vxs::ui
