#include "ui/tools/region_shape.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <numbers>

#include "ui/tools/view_geometry.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {

namespace {

/// The precision of a dragged length: a power of ten that is at most a tenth of a voxel.
double stepsPerMillimetre(double finestMm) {
  return std::pow(10.0, std::ceil(-std::log10(finestMm)) + 1);
}

}  // namespace

RegionShape::RegionShape(const Step& region, const Grid& grid, const Grid& source)
    : shape(isCropBox(region) ? "box" : region.get<std::string>("shape")),
      along(isCropBox(region) ? 2 : region.get<std::string>("axis").front() - 'i'),
      axes(grid.direction),
      centre(grid.centre()),
      halfSides(grid.extent() / 2.0),
      finestMm(grid.finestSpacing()),
      voxel(grid.spacingKnown ? std::nullopt : std::optional(grid.spacing)) {
  if (isCropBox(region)) {
    const glm::dvec3 from = region.find<glm::dvec3>("from").value_or(glm::dvec3(0));
    const glm::dvec3 to = region.find<glm::dvec3>("to").value_or(toVector(source.size) - 1.0);
    centre = source.position((from + to) / 2.0);
    halfSides = (to - from + 1.0) * source.spacing / 2.0;
    return;
  }
  if (const auto given = region.find<glm::dvec3>("center")) centre = source.position(*given);
  if (const auto size = region.find<Lengths>("size"))
    halfSides = inVoxels(*size, grid) * grid.spacing / 2.0;
  double fitting = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    if (isRound(axis)) fitting = std::min(fitting, halfSides[axis]);
  }
  const auto radius = region.find<Length>("radius");
  const auto length = region.find<Length>("length");
  for (int axis = 0; axis < 3; ++axis) {
    if (length && axis == along && !isRound(axis)) {
      halfSides[axis] = length->inVoxels(grid)[axis] * grid.spacing[axis] / 2;
    } else if (radius && (isRound(axis) || shape == "box")) {
      halfSides[axis] = radius->inVoxels(grid)[axis] * grid.spacing[axis];
    } else if (isRound(axis)) {
      halfSides[axis] = fitting;
    }
  }
}

std::vector<Points> RegionShape::wireframe() const {
  std::vector<Points> lines;
  // Adds a circle or a square perpendicular to `axis`, at `height` half sides from the centre.
  const auto addLoop = [&](int axis, double height, bool round) {
    const int corners = round ? 64 : 4;
    Points& loop = lines.emplace_back();
    for (int corner = 0; corner <= corners; ++corner) {
      const double angle = std::numbers::pi * (0.25 + 2.0 * corner / corners);
      const double halfSpan = round ? 1 : std::numbers::sqrt2;
      glm::dvec3 shares(height);
      shares[(axis + 1) % 3] = halfSpan * std::cos(angle);
      shares[(axis + 2) % 3] = halfSpan * std::sin(angle);
      loop.push_back(at(shares));
    }
  };
  if (shape == "ball") {
    for (int axis = 0; axis < 3; ++axis) addLoop(axis, 0, true);
    return lines;
  }
  for (const double end : {-1, 1}) addLoop(along, end, shape == "cylinder");
  const std::size_t quarter = lines[0].size() / 4;
  for (std::size_t side = 0; side < 4; ++side) {
    const std::size_t corner = side * quarter + quarter / 2;
    lines.push_back({lines[0][corner], lines[1][corner]});
  }
  return lines;
}

void RegionShape::stretch(int axis, int side, double distance) {
  if (isRound(axis)) {
    for (int other = 0; other < 3; ++other) {
      if (isRound(other)) halfSides[other] = std::max(distance, finestMm / 2);
    }
    return;
  }
  // The far face is fixed. It stays so in the step's rounded numbers if the half side is round too.
  const double perMm = stepsPerMillimetre(finestMm);
  const double length =
      2 * std::round(std::max(distance + halfSides[axis], finestMm) / 2 * perMm) / perMm;
  centre += axes[axis] * (side * (length / 2 - halfSides[axis]));
  halfSides[axis] = length / 2;
}

Step RegionShape::appliedTo(Step region, const Grid& source) const {
  if (isCropBox(region)) {
    const glm::dvec3 middle = source.index(centre);
    const glm::dvec3 halfSpan = halfSides / source.spacing - 0.5;
    const glm::dvec3 last = toVector(source.size) - 1.0;
    const glm::dvec3 from = glm::clamp(glm::floor(middle - halfSpan + 0.5), glm::dvec3(0), last);
    region.set("from", from);
    region.set("to", glm::clamp(glm::floor(middle + halfSpan + 0.5), from, last));
    return region;
  }
  const double perMm = stepsPerMillimetre(finestMm);
  const auto lengthAlong = [&](int axis, double halves) {
    const double length = halves * halfSides[axis];
    if (voxel) return Length{std::round(length / (*voxel)[axis] * 10) / 10, LengthUnit::Voxels};
    return Length{std::round(length * perMm) / perMm, LengthUnit::Millimetres};
  };
  for (const char* extent : {"size", "radius", "length"}) region.set(extent, {});
  region.set("center", stepPoint(centre, source));
  if (shape == "box") {
    region.set("size", Lengths{lengthAlong(0, 2), lengthAlong(1, 2), lengthAlong(2, 2)});
  } else {
    region.set("radius", lengthAlong((along + 1) % 3, 1));
  }
  if (shape == "cylinder") region.set("length", lengthAlong(along, 2));
  return region;
}

}  // namespace vxs::ui
