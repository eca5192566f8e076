#include "ui/viewmodel/measurements.hpp"

#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

std::vector<ProfilePoint> profileOf(const Markup& ruler, const std::string& image,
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

Measurements::Measurements(Session& session) : session_(session) {
  connect(&session, &Session::opened, this, [this] { reset(session_.snapshot().measurements); });
  for (const auto signal : {&Session::changed, &Session::imageChosen})
    connect(&session, signal, this, &Measurements::followDocument);
}

bool Measurements::isMeasured() const {
  return std::ranges::equal(all_, statistics_, {}, &Markup::isRegion,
                            &std::optional<IntensityStatistics>::has_value);
}

QString Measurements::result(std::size_t index) const {
  if (all_.at(index).isRegion() && !statistics_.at(index)) return tr("\u2026");
  return toQt(captionOf(all_.at(index), session_.snapshot().scan->wholeGrid(),
                        statistics_.at(index), session_.chosenValues().info.unit));
}

void Measurements::add(Markup measurement) {
  const std::string kind(Markup::kKindNames.at(static_cast<std::size_t>(measurement.kind)));
  const auto isTaken = [&] {
    return std::ranges::count(all_, measurement.name, &Markup::name) > 0;
  };
  for (int number = 1;
       measurement.name.empty() || (measurement.kind != Markup::Kind::Text && isTaken()); ++number)
    measurement.name = kind + ' ' + std::to_string(number);
  selected_ = static_cast<int>(all_.size());
  all_.push_back(std::move(measurement));
  statistics_.emplace_back();
  keep(tr("Draw %1").arg(toQt(all_.back().name)));
}

void Measurements::rename(std::size_t index, const QString& name) {
  keep(tr("Rename %1").arg(toQt(std::exchange(all_.at(index).name, name.toStdString()))));
}

void Measurements::extend(std::size_t index, const glm::dvec3& point) {
  all_.at(index).points.push_back(point);
  keep(tr("Extend %1").arg(toQt(all_[index].name)));
}

void Measurements::remove(std::size_t index) {
  if (index >= all_.size()) return;
  const QString name = tr("Delete %1").arg(toQt(all_[index].name));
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
  if (index < all_.size()) keep(tr("Move %1").arg(toQt(all_[index].name)));
}

bool Measurements::abortMove() {
  if (all_ == parseMarkups(kept_)) return false;
  reset(kept_);
  Q_EMIT edited();
  return true;
}

void Measurements::select(int index) {
  if (std::exchange(selected_, index) != index) measure();
}

std::string Measurements::save() const { return formatMarkups(all_); }

std::optional<std::string> Measurements::normalised(const std::string& text) {
  try {
    return formatMarkups(parseMarkups(text));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Measurements::keep(const QString& name) {
  if (all_ == parseMarkups(kept_)) return;
  kept_ = save();
  session_.keepMeasurements(kept_, name);
  Q_EMIT edited();
  measure();
}

void Measurements::reset(const std::string& kept) {
  kept_ = kept;
  all_ = parseMarkups(kept_);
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
  std::vector<Markup> regions;
  for (std::size_t i = 0; i < all_.size(); ++i) {
    if (all_[i].isRegion() && !statistics_[i]) regions.push_back(all_[i]);
  }
  if (regions.empty()) return;
  session_.postQuery(this, [this, regions, image = session_.chosenImage()](DocumentHost& host,
                                                                           Progress& progress) {
    std::vector<IntensityStatistics> found;
    found.reserve(regions.size());
    for (const Markup& region : regions)
      found.push_back(statisticsOf(region, host.engine(), host.state(), image, progress));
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
  if (selected_ < 0 || all_[selected_].kind != Markup::Kind::Ruler) return profile_.clear();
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
