#include "volume/analysis/intensity_summary.hpp"

#include <numeric>

#include "volume/analysis/statistics.hpp"

namespace vxs {

IntensitySummary intensitySummaryOf(Engine& engine, const State& state, Progress& progress) {
  const DisplayHistogram histogram = histogramForDisplay({engine, progress}, state);
  const Histogram& counts = histogram.counts;
  engine.finish();
  Histogram atMost(counts.size());
  std::partial_sum(counts.begin(), counts.end(), atMost.begin());
  const auto without = [&](std::int64_t outliers) {
    const auto valueAtRank = [&](std::int64_t rank) {
      return histogram.scale.value(
          static_cast<double>(std::ranges::upper_bound(atMost, rank) - atMost.begin()));
    };
    return ValueRange{valueAtRank(outliers), valueAtRank(atMost.back() - 1 - outliers)};
  };
  IntensitySummary summary{state.info(), histogram.scale.step, without(0),
                           without(atMost.back() / 1000)};
  const auto first = counts.begin() + std::lround(histogram.scale.level(summary.range.low));
  summary.histogram = std::make_shared<const Histogram>(
      first, first + std::lround(summary.range.width() / summary.step) + 1);
  if (summary.typical.width() == 0) summary.typical = summary.range;
  if (summary.typical.width() == 0) summary.typical.high += histogram.scale.step;
  return summary;
}

}  // namespace vxs
