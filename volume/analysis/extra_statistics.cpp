#include "volume/analysis/extra_statistics.hpp"

#include <tbb/parallel_for.h>

#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

#include "volume/algorithms/sampling.hpp"
#include "volume/algorithms/voxel_lists.hpp"
#include "volume/analysis/convex_hulls.hpp"
#include "volume/analysis/cube_terms.hpp"
#include "volume/analysis/principal_axes.hpp"
#include "volume/core/orientation.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::CubeTerms;
using kernels::OwnedVoxel;

std::int64_t componentsInABatch(Int3 size) { return voxelCount(size) / 64 + 1; }

/// `entries` are the sorted entries of `PickValues` of one owner.
void setDistribution(ExtraStatistics& extra, std::span<const Count> entries,
                     const IntensityStatistics& values, const ValueScale& scale) {
  if (!values.hasValues) return;
  const auto valueOf = [&](Count entry) {
    return scale.value(kernels::floatOfKey(static_cast<std::uint32_t>(entry)));
  };
  const auto percentile = [&](double share) {
    // A region that holds no voxel centre of a coarser image has the one value at its centroid.
    if (entries.empty()) return values.mean;
    const double rank = share * static_cast<double>(entries.size() - 1);
    return std::lerp(valueOf(entries[static_cast<std::size_t>(rank)]),
                     valueOf(entries[static_cast<std::size_t>(std::ceil(rank))]),
                     rank - std::floor(rank));
  };
  std::tie(extra.p10, extra.median, extra.p90) =
      std::tuple(percentile(0.1), percentile(0.5), percentile(0.9));
  extra.skewness = extra.kurtosis = 0;
  if (values.standardDeviation == 0) return;
  for (const Count entry : entries) {
    const double score = (valueOf(entry) - values.mean) / values.standardDeviation;
    extra.skewness += score * score * score;
    extra.kurtosis += score * score * score * score - 3;
  }
  extra.skewness /= static_cast<double>(entries.size());
  extra.kurtosis /= static_cast<double>(entries.size());
}

void setAxes(ExtraStatistics& extra, const kernels::Sums& sums, const kernels::Moments& moments,
             const Grid& grid) {
  if (grid.spacingKnown) extra.axisLengths = glm::dvec3(0);
  if (sums.voxels < 2) return;
  const std::array<__int128_t, 3> first{sums.x, sums.y, sums.z};
  const auto voxels = static_cast<double>(sums.voxels);
  glm::dmat3 covariance;
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      const __int128_t exact =
          __int128_t{sums.voxels} * moments.at(a == b ? a : a + b + 2) - first.at(a) * first.at(b);
      covariance[a][b] =
          static_cast<double>(exact) / (voxels * (voxels - 1)) * grid.spacing[a] * grid.spacing[b];
    }
  }
  const PrincipalAxes axes = principalAxesOf(covariance);
  const glm::dvec3 lengths = 4.0 * glm::sqrt(glm::max(axes.eigenvalues, 0.0));
  if (grid.spacingKnown) extra.axisLengths = lengths;
  extra.elongation = lengths.y / lengths.x;
  extra.flatness = lengths.z / lengths.x;
  const glm::dvec3 way = grid.direction * axes.major;
  const double largest =
      std::ranges::max({way.x, way.y, way.z}, {}, [](double part) { return std::abs(part); });
  extra.majorAxis = (largest < 0 ? -way : way) + 0.0;  // adding 0.0 turns -0 into 0
}

