#include "volume/io/common/restack.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

namespace vxs {
namespace {

/// Slice positions in millimetres along the grid's own axes, from the first slice.
using Offsets = std::vector<glm::dvec3>;

/// The step to which the scanner seems to have rounded the positions, in millimetres.
double roundingOf(const Offsets& offsets, const Grid& grid) {
  constexpr double kTenth = 0.1;
  const bool inTenths = std::ranges::all_of(offsets, [&](const glm::dvec3& offset) {
    const glm::dvec3 tenths = grid.direction * offset / kTenth;
    return largestOf(glm::abs(tenths - glm::round(tenths))) < 0.01;
  });
  return inTenths ? kTenth : 0;
}

/// How far a slice may lie from its grid position on each axis, as scanners round positions: 1/20
/// of a voxel, or 0.01 mm if that is still under a quarter of a voxel. Coarser rounding is
/// tolerated as long as a missing slice would still be detected.
glm::dvec3 toleranceFor(const Offsets& offsets, const Grid& grid) {
  const double rounding = roundingOf(offsets, grid);
  glm::dvec3 tolerance;
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = grid.spacing[axis];
    const double rounded =
        1.01 * rounding * glm::dot(glm::abs(grid.direction[axis]), glm::dvec3(1));
    tolerance[axis] = std::max(std::clamp(0.011, spacing / 20, spacing / 4),
                               std::min(rounded, spacing / (axis < 2 ? 2 : 5)));
  }
  return tolerance;
}

bool isTilted(const Offsets& offsets, const Grid& grid) {
  // Direction cosines are rounded too, which adds an error that grows along the stack.
  constexpr double kDriftPerMm = 2e-4;
  const glm::dvec3 tolerance = toleranceFor(offsets, grid);
  return std::ranges::any_of(offsets, [&](const glm::dvec3& offset) {
    const double drift = kDriftPerMm * offset.z;
    return std::abs(offset.x) > tolerance.x + drift || std::abs(offset.y) > tolerance.y + drift;
  });
}

bool isUneven(const Offsets& offsets, const Grid& grid) {
  const double tolerance = toleranceFor(offsets, grid).z;
  for (int z = 0; z < grid.size.z; ++z) {
    if (std::abs(offsets[z].z - z * grid.spacing.z) > tolerance) return true;
  }
  return false;
}

std::vector<double> sortedGaps(const Offsets& offsets) {
  std::vector<double> gaps;
  for (std::size_t z = 1; z < offsets.size(); ++z) gaps.push_back(offsets[z].z - offsets[z - 1].z);
  std::ranges::sort(gaps);
  return gaps;
}

/// Adds `weight` times slice `z`, moved by `shift` voxels, to `sums`, after passing each voxel
/// through `convert`. Each row moves by a further `rowShift` for each row above it. Voxels that the
/// slice does not cover count as `background`.
template <typename Voxel, typename Convert>
void addShifted(const HostVolume& in, int z, glm::dvec2 shift, double rowShift, float weight,
                Voxel background, const Convert& convert, Int3 size, std::vector<float>& sums) {
  const double above = std::floor(-shift.y);
  const auto down = static_cast<float>(-shift.y - above);
  const auto at = [&](int x, int y) {
    const bool inside = x >= 0 && y >= 0 && x < in.size().x && y < in.size().y;
    return static_cast<float>(convert(inside ? in.row<Voxel>(y, z)[x] : background));
  };
  for (int y = 0; y < size.y; ++y) {
    const int top = y + static_cast<int>(above);
    const glm::dvec2 starts = -shift.x - rowShift * glm::dvec2(top, top + 1);
    const glm::ivec2 left(glm::floor(starts));
    const glm::vec2 part = starts - glm::floor(starts);
    for (int x = 0; x < size.x; ++x) {
      sums[linearIndex({x, y, 0}, size)] +=
          weight *
          glm::mix(glm::mix(at(x + left[0], top), at(x + left[0] + 1, top), part[0]),
                   glm::mix(at(x + left[1], top + 1), at(x + left[1] + 1, top + 1), part[1]), down);
    }
  }
}

/// Writes a slice that is interpolated from valid voxels alone. `interpolate(convert)` returns the
/// slice as `addShifted` sums it. A voxel is missing if padding has most of its weight.
template <typename Interpolate>
void writeWithoutBlending(const Padding& padding, const Interpolate& interpolate, Level* out) {
  const LevelRange valid = padding.valid;
  const auto isValid = [&](Level level) { return level >= valid.low && level <= valid.high; };
  const std::vector<float> weights = interpolate(isValid);
  const std::vector<float> sums =
      interpolate([&](Level level) { return isValid(level) ? level : 0; });
  std::ranges::transform(sums, weights, out, [&](float sum, float weight) {
    if (weight < 0.5F) return static_cast<Level>(padding.outerLevel());
    return static_cast<Level>(std::clamp<long>(std::lround(sum / weight), valid.low, valid.high));
  });
}

template <typename Interpolate>
void writeWithoutBlending(const Interpolate& interpolate, float* out) {
  const std::vector<float> weights = interpolate([](float value) { return std::isfinite(value); });
  const std::vector<float> sums =
      interpolate([](float value) { return std::isfinite(value) ? value : 0; });
  std::ranges::transform(sums, weights, out, [](float sum, float weight) {
    return weight < 0.5F ? NAN : sum / weight;
  });
}

Offsets offsetsOf(const Grid& grid, std::span<const glm::dvec3> positions) {
  Offsets offsets;
  for (const glm::dvec3& position : positions)
    offsets.push_back(glm::transpose(grid.direction) * (position - positions.front()));
  return offsets;
}

/// Returns the orthogonal grid that encloses the slices, and its origin in first-slice pixels.
std::pair<Grid, glm::dvec2> enclosingGrid(Grid grid, const Offsets& offsets, double rowShift,
                                          bool uneven) {
  // Using the smallest gap loses no detail. The bound stops one close pair inflating the volume.
  constexpr double kMaxDepthGrowth = 8;
  const double gap = uneven
                         ? std::max(sortedGaps(offsets).front(), grid.spacing.z / kMaxDepthGrowth)
                         : grid.spacing.z;
  const glm::dvec2 pixel(grid.spacing);
  glm::dvec2 low(0);
  glm::dvec2 high(0);
  for (const glm::dvec3& offset : offsets) {
    low = glm::min(low, glm::floor(glm::dvec2(offset) / pixel + 0.01));
    high = glm::max(high, glm::ceil(glm::dvec2(offset) / pixel - 0.01));
  }
  const double lastRow = rowShift * (grid.size.y - 1);
  low.x += std::floor(std::min(lastRow, 0.0));
  high.x += std::ceil(std::max(lastRow, 0.0));
  const double depth = offsets.back().z;
  const glm::dvec3 wanted(glm::dvec2(toVector(grid.size)) + high - low,
                          std::round(depth / gap) + 1);
  if (largestOf(wanted) > kMaxSide) {
    throw Error(fmt::format(
        "the slices lie too far apart to share a grid of at most {} voxels a side", kMaxSide));
  }
  constexpr double kMaxVoxelGrowth = 100;
  constexpr double kAlwaysAllowed = 1e7;
  if (wanted.x * wanted.y * wanted.z >
      std::max(kMaxVoxelGrowth * static_cast<double>(voxelCount(grid.size)), kAlwaysAllowed)) {
    throw Error(fmt::format(
        "the slices lie too far apart: the limit for a grid round them is {} times their voxels",
        kMaxVoxelGrowth));
  }
  grid.origin = grid.position({low, 0});
  grid.size = toInt3(wanted);
  grid.spacing.z = depth / (grid.size.z - 1);
  return {grid, low};
}

template <typename Voxel>
void resampleVoxels(Scan& scan, const Offsets& offsets, double rowShift, bool uneven,
                    Progress& progress) {
  Grid grid;
  glm::dvec2 low;
  std::tie(grid, low) = enclosingGrid(scan.grid, offsets, rowShift, uneven);
  const glm::dvec2 pixel(grid.spacing);
  const Int3 size = grid.size;
  const double step = grid.spacing.z;
  constexpr bool kIsFloat = std::is_floating_point_v<Voxel>;
  double outside = kIsFloat ? scan.range.low : std::round(scan.scale.level(scan.range.low));
  if (scan.padding || scan.hasNonFinite)
    outside = scan.padding ? static_cast<float>(scan.padding->outerLevel()) : NAN;
  const auto background = static_cast<Voxel>(outside);

  const auto out = std::make_shared<HostVolume>(size, scan.voxelType);
  progress.restart();
  tbb::parallel_for(0, size.z, [&](int z) {
    const auto after =
        std::ranges::upper_bound(offsets.begin() + 1, offsets.end() - 1, z * step, {},
                                 [](const glm::dvec3& offset) { return offset.z; });
    const auto second = static_cast<int>(after - offsets.begin());
    const auto share = static_cast<float>((z * step - after[-1].z) / (after->z - after[-1].z));
    const auto interpolate = [&](const auto& convert) {
      std::vector<float> sums(voxelCount({size.x, size.y, 1}));
      for (const auto& [slice, weight] : {std::pair{second - 1, 1 - share}, {second, share}}) {
        addShifted(*scan.voxels, slice, glm::dvec2(offsets[slice]) / pixel - low, rowShift, weight,
                   background, convert, size, sums);
      }
      return sums;
    };
    if constexpr (kIsFloat) {
      writeWithoutBlending(interpolate, out->row<float>(0, z));
    } else if (scan.padding) {
      writeWithoutBlending(*scan.padding, interpolate, out->row(0, z));
    } else {
      std::ranges::transform(interpolate(std::identity{}), out->row(0, z),
                             [](float sum) { return static_cast<Level>(std::lround(sum)); });
    }
    progress.advance(1.0 / size.z);
  });

  scan.grid = grid;
  scan.voxels = out;
  scan.exact.reset();
  scan.sliceRescales.clear();
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  for (const double number : out->voxels<Voxel>())
    range = {std::min(range.low, number), std::max(range.high, number)};  // NaN changes neither
  if (range.low <= range.high)
    scan.range = {scan.scale.value(range.low), scan.scale.value(range.high)};
}

void resample(Scan& scan, const Offsets& offsets, double rowShift, bool uneven,
              Progress& progress) {
  withVoxelType(scan.voxelType, [&]<typename Voxel>(Voxel) {
    resampleVoxels<Voxel>(scan, offsets, rowShift, uneven, progress);
  });
}

}  // namespace

