#include "gl/scene/transfer_function.hpp"

#include <algorithm>
#include <glm/common.hpp>

namespace vxs::gl {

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
  return ranges;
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
  for (Point& point : stretched.points)
    point.value = values.low + (point.value - range().low) / range().width() * values.width();
  return stretched;
}

}  // namespace vxs::gl
