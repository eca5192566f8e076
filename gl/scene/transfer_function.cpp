#include "gl/scene/transfer_function.hpp"

#include <algorithm>
#include <glm/common.hpp>

namespace vxs::gl {

std::vector<ValueRange> unionOf(std::vector<ValueRange> ranges) {
  std::ranges::sort(ranges, {}, &ValueRange::low);
  std::vector<ValueRange> merged;
  for (const ValueRange& range : ranges) {
    if (merged.empty() || range.low >= merged.back().high) merged.push_back(range);
    merged.back().high = std::max(merged.back().high, range.high);
  }
  return merged;
}

TransferFunction::Point TransferFunction::at(double value) const {
  const auto after =
      std::ranges::upper_bound(points.begin() + 1, points.end() - 1, value, {}, &Point::value);
  const Point& before = after[-1];
  const double fraction =
      std::clamp((value - before.value) / (after->value - before.value), 0.0, 1.0);
  return {value, glm::mix(before.colour, after->colour, fraction),
          glm::mix(before.opacity, after->opacity, fraction)};
}

std::vector<ValueRange> TransferFunction::visibleRanges() const {
  std::vector<ValueRange> ranges;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].opacity == 0) continue;
    if (i == 0 || points[i - 1].opacity == 0)
      ranges.push_back({i == 0 ? -HUGE_VAL : points[i - 1].value, 0});
    ranges.back().high = i + 1 == points.size() ? HUGE_VAL : points[i + 1].value;
  }
  for (const Region& region : regions) {
    if (region.opacity > 0) ranges.push_back(region.values);
  }
  return unionOf(std::move(ranges));
}

TransferFunction::Point TransferFunction::surface() const {
  const double half = std::ranges::max(points, {}, &Point::opacity).opacity / 2;
  const auto after =
      std::ranges::find_if(points, [&](const Point& point) { return point.opacity >= half; });
  if (after == points.begin()) return *after;
  const Point& before = after[-1];
  return at(glm::mix(before.value, after->value,
                     (half - before.opacity) / (after->opacity - before.opacity)));
}

TransferFunction TransferFunction::stretchedTo(const ValueRange& values) const {
  TransferFunction stretched = *this;
  const auto moved = [&](double value) {
    return values.low + (value - range().low) / range().width() * values.width();
  };
  const double factor = values.width() / range().width();
  for (Point& point : stretched.points) point.value = moved(point.value);
  for (Region& region : stretched.regions) {
    region.values = {moved(region.values.low), moved(region.values.high)};
    region.gradients = {region.gradients.low * factor, region.gradients.high * factor};
  }
  return stretched;
}

}  // namespace vxs::gl
