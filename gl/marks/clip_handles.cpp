#include "gl/marks/clip_handles.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

namespace vxs::gl {
namespace {

constexpr glm::vec4 kBoxColour(0.45, 0.8, 0.95, 1);
constexpr glm::vec4 kPlaneColour(1, 0.62, 0.25, 1);
constexpr float kHandlePixels = 9;

}  // namespace

Strokes ClipHandles::strokes() const {
  Strokes strokes;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 start = glm::mix(clipping_.cropLow, clipping_.cropHigh,
                                      glm::dvec3(corner & 1, corner >> 1 & 1, corner >> 2));
    for (int axis = 0; axis < 3; ++axis) {
      glm::dvec3 end = start;
      end[axis] = clipping_.cropHigh[axis];
      const auto from = project_(pointAt(start));
      const auto to = project_(pointAt(end));
      if (from && to && glm::distance(*from, *to) > 0.5)
        strokes.push_back({*from, *to, {glm::vec3(kBoxColour), 0.6}, scale_});
    }
  }
  for (int handle = 0; handle <= kPlaneHandle; ++handle) {
    const auto place = projectHandle(handle);
    if (!place) continue;
    const glm::vec4 colour = handle == kPlaneHandle ? kPlaneColour : kBoxColour;
    const glm::dvec2 way = glm::normalize(place->perMm);
    addWithOutline(strokes,
                   {{place->pixel, place->pixel + way * 0.1, colour, kHandlePixels * scale_},
                    {place->pixel - way * (9.0 * scale_), place->pixel + way * (9.0 * scale_),
                     colour, 2 * scale_}},
                   scale_);
  }
  return strokes;
}

std::optional<int> ClipHandles::handleAt(glm::dvec2 pixel) const {
  std::optional<int> nearest;
  double least = kHandlePixels * scale_;
  for (int handle = 0; handle <= kPlaneHandle; ++handle) {
    if (const auto place = projectHandle(handle);
        place && glm::distance(place->pixel, pixel) <= least) {
      least = glm::distance(place->pixel, pixel);
      nearest = handle;
    }
  }
  return nearest;
}

Clipping ClipHandles::dragged(int handle, glm::dvec2 pixel) const {
  Clipping clipping = clipping_;
  const auto place = projectHandle(handle);
  if (!place) return clipping;
  const double mm =
      glm::dot(pixel - place->pixel, place->perMm) / glm::dot(place->perMm, place->perMm);
  if (handle == kPlaneHandle) {
    ClipPlane& plane = clipping.plane.value();
    const double halfExtent = grid_.extentAlong(plane.normal) / 2;
    const double offset = glm::dot(plane.point - grid_.centre(), plane.normal);
    plane.point += plane.normal * (std::clamp(offset + mm, -halfExtent, halfExtent) - offset);
    return clipping;
  }
  const int axis = handle / 2;
  const double fraction = mm / grid_.extent()[axis];
  const double voxel = 1.0 / grid_.size[axis];
  double& low = clipping.cropLow[axis];
  double& high = clipping.cropHigh[axis];
  if (handle % 2 == 0) {
    low = std::max(std::min(low + fraction, high - voxel), 0.0);
  } else {
    high = std::min(std::max(high + fraction, low + voxel), 1.0);
  }
  return clipping;
}

glm::dvec3 ClipHandles::pointAt(const glm::dvec3& fractions) const {
  return grid_.position(fractions * toVector(grid_.size) - 0.5);
}

std::optional<ClipHandles::ProjectedHandle> ClipHandles::projectHandle(int handle) const {
  glm::dvec3 fractions = (clipping_.cropLow + clipping_.cropHigh) / 2.0;
  glm::dvec3 point;
  glm::dvec3 line;
  if (handle != kPlaneHandle) {
    fractions[handle / 2] = (handle % 2 == 0 ? clipping_.cropLow : clipping_.cropHigh)[handle / 2];
    point = pointAt(fractions);
    line = grid_.direction[handle / 2];
  } else if (clipping_.plane) {
    point = clipping_.plane->point;
    line = clipping_.plane->normal;
  } else {
    return std::nullopt;
  }
  const auto pixel = project_(point);
  if (!pixel) return std::nullopt;
  const double mm = grid_.finestSpacing();
  const auto rateAlong = [&](const glm::dvec3& unit) {
    return (project_(point + unit * mm).value_or(*pixel) - *pixel) / mm;
  };
  const double fullRate =
      std::max(glm::length(rateAlong({1, 0, 0})), glm::length(rateAlong({0, 1, 0})));
  const glm::dvec2 perMm = rateAlong(line);
  constexpr double kMinForeshortening = 0.2;
  if (glm::length(perMm) <= kMinForeshortening * fullRate) return std::nullopt;
  return ProjectedHandle{*pixel, perMm};
}

}  // namespace vxs::gl
