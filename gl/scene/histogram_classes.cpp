#include "gl/scene/histogram_classes.hpp"

#include <algorithm>
#include <numeric>

namespace vxs::gl {
namespace {

struct ClassMoments {
  double voxels = 0;
  double sum = 0;
  double squares = 0;

  double mean() const { return sum / voxels; }
};

template <typename Visit>
void forEachValue(const IntensitySummary& values, const Visit& visit) {
  double level = 0;
  for (const std::int64_t count : *values.histogram)
    visit(values.range.low + values.step * level++, static_cast<double>(count));
}

struct OtsuSplit {
  ValueRange means;

  double brightFraction = 1;
  double separability = 0;  ///< Between-class over total variance; a Gaussian gives 0.64.
};

/// Otsu's method, with values clamped to `ends` so that metal or a hot voxel forms no class.
OtsuSplit otsuSplitWithin(const IntensitySummary& values, const ValueRange& ends) {
  const auto add = [&](ClassMoments& moments, double value, double count) {
    const double above = std::clamp(value, ends.low, ends.high) - ends.low;
    moments = {moments.voxels + count, moments.sum + count * above,
               moments.squares + count * above * above};
  };
  ClassMoments all;
  forEachValue(values, [&](double value, double count) { add(all, value, count); });
  const double variance = all.squares / all.voxels - all.mean() * all.mean();
  OtsuSplit best{ends};
  ClassMoments dark;
  forEachValue(values, [&](double value, double count) {
    add(dark, value, count);
    const ClassMoments bright{all.voxels - dark.voxels, all.sum - dark.sum};
    if (dark.voxels == 0 || bright.voxels == 0 || variance <= 0) return;
    const ValueRange means{ends.low + dark.mean(), ends.low + bright.mean()};
    const double share = bright.voxels / all.voxels;
    const double separability = share * (1 - share) * means.width() * means.width() / variance;
    if (separability > best.separability && means.width() > 0) best = {means, share, separability};
  });
  return best;
}

double fractionWithin(const IntensitySummary& values, const ValueRange& range) {
  double within = 0;
  double all = 0;
  forEachValue(values, [&](double value, double count) {
    all += count;
    if (value >= range.low && value <= range.high) within += count;
  });
  return within / all;
}

}  // namespace

ValueRange classMeans(const IntensitySummary& values) {
  constexpr double kMinClassFraction = 0.03;
  constexpr double kMinSeparability = 0.75;
  if (!values.histogram) return values.typical;
  const OtsuSplit first = otsuSplitWithin(values, values.typical);
  if (first.brightFraction >= kMinClassFraction) return first.means;
  const double rest =
      (1 - first.brightFraction) *
      static_cast<double>(std::reduce(values.histogram->begin(), values.histogram->end()));
  double highest = values.typical.low;
  double seen = 0;
  forEachValue(values, [&](double value, double count) {
    seen += count;
    if (count > 0 && seen <= 0.99 * rest) highest = std::max(highest, value);
  });
  const OtsuSplit second = otsuSplitWithin(values, {values.typical.low, highest});
  return (second.separability > kMinSeparability && second.brightFraction >= kMinClassFraction
              ? second
              : first)
      .means;
}

bool looksLikeHounsfield(const IntensitySummary& values) {
  if (!values.histogram) return false;
  const double air = fractionWithin(values, {-1100, -850});
  const double water = fractionWithin(values, {-200, 200});
  // The last test rejects zero-mean noise, which has as many voxels at +1000 as at -1000.
  return air > 0.02 && water > 0.02 && air + water > 0.4 &&
         air > 4 * fractionWithin(values, {850, 1100});
}

}  // namespace vxs::gl