/// Finds the hull of a region's marching cubes mesh, whose vertices are the centres of its boundary
/// faces. Points are in mm along the grid's axes, in the order of `PickHullCandidates`.
class MeshHull {
 public:
  MeshHull(const Grid& grid, int axis, std::span<const OwnedVoxel> candidates)
      : grid_(grid),
        axis_(axis),
        spacing_(grid.spacing[axis], grid.spacing[(axis + 1) % 3], grid.spacing[(axis + 2) % 3]) {
    std::vector<glm::dvec2> centres;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const auto [slice, u, v] = candidates[i].index;
      centres.emplace_back(u, v);
      if (i + 1 == candidates.size() || candidates[i + 1].index[0] != slice)
        addSlice(slice, convexPolygon(std::exchange(centres, {})));
    }
  }

  /// Drops the points inside the hull, and returns its volume.
  double keepCorners() {
    ConvexPolyhedron hull = convexPolyhedron(std::move(points_));
    points_ = std::move(hull.corners);
    return hull.volume;
  }

  void setDiameters(ExtraStatistics& extra) {
    constexpr std::size_t kFewPoints = 400;
    if (points_.size() > kFewPoints) keepCorners();
    const auto [from, to] = farthestPair(points_);
    extra.maxDiameterEnds = {positionOf(from), positionOf(to)};
    extra.axialLongEnds = {positionOf({longHeight_, longEnds_[0]}),
                           positionOf({longHeight_, longEnds_[1]})};
    if (!grid_.spacingKnown) return;
    extra.maxDiameter = glm::distance(from, to);
    extra.axialLong = glm::distance(longEnds_[0], longEnds_[1]);
    extra.axialShort =
        longestChordAcross(longOutline_, glm::normalize(longEnds_[1] - longEnds_[0]));
  }

 private:
  void addSlice(double slice, const std::vector<glm::dvec2>& centres) {
    const glm::dvec2 pixel(spacing_.y, spacing_.z);
    std::vector<glm::dvec2> outline;
    for (const glm::dvec2& centre : centres) {
      for (const double half : {-0.5, 0.5}) {
        points_.emplace_back((slice + half) * spacing_.x, centre * pixel);
        outline.insert(outline.end(), {centre + glm::dvec2(half, 0), centre + glm::dvec2(0, half)});
      }
    }
    outline = convexPolygon(std::move(outline));
    for (glm::dvec2& corner : outline) points_.emplace_back(slice * spacing_.x, corner *= pixel);
    const std::array<glm::dvec2, 2> ends = farthestPair(outline);
    if (glm::distance(ends[0], ends[1]) > glm::distance(longEnds_[0], longEnds_[1]))
      std::tie(longEnds_, longHeight_, longOutline_) =
          std::tuple(ends, slice * spacing_.x, outline);
  }

  glm::dvec3 positionOf(const glm::dvec3& point) const {
    glm::dvec3 index;
    for (int turn = 0; turn < 3; ++turn) index[(axis_ + turn) % 3] = point[turn] / spacing_[turn];
    return grid_.position(index);
  }

  const Grid& grid_;
  int axis_;
  glm::dvec3 spacing_;
  std::vector<glm::dvec3> points_;
  // The slice with the longest diameter so far.
  std::array<glm::dvec2, 2> longEnds_ = {};
  double longHeight_ = 0;
  std::vector<glm::dvec2> longOutline_;
};

/// What the engine gathers for a batch of regions. Each list is empty unless `extras` need it.
class RegionData {
 public:
  RegionData(const ExecutionContext& context, const State& state, const Voxels& layer,
             const Regions& regions, const Extras& extras)
      : state_(state), extras_(extras), axis_(uprightAxis(state.labelGrid())) {
    const Int3 size = layer.size();
    const kernels::SumOwners owners{.components = regions.components,
                                    .first = static_cast<kernels::Node>(regions.first),
                                    .count = static_cast<kernels::Node>(regions.count)};
    if (extras.distribution) {
      kernels::SumOwners mapped = owners;
      mapped.isMapped = !state.isOnLabelGrid();
      const VoxelMapping mapping(context, state, state.labelGrid());
      mapped.toLabels = mapping.map();
      values_ = sortedList(context, state.grid.size, kernels::PickValues{mapped, state.valid()},
                           {state.intensities.get(), &layer});
    }
    if (extras.axes) {
      const auto sums = Scratch<kernels::Moments>::zeroed(context.engine, regions.count);
      context.run(kernels::AccumulateMoments{sums.address(), owners}, {size.y, size.z, 1},
                  ExecutionContext::kVoxelCost * size.x, {nullptr, &layer});
      moments_ = sums.read();
    }
    if (extras.solidity || extras.euler) {
      const auto sums = Scratch<CubeTerms>::zeroed(context.engine, regions.count);
      const Scratch<CubeTerms> table(context.engine, cubeTerms());
      context.run(kernels::AccumulateCubes{sums.address(), owners, table.address()},
                  size + Int3{1, 1, 1}, 4 * ExecutionContext::kVoxelCost, {nullptr, &layer});
      cubes_ = sums.read();
    }
    if (extras.solidity || extras.diameters)
      outlines_ =
          sortedList(context, size, kernels::PickHullCandidates{owners, axis_}, {nullptr, &layer});
  }