std::optional<Grid> restackedGrid(const VolumeHeader& header) {
  if (header.slicePositions.size() < 2) return std::nullopt;
  const Grid& grid = header.grid;
  const Offsets offsets = offsetsOf(grid, header.slicePositions);
  if (header.rowShift == 0 && !isTilted(offsets, grid) && !isUneven(offsets, grid))
    return std::nullopt;
  return enclosingGrid(grid, offsets, header.rowShift, isUneven(offsets, grid)).first;
}

std::optional<SliceGap> longGapIn(const Grid& grid, std::span<const glm::dvec3> positions) {
  if (positions.size() < 3) return std::nullopt;
  const Offsets offsets = offsetsOf(grid, positions);
  const std::vector<double> gaps = sortedGaps(offsets);
  constexpr double kLongest = 5.01;  // five times the median gap, plus rounding
  const double times = gaps.back() / gaps[(gaps.size() - 1) / 2];
  if (times <= kLongest) return std::nullopt;
  const auto before = std::ranges::adjacent_find(
      offsets, [&](const glm::dvec3& a, const glm::dvec3& b) { return b.z - a.z == gaps.back(); });
  return SliceGap{static_cast<int>(before - offsets.begin()), times};
}

void resampleSlices(Scan& scan, std::span<const glm::dvec3> positions, Progress& progress,
                    bool uneven) {
  if (positions.size() > 1) resample(scan, offsetsOf(scan.grid, positions), 0, uneven, progress);
}

