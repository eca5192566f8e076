#pragma once

#include "ui/model/session.hpp"

#include "volume/results/probes.hpp"

namespace vxs::ui {

/// A ruler, an angle or a region that the user has drawn.
struct Measurement {
  enum class Kind { Ruler, Angle, Disc, Ball };

  Kind kind = Kind::Ruler;
  QString name;
  /// In the source's grid, as those of steps are: a ruler's ends, an angle's ends with its vertex
  /// between them, or a centre and a point on the rim.
  Points points;
  glm::dvec3 normal{0, 0, 1};  ///< Of the slice that it was drawn in, along the source's axes.

  std::size_t pointsWhenWhole() const { return kind == Kind::Angle ? 3 : 2; }
  bool isRegion() const { return kind == Kind::Disc || kind == Kind::Ball; }
  /// Between its first two points, in the source's `lengthUnit`.
  double length(const Grid& source) const;
  /// The same in the coordinates of the views, which may rest on an assumed spacing.
  double drawnLength(const Grid& source) const;
  double degrees(const Grid& source) const;
  /// Its angle once it has one, or else its length or radius.
  QString sizeText(const Grid& source) const;

  friend bool operator==(const Measurement&, const Measurement&) = default;
};

/// The measurements on the open scan. Their figures follow the voxels. Each change shows at once,
/// and becomes an entry of the document's history, from which undo and redo bring it back.
class Measurements : public QObject {
  Q_OBJECT

 public:
  explicit Measurements(Session& session);

  const std::vector<Measurement>& all() const { return all_; }
  /// -1 for none.
  int selected() const { return selected_; }
  /// Of a region, once they are known.
  const std::optional<ValueFigures>& figures(std::size_t index) const { return figures_.at(index); }
  /// Along the selected ruler, or empty. Its distances are in the unit of the ruler's length.
  const std::vector<ProfilePoint>& profile() const { return profile_; }
  /// Such as `12.5 mm`, for a view and the list.
  QString result(std::size_t index) const;

  /// Names and selects it.
  void add(Measurement measurement);
  void rename(std::size_t index, const QString& name);
  void remove(std::size_t index);
  void clear();
  /// Follows a drag, all of which `finishMove` makes one entry of the history.
  void move(std::size_t index, const Points& points);
  void finishMove(std::size_t index);
  /// Takes back a drag that is not finished. Returns whether anything had moved.
  bool abortMove();
  void select(int index);

  /// JSON, for a workspace.
  std::string save() const;
  /// Stored text, which may be empty, as `save` would write it. Nothing if it is damaged.
  static std::optional<std::string> normalised(const std::string& text);

 Q_SIGNALS:
  /// The user added, changed or removed one. `changed` follows.
  void edited();
  /// They, their figures or the selection are different.
  void changed();

 private:
  /// Enters what is shown in the history, unless it is there already.
  void keep(const QString& name);
  /// Shows these, which `save` wrote, as the latest that the history has.
  void reset(const std::string& kept);
  void followDocument();
  void measure();
  void measureRegions();
  void measureProfile();

  Session& session_;
  std::vector<Measurement> all_;
  std::string kept_;  ///< What the history has, or will have once the worker has caught up.
  std::vector<std::optional<ValueFigures>> figures_;
  std::vector<ProfilePoint> profile_;
  int selected_ = -1;
  std::pair<std::uint64_t, const Scan*> measuredOn_;
  QObject profileAsker_;
};

}  // namespace vxs::ui
