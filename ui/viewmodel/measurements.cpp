#include "ui/viewmodel/measurements.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "ui/session/document_host.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/text.hpp"
#include "volume/io/files/json.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/ops/sphere_statistics.hpp"

namespace vxs {

inline constexpr std::array<std::string_view, 4> kKindNames{"Ruler", "Angle", "Disc", "Ball"};
template <>
struct CheckedConversion<ui::Measurement::Kind> : EnumByName<kKindNames> {};

}  // namespace vxs

namespace vxs::ui {

// The library finds these by argument-dependent lookup, which skips unnamed namespaces.
// NOLINTBEGIN(readability-identifier-naming, misc-use-anonymous-namespace)
static void to_json(SortedJson& json, const Measurement& measurement) {
  json = {{"kind", measurement.kind},
          {"name", measurement.name.toStdString()},
          {"points", measurement.points},
          {"normal", measurement.normal}};
}

static void from_json(const SortedJson& json, Measurement& measurement) {
  measurement = {json.at("kind"), QString::fromStdString(json.value("name", "")),
                 json.at("points").get<Points>(), json.at("normal").get<glm::dvec3>()};
  const auto isNear = [](const glm::dvec3& point) { return glm::length(point) <= 1e9; };
  requirePossible(measurement.points.size() == measurement.requiredPoints() &&
                      std::ranges::all_of(measurement.points, isNear) &&
                      isNear(measurement.normal) && measurement.normal != glm::dvec3(0),
                  "measurement");
}
// NOLINTEND(readability-identifier-naming, misc-use-anonymous-namespace)

namespace {

std::vector<Measurement> measurementsIn(const std::string& text) {
  if (text.empty()) return {};
  try {
    return SortedJson::parse(limits::depthLimitedJson(text)).get<std::vector<Measurement>>();
  } catch (const std::exception&) {
    throw Error("The stored measurements are damaged.");
  }
}

IntensityStatistics statisticsOf(const Measurement& region, const std::string& image,
                                 DocumentHost& host, Progress& progress) {
  const Grid source = host.document().scan()->wholeGrid();
  std::optional<glm::dvec3> normal;
  if (region.kind == Measurement::Kind::Disc) normal = source.direction * region.normal;
  // Treat the spacing as known, so that the measured voxels are those inside the drawn outline.
  State drawn = host.state();
  drawn.grid.spacingKnown = true;
  IntensityStatistics statistics =
      statisticsInSphere(host.engine(), drawn, image, source.position(region.points[0]),
                         region.drawnLength(source), normal, progress);
  if (!source.spacingKnown) statistics.volumeMm3.reset();
  return statistics;
}

std::vector<ProfilePoint> profileOf(const Measurement& ruler, const std::string& image,
                                    DocumentHost& host, Progress& progress) {
  const Grid source = host.document().scan()->wholeGrid();
  std::vector<ProfilePoint> profile =
      profileAlong(host.engine(), host.state().focusedOn(image), source.position(ruler.points[0]),
                   source.position(ruler.points[1]), progress);
  if (const double drawn = ruler.drawnLength(source); drawn > 0) {
    for (ProfilePoint& point : profile) point.distanceMm *= ruler.length(source) / drawn;
  }
  return profile;
}

}  // namespace

double Measurement::length(const Grid& source) const {
  return glm::length((points.at(1) - points.at(0)) * source.measuringSpacing());
}

double Measurement::drawnLength(const Grid& source) const {
  return glm::length((points.at(1) - points.at(0)) * source.spacing);
}

double Measurement::degrees(const Grid& source) const {
  const glm::dvec3 a = (points.at(0) - points.at(1)) * source.measuringSpacing();
  const glm::dvec3 b = (points.at(2) - points.at(1)) * source.measuringSpacing();
  return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

QString Measurement::sizeText(const Grid& source) const {
  if (points.size() == 3) return QString::number(degrees(source), 'f', 1) + QChar(u'\u00B0');
  if (source.spacingKnown) return ui::sizeText(length(source), Dimension::Length);
  return shortNumber(length(source), 4) + ' ' + source.lengthUnit();
}

Measurements::Measurements(Session& session) : session_(session) {
  connect(&session, &Session::opened, this, [this] { reset(session_.snapshot().measurements); });
  for (const auto signal : {&Session::changed, &Session::imageChosen})
    connect(&session, signal, this, &Measurements::followDocument);
}

QString Measurements::result(std::size_t index) const {
  const Measurement& measurement = all_.at(index);
  if (!measurement.isRegion()) return measurement.sizeText(session_.snapshot().scan->wholeGrid());
  const std::optional<IntensityStatistics>& found = statistics_.at(index);
  if (!found) return tr("\u2026");
  if (!found->hasValues) return tr("no voxels");
  return tr("%1 \u00B1 %2 %3")
      .arg(shortNumber(found->mean, 4), shortNumber(found->standardDeviation, 3),
           toQt(session_.chosenValues().info.unit))
      .trimmed();
}

void Measurements::add(Measurement measurement) {
  const std::string_view kind = kKindNames.at(static_cast<std::size_t>(measurement.kind));
  for (int number = 1; measurement.name.isEmpty() ||
                       std::ranges::count(all_, measurement.name, &Measurement::name) > 0;
       ++number)
    measurement.name = QString("%1 %2").arg(toQt(kind)).arg(number);
  selected_ = static_cast<int>(all_.size());
  all_.push_back(std::move(measurement));
  statistics_.emplace_back();
  keep(tr("Draw %1").arg(all_.back().name));
}

void Measurements::rename(std::size_t index, const QString& name) {
  keep(tr("Rename %1").arg(std::exchange(all_.at(index).name, name)));
}

void Measurements::remove(std::size_t index) {
  if (index >= all_.size()) return;
  const QString name = tr("Delete %1").arg(all_[index].name);
  all_.erase(all_.begin() + static_cast<std::ptrdiff_t>(index));
  statistics_.erase(statistics_.begin() + static_cast<std::ptrdiff_t>(index));
  selected_ = -1;
  keep(name);
}

void Measurements::clear() {
  all_.clear();
  statistics_.clear();
  selected_ = -1;
  keep(tr("Delete all measurements"));
}

void Measurements::move(std::size_t index, const Points& points) {
  if (std::exchange(all_.at(index).points, points) == points) return;
  statistics_[index].reset();
  measure();
}

void Measurements::finishMove(std::size_t index) {
  if (index < all_.size()) keep(tr("Move %1").arg(all_[index].name));
}

bool Measurements::abortMove() {
  if (all_ == measurementsIn(kept_)) return false;
  reset(kept_);
  Q_EMIT edited();
  return true;
}

void Measurements::select(int index) {
  if (std::exchange(selected_, index) != index) measure();
}

std::string Measurements::save() const { return toText(all_); }

std::optional<std::string> Measurements::normalised(const std::string& text) {
  try {
    return toText(measurementsIn(text));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Measurements::keep(const QString& name) {
  if (all_ == measurementsIn(kept_)) return;
  kept_ = save();
  session_.keepMeasurements(kept_, name);
  Q_EMIT edited();
  measure();
}

void Measurements::reset(const std::string& kept) {
  kept_ = kept;
  all_ = measurementsIn(kept_);
  statistics_.assign(all_.size(), std::nullopt);
  selected_ = -1;
  measure();
}

void Measurements::followDocument() {
  const Snapshot& document = session_.snapshot();
  if (!session_.isKeepingMeasurements() && document.measurements != kept_)
    reset(document.measurements);
  const std::pair now{document.shown.imageNamed(session_.chosenImage()).intensitiesVersion.number(),
                      document.scan.get()};
  if (std::exchange(measuredOn_, now) == now) return;
  std::ranges::fill(statistics_, std::nullopt);
  measure();
}

void Measurements::measure() {
  measureRegions();
  measureProfile();
  Q_EMIT changed();
}

void Measurements::measureRegions() {
  std::vector<Measurement> regions;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i].isRegion() && !statistics_[i]) regions.push_back(all_[i]);
  }
  if (regions.empty()) return;
  session_.postQuery(this, [this, regions, image = session_.chosenImage()](DocumentHost& host,
                                                                           Progress& progress) {
    std::vector<IntensityStatistics> found;
    found.reserve(regions.size());
    for (const Measurement& region : regions)
      found.push_back(statisticsOf(region, image, host, progress));
    return [this, regions, found] {
      for (std::size_t i = 0; i < all_.size(); ++i) {
        if (const auto same = std::ranges::find(regions, all_[i]); same != regions.end())
          statistics_[i] = found[same - regions.begin()];
      }
      Q_EMIT changed();
    };
  });
}

void Measurements::measureProfile() {
  if (selected_ < 0 || all_[selected_].kind != Measurement::Kind::Ruler) return profile_.clear();
  session_.postQuery(&profileRequester_,
                     [this, ruler = all_[selected_], index = selected_,
                      image = session_.chosenImage()](DocumentHost& host, Progress& progress) {
                       return [this, index, found = profileOf(ruler, image, host, progress)] {
                         if (index != selected_) return;
                         profile_ = found;
                         Q_EMIT changed();
                       };
                     });
}

}  // namespace vxs::ui
