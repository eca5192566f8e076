#include "gl/scene/landmarks.hpp"

#include <algorithm>
#include <numeric>

namespace vxs::gl {
namespace {

struct Mass {
  double voxels = 0;
  double sum = 0;
  double squares = 0;

  double mean() const { return sum / voxels; }
};

template <typename Visit>
void forEachValue(const Overview& values, const Visit& visit) {
  double level = 0;
  for (const std::int64_t count : *values.histogram)
    visit(values.range.low + values.step * level++, static_cast<double>(count));
}

struct Split {
  ValueRange means;

  double brightShare = 1;
  double clarity = 0;  ///< Between-class over total variance; a Gaussian gives 0.64.
};

/// Otsu's method, with values clamped to `ends` so that metal or a hot voxel forms no class.
Split splitWithin(const Overview& values, const ValueRange& ends) {
  const auto add = [&](Mass& mass, double value, double count) {
    const double above = std::clamp(value, ends.low, ends.high) - ends.low;
    mass = {mass.voxels + count, mass.sum + count * above, mass.squares + count * above * above};
  };
  Mass all;
  forEachValue(values, [&](double value, double count) { add(all, value, count); });
  const double variance = all.squares / all.voxels - all.mean() * all.mean();
  Split best{ends};
  Mass dark;
  forEachValue(values, [&](double value, double count) {
    add(dark, value, count);
    const Mass bright{all.voxels - dark.voxels, all.sum - dark.sum};
    if (dark.voxels == 0 || bright.voxels == 0 || variance <= 0) return;
    const ValueRange means{ends.low + dark.mean(), ends.low + bright.mean()};
    const double share = bright.voxels / all.voxels;
    const double clarity = share * (1 - share) * means.width() * means.width() / variance;
    if (clarity > best.clarity && means.width() > 0) best = {means, share, clarity};
  });
  return best;
}

/// The class means. A tiny bright class is ignored if the other voxels split clearly in two.
ValueRange classMeans(const Overview& values) {
  constexpr double kFew = 0.03;
  constexpr double kClear = 0.75;
  const Split first = splitWithin(values, values.typical);
  if (first.brightShare >= kFew) return first.means;
  const double rest =
      (1 - first.brightShare) *
      static_cast<double>(std::reduce(values.histogram->begin(), values.histogram->end()));
  double highest = values.typical.low;
  double seen = 0;
  forEachValue(values, [&](double value, double count) {
    seen += count;
    if (count > 0 && seen <= 0.99 * rest) highest = std::max(highest, value);
  });
  const Split second = splitWithin(values, {values.typical.low, highest});
  return (second.clarity > kClear && second.brightShare >= kFew ? second : first).means;
}

double shareWithin(const Overview& values, const ValueRange& range) {
  double within = 0;
  double all = 0;
  forEachValue(values, [&](double value, double count) {
    all += count;
    if (value >= range.low && value <= range.high) within += count;
  });
  return within / all;
}

}  // namespace

Landmarks landmarksOf(const Overview& values) {
  if (!values.histogram) return {values.typical};
  const double air = shareWithin(values, {-1100, -850});
  const double water = shareWithin(values, {-200, 200});
  // The last test rejects zero-mean noise, which has as many voxels at +1000 as at -1000.
  const bool hounsfield =
      air > 0.02 && water > 0.02 && air + water > 0.4 && air > 4 * shareWithin(values, {850, 1100});
  return {classMeans(values), hounsfield};
}

}  // namespace vxs::gl