  ExtraStatistics extraOf(std::size_t owner, const kernels::Sums& sums,
                          const IntensityStatistics& values) const {
    const Grid& grid = state_.labelGrid();
    ExtraStatistics extra;
    if (extras_.distribution) {
      setDistribution(
          extra,
          std::ranges::equal_range(values_, owner, {},
                                   [](Count entry) -> std::size_t { return entry >> 32; }),
          values, state_.scale);
    }
    if (extras_.axes) setAxes(extra, sums, moments_[owner], grid);
    const auto withSign = [](Count sum) {
      return static_cast<double>(static_cast<std::int64_t>(sum));
    };
    if (extras_.euler) extra.euler = withSign(cubes_[owner].euler) / CubeTerms::kEulerUnits;
    if (!extras_.solidity && !extras_.diameters) return extra;
    MeshHull hull(grid, axis_, std::ranges::equal_range(outlines_, owner, {}, &OwnedVoxel::owner));
    if (extras_.solidity) {
      const double voxels = static_cast<double>(sums.voxels) +
                            withSign(cubes_[owner].volume) / CubeTerms::kVolumeUnits;
      extra.solidity =
          voxels * grid.spacing.x * grid.spacing.y * grid.spacing.z / hull.keepCorners();
    }
    if (extras_.diameters) hull.setDiameters(extra);
    return extra;
  }

 private:
  const State& state_;
  Extras extras_;
  int axis_;
  std::vector<Count> values_;
  std::vector<kernels::Moments> moments_;
  std::vector<CubeTerms> cubes_;
  std::vector<OwnedVoxel> outlines_;
};

}  // namespace

std::vector<LabelStatistics> measureRegions(const ExecutionContext& context, const State& state,
                                            const Voxels& layer, Regions regions,
                                            const Extras& extras) {
  regions.peak = extras.peakRule();
  const std::vector<RegionSums> sums = accumulateLabelSums(context, state, layer, regions);
  const State own = state.withOwnVoxels();
  const RegionData data(context, own, layer, regions, extras);
  std::vector<LabelStatistics> all(sums.size());
  tbb::parallel_for(std::size_t{0}, all.size(), [&](std::size_t i) {
    if (sums[i].shape.voxels == 0) return;
    context.progress.throwIfCancelled();
    all[i] = statisticsOf(sums[i], state);
    if (extras.needWholeVolume())
      all[i].extra =
          std::make_shared<ExtraStatistics>(data.extraOf(i, sums[i].shape, all[i].values));
  });
  return all;
}

void measureEachComponent(const ExecutionContext& context, const State& state, const Voxels& layer,
                          const ConnectedComponents& components, const Extras& extras,
                          const StatisticsConsumer& consume) {
  const std::int64_t batch = componentsInABatch(layer.size());
  for (std::int64_t first = 0; first < components.count(); first += batch) {
    const Regions regions{first, std::min(batch, components.count() - first), components.view()};
    std::ranges::for_each(measureRegions(context, state, layer, regions, extras), consume);
  }
}

std::size_t scratch_bytes::measureEachComponent(Int3 size) {
  return std::max(componentsInABatch(size) * sizeof(kernels::Sums),
                  voxelCount({size.x, size.y, slicesOfAList(size)}) * sizeof(OwnedVoxel));
}

}  // namespace vxs
