#include "volume/pipeline/time_curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace vxs {
namespace {

/// A step that runs again for each time point.
struct Rerun {
  std::size_t position = 0;
  std::vector<std::string> timedInputs;  ///< The images that it reads, and that change with time.
  State before = {};
};

/// Finds the steps on a path from the image `timed` to one of the images `changed`, and removes
/// from those the images that do not change with time.
std::vector<Rerun> rerunsFor(const Steps& steps, const std::string& timed,
                             std::vector<std::string>& changed) {
  std::set<std::string> changing{timed};
  std::vector<Rerun> reruns;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!steps[i].isOn() || steps[i].operation().writes != Role::Intensities) continue;
    std::vector<std::string> inputs = steps[i].inputs();
    std::erase_if(inputs, [&](const std::string& name) { return !changing.contains(name); });
    changing.erase(steps[i].output());
    if (inputs.empty()) continue;
    changing.insert(steps[i].output());
    reruns.push_back({i, std::move(inputs)});
  }
  const std::string first = changed.front();
  std::erase_if(changed, [&](const std::string& name) { return !changing.contains(name); });
  if (changed.empty())
    throw UsageError(fmt::format("the image {} does not change with time; {} has the time points",
                                 first, timed));

  std::vector<Rerun> needed;
  std::set<std::string> wanted(changed.begin(), changed.end());
  for (const Rerun& rerun : std::views::reverse(reruns)) {
    if (wanted.erase(steps[rerun.position].output()) == 0) continue;
    wanted.insert(rerun.timedInputs.begin(), rerun.timedInputs.end());
    needed.insert(needed.begin(), rerun);
  }
  return needed;
}

/// Loads a time point in the place of `chosen`, the one that the document holds.
Image loadTimePoint(Engine& engine, VolumeReader& reader, const Scan& chosen, bool fillGaps,
                    Progress& progress) {
  Scan scan = loadSource(reader, {.fillGaps = fillGaps}, chosen.roi, progress);
  if (!coincide(scan.grid, chosen.gridInFile.value_or(chosen.grid)))
    throw FileError(reader.header().files.front(), "its time points do not all lie in one place");
  std::tie(scan.grid, scan.gridInFile) = std::tie(chosen.grid, chosen.gridInFile);
  Image image = outlineOf(std::make_shared<const Scan>(scan));
  image.intensities = engine.upload(scan.voxels, Role::Intensities);
  return image;
}

}  // namespace

TimeSeries findTimeSeries(const SourceLink& link, const Scan& scan, const std::string& measured,
                          Progress& progress) {
  std::vector<std::pair<std::string, const SourceLink*>> sources{{kScanName, &link}};
  for (const auto& [name, image] : scan.images)
    sources.emplace(name == measured ? sources.begin() : sources.end(), name, image.link.get());
  for (const auto& [name, source] : sources) {
    if (source->path.empty()) continue;
    const VolumeReaders volumes = findVolumes(source->path, {.raw = source->options.raw}, progress);
    const std::size_t chosen = namedAmong(volumes, *source);
    if (chosen == volumes.size()) continue;
    TimeSeries series{name, {}, source->options.fillGaps};
    for (const std::size_t index : timePointsAmong(volumes, chosen))
      series.points.push_back(volumes[index]);
    if (series.points.size() > 1) return series;
  }
  throw FileError(link.path, "it has only one time point, so nothing changes with time");
}

StateAtTime replayInTime(Engine& engine, const TimeSeries& series, const Steps& steps,
                         const StateBefore& stateBefore, const std::vector<std::string>& wanted) {
  std::vector<std::string> changed = wanted;
  std::vector<Rerun> reruns = rerunsFor(steps, series.image, changed);
  for (Rerun& rerun : reruns) {
    rerun.before = stateBefore(rerun.position);
    // Free the voxels that each time point replaces.
    for (const std::string& name : rerun.timedInputs) {
      Image outline = rerun.before.imageNamed(name);
      outline.intensities.reset();
      rerun.before.setImage(name, outline);
    }
  }
  return [&engine, &series, &steps, reruns, changed, result = stateBefore(steps.size())](
             std::size_t timePoint, Progress& progress) mutable {
    const Scan& chosen =
        series.image == kScanName ? *result.source : *result.source->images.at(series.image).scan;
    std::map<std::string, Image> images{
        {series.image,
         loadTimePoint(engine, *series.points.at(timePoint), chosen, series.fillGaps, progress)}};
    for (const Rerun& rerun : reruns) {
      const Step& step = steps[rerun.position];
      State state = rerun.before;
      for (const std::string& name : rerun.timedInputs) state.setImage(name, images.at(name));
      images[step.output()] = step.run(state, engine, progress).imageNamed(step.output());
    }
    for (const std::string& name : changed) result.setImage(name, images.at(name));
    return result;
  };
}

std::string captionOfTimePoint(const TimeSeries& series, std::size_t timePoint) {
  const std::optional<double> seconds = series.points.at(timePoint)->header().seconds;
  return fmt::format("{} / {}{}", timePoint + 1, series.points.size(),
                     seconds ? fmt::format(", {:g} s", *seconds) : "");
}

std::vector<TimePoint> measureCurves(Engine& engine, const TimeSeries& series, const Steps& steps,
                                     const StateBefore& stateBefore, const std::string& measured,
                                     const Extras& extras, Progress& progress) {
  const StateAtTime stateAt = replayInTime(engine, series, steps, stateBefore, {measured});
  std::vector<TimePoint> points;
  progress.restart(static_cast<double>(series.points.size()));
  for (const auto& reader : series.points) {
    Progress ofPoint(&progress);
    const State result = stateAt(points.size(), ofPoint);
    TimePoint& point = points.emplace_back(TimePoint{reader->header().seconds, {}});
    measureLabels(
        {engine, ofPoint}, result.focusedOn(measured),
        [&](const LabelStatistics& statistics) { point.labels.push_back(statistics); }, extras);
    progress.advance(1);
  }
  return points;
}

}  // namespace vxs
