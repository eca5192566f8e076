#include "volume/io/dicom/structure_raster.hpp"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <ranges>

#include "volume/core/error.hpp"

namespace vxs::dicom {
namespace {

/// Contours by their height along the normal.
using Planes = std::map<double, std::vector<const Contour*>>;

/// The normal of the largest triangle that fans out from a contour's first point; 0 if none has
/// area.
glm::dvec3 normalOfContours(const std::vector<Contour>& contours) {
  glm::dvec3 largest(0);
  for (const Contour& contour : contours) {
    const glm::dvec3 far = *std::ranges::max_element(contour, {}, [&](const glm::dvec3& point) {
      return glm::distance(point, contour[0]);
    }) - contour[0];
    for (const glm::dvec3& point : contour) {
      if (const glm::dvec3 normal = glm::cross(far, point - contour[0]);
          glm::length(normal) > glm::length(largest))
        largest = normal;
    }
  }
  return std::isnormal(glm::length(largest)) ? glm::normalize(largest) : glm::dvec3(0);
}

/// The widest spread of one contour along `normal`.
double thicknessAlong(const glm::dvec3& normal, const std::vector<Contour>& contours) {
  double widest = 0;
  for (const Contour& contour : contours) {
    const auto [low, high] =
        std::ranges::minmax(contour | std::views::transform([&](const glm::dvec3& point) {
                              return glm::dot(point, normal);
                            }));
    widest = std::max(widest, high - low);
  }
  return widest;
}

Planes planesAlong(const glm::dvec3& normal, const std::vector<Contour>& contours,
                   double tolerance) {
  Planes planes;
  for (const Contour& contour : contours) {
    const double height = glm::dot(contour[0], normal);
    const auto near = planes.lower_bound(height - tolerance);
    (near != planes.end() && near->first <= height + tolerance ? near->second : planes[height])
        .push_back(&contour);
  }
  return planes;
}

/// The distance between the slices on which the contours were drawn; 0 if they are too few to tell.
double pitchOf(const Planes& planes) {
  constexpr double kThickestSliceMm = 10.5;
  double least = HUGE_VAL;
  for (auto next = std::next(planes.begin()); next != planes.end(); ++next)
    least = std::min(least, next->first - std::prev(next)->first);
  return least <= kThickestSliceMm ? least : 0;
}

/// The grid with `axis` last, and the other two in their order.
Grid withAxisLast(const Grid& grid, int axis) {
  const std::array order{axis == 0 ? 1 : 0, axis == 2 ? 1 : 2, axis};
  Grid turned = grid;
  turned.size = {grid.size[order[0]], grid.size[order[1]], grid.size[axis]};
  for (int i = 0; i < 3; ++i) {
    turned.spacing[i] = grid.spacing[order.at(i)];
    turned.direction[i] = grid.direction[order.at(i)];
  }
  return turned;
}

/// A grid round oblique contours, with pixels half as wide as the scan's so that resampling it
/// adds little error.
Grid gridAround(const std::vector<Contour>& contours, const glm::dvec3& normal, const Grid& scan) {
  const glm::dvec3 across = glm::normalize(
      glm::cross(normal, std::abs(normal.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
  Grid grid{
      .size = {}, .direction = {across, glm::cross(normal, across), normal}, .oriented = true};
  const double pitch = pitchOf(planesAlong(normal, contours, 0.2 * scan.finestSpacing()));
  grid.spacing = {scan.finestSpacing() / 2, scan.finestSpacing() / 2,
                  pitch > 0 ? pitch : scan.spacingAlong(normal)};
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const glm::dvec3& point : contours | std::views::join) {
    low = glm::min(low, grid.index(point));
    high = glm::max(high, grid.index(point));
  }
  const glm::dvec3 sides = glm::round(high - low) + 1.0;
  if (!(largestOf(sides) <= kMaxSide) ||
      sides.x * sides.y * sides.z > 30.0 * static_cast<double>(voxelCount(scan.size)) + 1e6)
    throw Error("its contours are oblique to the scan, and reach far beyond it");
  grid.origin = grid.position(low);
  grid.size = toInt3(sides);
  return grid;
}

double nearestAmong(const std::vector<double>& ascending, double height) {
  const auto above = std::ranges::lower_bound(ascending.begin(), ascending.end() - 1, height);
  return above != ascending.begin() && height - above[-1] < *above - height ? above[-1] : *above;
}

Runs fillPlane(const std::vector<const Contour*>& contours, const Grid& grid) {
  std::vector<Polygon> polygons;
  for (const Contour* contour : contours) {
    Polygon& polygon = polygons.emplace_back();
    for (const glm::dvec3& point : *contour) polygon.emplace_back(grid.index(point));
  }
  return fillEvenOdd(polygons, grid.size);
}

/// Gives each slice of `raster.grid` the contours of one plane, or of none. `drawable` are the
/// heights of the scan's own slices, which differ from the grid's if those were resampled.
void fillSlices(const std::vector<Contour>& contours, std::vector<double> drawable, bool isDrawnOn,
                StructureRaster& raster) {
  const Grid& grid = raster.grid;
  const auto heightOf = [&](double z) {
    return glm::dot(grid.position({0, 0, z}), grid.direction[2]);
  };
  if (drawable.empty()) {
    for (int z = 0; z < grid.size.z; ++z) drawable.push_back(heightOf(z));
  }
  std::ranges::sort(drawable);
  const double tolerance = 0.2 * grid.spacing.z;
  const Planes planes = planesAlong(grid.direction[2], contours, tolerance / 2);
  std::vector<double> heights;
  raster.liesOnSlices = true;
  for (const auto& [height, own] : planes) {
    heights.push_back(height);
    const bool isOutside = height < heightOf(-0.5) || height > heightOf(grid.size.z - 0.5);
    raster.contoursOutside += isOutside ? own.size() : 0;
    raster.liesOnSlices =
        raster.liesOnSlices &&
        (isOutside || std::abs(nearestAmong(drawable, height) - height) <= tolerance);
  }
  const double pitch = pitchOf(planes);
  raster.isExtended =
      !raster.liesOnSlices || (!isDrawnOn && pitch > 1.5 * grid.spacing.z && planes.size() > 2);
  const double reach =
      raster.isExtended ? std::max(pitch, grid.spacing.z) / 2 * (1 + 1e-6) : tolerance;
  for (int z = 0; z < grid.size.z; ++z) {
    const double height = raster.isExtended ? heightOf(z) : nearestAmong(drawable, heightOf(z));
    const double plane = nearestAmong(heights, height);
    if (std::abs(plane - height) > reach) continue;
    if (Runs runs = fillPlane(planes.at(plane), grid); !runs.empty())
      raster.slices[z] = std::move(runs);
  }
}

}  // namespace

StructureRaster rasterise(const std::vector<Contour>& contours, const RasterTarget& target) {
  StructureRaster raster{target.grid, {}, true};
  const glm::dvec3 normal = normalOfContours(contours);
  if (normal == glm::dvec3(0)) return raster;
  const Grid& scan = target.grid;
  for (int axis = 2; axis >= 0; --axis) {
    if (thicknessAlong(scan.direction[axis], contours) > 0.2 * scan.spacing[axis] ||
        std::abs(glm::dot(normal, scan.direction[axis])) < 0.5)
      continue;
    raster.grid = withAxisLast(scan, axis);
    std::vector<double> drawable;
    for (const glm::dvec3& position : target.sourceSlices) {
      if (axis == 2) drawable.push_back(glm::dot(position, scan.direction[2]));
    }
    fillSlices(contours, std::move(drawable), target.isDrawnOn, raster);
    return raster;
  }

  if (thicknessAlong(normal, contours) > 0.5 * scan.spacingAlong(normal))
    throw Error("its contours are not flat and parallel");
  raster.grid = gridAround(contours, normal, scan);
  fillSlices(contours, {}, false, raster);
  raster.liesOnSlices = false;
  return raster;
}

}  // namespace vxs::dicom
