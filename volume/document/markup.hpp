#pragma once

#include "volume/analysis/curve.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

/// What the user has drawn on a scan: a measurement, a curve, an arrow or a text.
struct Markup {
  enum class Kind { Ruler, Angle, Disc, Ball, Curve, Arrow, Text };
  static constexpr std::array<std::string_view, 7> kKindNames{"Ruler", "Angle", "Disc", "Ball",
                                                              "Curve", "Arrow", "Text"};

  Kind kind = Kind::Ruler;
  std::string name;  ///< For a text, the words that are drawn.
  /// The points in the source scan's voxel coordinates: a ruler's ends, an angle's ends with its
  /// vertex between them, a region's centre and a point on its rim, a curve's control points, an
  /// arrow's tail and tip, or the start of a text.
  std::vector<glm::dvec3> points;
  glm::dvec3 normal{0, 0, 1};  ///< The normal of the slice drawn in, along the scan's axes.

  /// The number of points that the kind has, and that a curve has at least.
  std::size_t requiredPoints() const;
  bool isRegion() const { return kind == Kind::Disc || kind == Kind::Ball; }
  bool measures() const { return kind != Kind::Arrow && kind != Kind::Text; }
  /// A curve's length, or else the distance between the first two points, in the source's
  /// `lengthUnit`.
  double length(const Grid& source) const;
  /// The distance between the first two points in view coordinates, even if the spacing is assumed.
  double drawnLength(const Grid& source) const;
  double degrees(const Grid& source) const;
  /// The spline through the points in patient coordinates; nothing if they all coincide.
  std::optional<Curve> curve(const Grid& source) const;

  friend bool operator==(const Markup&, const Markup&) = default;
};

/// The JSON of a workspace's `measurements.json`.
std::string formatMarkups(const std::vector<Markup>& markups);
/// Reads that JSON, or an empty text. Throws an `Error` if it is damaged.
std::vector<Markup> parseMarkups(const std::string& json);

/// The statistics of `image` in a disc or a ball.
IntensityStatistics statisticsOf(const Markup& region, Engine& engine, const State& state,
                                 const std::string& image, Progress& progress);

/// Returns `curve` with new points on the skeleton, along the shortest path through its old ones.
Markup alongSkeleton(Markup curve, Engine& engine, const State& state, Progress& progress);

/// A length that is given in the source's `lengthUnit`, with a unit that suits it: `12.5 mm`.
std::string formatLength(double length, const Grid& source);
/// The text beside a markup, such as `12.5 mm`. A region with `statistics` shows its mean and
/// standard deviation in `unit`, and otherwise its radius.
std::string captionOf(const Markup& markup, const Grid& source,
                      const std::optional<IntensityStatistics>& statistics = {},
                      std::string_view unit = {});

}  // namespace vxs