void restack(Scan& scan, const VolumeHeader& header, Progress& progress) {
  if (!restackedGrid(header)) return;
  const Offsets offsets = offsetsOf(scan.grid, header.slicePositions);
  const bool tilted = isTilted(offsets, scan.grid);
  const bool uneven = isUneven(offsets, scan.grid);
  const std::vector<double> gaps = sortedGaps(offsets);
  resample(scan, offsets, header.rowShift, uneven, progress);
  if (header.rowShift != 0) {
    const double angle =
        std::atan2(std::abs(header.rowShift) * scan.grid.spacing.x, scan.grid.spacing.y);
    scan.info.notices.push_back(fmt::format(
        "The slices are sheared by {:.1f} degrees, and were resampled onto an orthogonal grid.",
        glm::degrees(angle)));
  }
  if (tilted) {
    const double angle = std::atan2(glm::length(glm::dvec2(offsets.back())), offsets.back().z);
    scan.info.notices.push_back(
        fmt::format("The slices are tilted by {:.1f} degrees against the stack, and were resampled "
                    "onto an orthogonal grid.",
                    glm::degrees(angle)));
  }
  if (uneven) {
    scan.info.notices.push_back(fmt::format(
        "The slices are unevenly spaced, or some are missing (gaps of {0:.4g} to {1:.4g} "
        "{3}). They were resampled to {2:.4g} {3}.",
        gaps.front(), gaps.back(), scan.grid.spacing.z, scan.grid.lengthUnit()));
  }
}

}  // namespace vxs
