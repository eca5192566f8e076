#include "gl/scene/landmarks.hpp"

#include <algorithm>

namespace vxs::gl {
namespace {

struct Mass {
  double voxels = 0;
  double sum = 0;

  double mean() const { return sum / voxels; }
};

template <typename Visit>
void forEachValue(const Overview& values, const Visit& visit) {
  double level = 0;
  for (const std::int64_t count : *values.histogram)
    visit(values.range.low + values.step * level++, static_cast<double>(count));
}

/// Outliers count as the typical range's ends, so that metal or a hot voxel forms no class.
ValueRange classMeans(const Overview& values) {
  const auto add = [&](Mass& mass, double value, double count) {
    mass.voxels += count;
    mass.sum += count * std::clamp(value, values.typical.low, values.typical.high);
  };
  Mass all;
  forEachValue(values, [&](double value, double count) { add(all, value, count); });
  ValueRange best = values.typical;
  double widest = 0;
  Mass dark;
  forEachValue(values, [&](double value, double count) {
    add(dark, value, count);
    const Mass bright{all.voxels - dark.voxels, all.sum - dark.sum};
    if (dark.voxels == 0 || bright.voxels == 0) return;
    const ValueRange means{dark.mean(), bright.mean()};
    if (const double spread = dark.voxels * bright.voxels * means.width() * means.width();
        spread > widest && means.width() > 0) {
      widest = spread;
      best = means;
    }
  });
  return best;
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
  // Signed noise has as many voxels at +1000 as at -1000.
  const bool hounsfield =
      air > 0.02 && water > 0.02 && air + water > 0.4 && air > 4 * shareWithin(values, {850, 1100});
  return {classMeans(values), hounsfield};
}

}  // namespace vxs::gl
