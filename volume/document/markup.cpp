#include "volume/document/markup.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "volume/analysis/skeleton_graph.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/ops/sphere_statistics.hpp"

namespace vxs {

template <>
struct CheckedConversion<Markup::Kind> : EnumByName<Markup::kKindNames> {};

// The library finds these by argument-dependent lookup, which skips unnamed namespaces.
// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace)
static void to_json(SortedJson& json, const Markup& markup) {
  json = {{"kind", markup.kind},
          {"name", markup.name},
          {"points", markup.points},
          {"normal", markup.normal}};
}

static void from_json(const SortedJson& json, Markup& markup) {
  markup = {json.at("kind"), json.value("name", ""),
            json.at("points").get<std::vector<glm::dvec3>>(), json.at("normal").get<glm::dvec3>()};
  const auto isNear = [](const glm::dvec3& point) { return glm::length(point) <= 1e9; };
  const bool hasItsPoints = markup.kind == Markup::Kind::Curve
                                ? markup.points.size() >= markup.requiredPoints()
                                : markup.points.size() == markup.requiredPoints();
  requirePossible(hasItsPoints && std::ranges::all_of(markup.points, isNear) &&
                      isNear(markup.normal) && markup.normal != glm::dvec3(0),
                  "measurement");
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

namespace {

/// Formats a number with about `digits` significant digits, but never drops integer digits.
std::string significant(double value, int digits) {
  return std::abs(value) >= std::pow(10.0, digits - 1) ? fmt::format("{:.0f}", value)
                                                       : fmt::format("{:.{}g}", value, digits);
}

}  // namespace

std::size_t Markup::requiredPoints() const {
  if (kind == Kind::Text) return 1;
  return kind == Kind::Angle ? 3 : 2;
}

double Markup::length(const Grid& source) const {
  if (kind != Kind::Curve)
    return glm::length((points.at(1) - points.at(0)) * source.measuringSpacing());
  Grid measured = source;
  measured.spacing = source.measuringSpacing();
  const std::optional<Curve> spline = curve(measured);
  return spline ? spline->length() : 0;
}

double Markup::drawnLength(const Grid& source) const {
  return glm::length((points.at(1) - points.at(0)) * source.spacing);
}

double Markup::degrees(const Grid& source) const {
  const glm::dvec3 a = (points.at(0) - points.at(1)) * source.measuringSpacing();
  const glm::dvec3 b = (points.at(2) - points.at(1)) * source.measuringSpacing();
  return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

std::optional<Curve> Markup::curve(const Grid& source) const {
  std::vector<glm::dvec3> positions;
  positions.reserve(points.size());
  for (const glm::dvec3& point : points) positions.push_back(source.position(point));
  try {
    return Curve(positions, glm::normalize(source.direction * normal));
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string formatMarkups(const std::vector<Markup>& markups) { return toText(markups); }

std::vector<Markup> parseMarkups(const std::string& json) {
  if (json.empty()) return {};
  try {
    return SortedJson::parse(limits::depthLimitedJson(json)).get<std::vector<Markup>>();
  } catch (const std::exception&) {
    throw Error("The stored measurements are damaged.");
  }
}

IntensityStatistics statisticsOf(const Markup& region, Engine& engine, const State& state,
                                 const std::string& image, Progress& progress) {
  const Grid source = state.source->wholeGrid();
  std::optional<glm::dvec3> normal;
  if (region.kind == Markup::Kind::Disc) normal = source.direction * region.normal;
  // Treat the spacing as known, so that the measured voxels are those inside the drawn outline.
  State drawn = state;
  drawn.grid.spacingKnown = true;
  IntensityStatistics statistics =
      statisticsInSphere(engine, drawn, image, source.position(region.points[0]),
                         region.drawnLength(source), normal, progress);
  if (!source.spacingKnown) statistics.volumeMm3.reset();
  return statistics;
}

Markup alongSkeleton(Markup curve, Engine& engine, const State& state, Progress& progress) {
  const Grid source = state.source->wholeGrid();
  for (glm::dvec3& point : curve.points) point = source.position(point);
  curve.points = SkeletonGraph({engine, progress}, state).curveThrough(curve.points);
  for (glm::dvec3& point : curve.points) point = source.index(point);
  return curve;
}

std::string formatLength(double length, const Grid& source) {
  if (!source.spacingKnown || length >= 0.1 || length == 0)
    return fmt::format("{} {}", significant(length, 4), source.lengthUnit());
  return length >= 1e-4 ? significant(length * 1e3, 4) + " \u00B5m"
                        : significant(length * 1e6, 4) + " nm";
}

std::string captionOf(const Markup& markup, const Grid& source,
                      const std::optional<IntensityStatistics>& statistics, std::string_view unit) {
  if (!markup.measures()) return markup.kind == Markup::Kind::Text ? markup.name : "";
  if (markup.kind == Markup::Kind::Angle && markup.points.size() == 3)
    return fmt::format("{:.1f}\u00B0", markup.degrees(source));
  if (!statistics) return formatLength(markup.length(source), source);
  if (!statistics->hasValues) return "no voxels";
  return std::string(trim(fmt::format("{} \u00B1 {} {}", significant(statistics->mean, 4),
                                      significant(statistics->standardDeviation, 3), unit)));
}

}  // namespace vxs
