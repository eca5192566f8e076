#include "volume/analysis/probes.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "volume/analysis/statistics.hpp"

namespace vxs {
namespace {

std::optional<Int3> voxelAt(const Grid& grid, const glm::dvec3& position) {
  const glm::dvec3 index = grid.voxelAt(position);
  const Int3 voxel = toInt3(glm::clamp(index, -1.0, double{kMaxSide}));
  return isInside(voxel, grid.size) ? std::optional(voxel) : std::nullopt;
}

Level labelAt(Engine& engine, const Voxels& labels, Int3 voxel, Progress& progress) {
  return static_cast<Level>(numbersAt({engine, progress}, labels, {voxel}).front());
}

}  // namespace

std::optional<Probe> probeAt(Engine& engine, const State& state, const glm::dvec3& position,
                             Progress& progress) {
  const auto voxel = voxelAt(state.grid, position);
  if (!voxel) return std::nullopt;
  return Probe{
      state.scale.value(numbersAt({engine, progress}, *state.intensities, {*voxel}).front()),
      state.labels ? labelAt(engine, *state.labels, *voxel, progress) : Level{0}};
}

std::vector<ProfilePoint> profileAlong(Engine& engine, const State& state, const glm::dvec3& from,
                                       const glm::dvec3& to, Progress& progress) {
  const double voxels = glm::distance(state.grid.index(from), state.grid.index(to));
  const int gaps = static_cast<int>(std::clamp<double>(std::ceil(voxels - 1e-6), 1, kMaxSide));
  std::vector<ProfilePoint> profile;
  for (int i = 0; i <= gaps; ++i) {
    const double share = static_cast<double>(i) / gaps;
    if (const auto voxel = voxelAt(state.grid, glm::mix(from, to, share))) {
      profile.push_back(
          {share * glm::distance(from, to),
           state.scale.value(numbersAt({engine, progress}, *state.intensities, {*voxel}).front())});
    }
  }
  std::erase_if(profile, [](const ProfilePoint& point) { return !std::isfinite(point.value); });
  return profile;
}

std::optional<glm::dvec3> pickLabelledVoxel(
    Engine& engine, const State& state, const glm::dvec3& start, const glm::dvec3& direction,
    const std::function<bool(Level, const glm::dvec3&)>& counts, Progress& progress) {
  if (!state.labels) return std::nullopt;
  const Grid& grid = state.grid;
  const double depth = grid.extentAlong(direction);
  const double nearest = std::max(glm::dot(grid.centre() - start, direction) - depth / 2, 0.0);
  const double stride = grid.spacingAlong(direction) / 2;
  std::optional<Int3> last;
  for (int i = 0; i * stride <= depth; ++i) {
    const auto voxel = voxelAt(grid, start + direction * (nearest + i * stride));
    if (!voxel || voxel == last) continue;
    last = voxel;
    const glm::dvec3 centre = grid.position(toVector(*voxel));
    if (const Level label = labelAt(engine, *state.labels, *voxel, progress);
        label != 0 && counts(label, centre))
      return centre;
  }
  return std::nullopt;
}

BinnedHistogram binnedHistogramOf(Engine& engine, const State& state, int maxBins,
                                  Progress& progress) {
  const auto [scale, histogram] = histogramForDisplay({engine, progress}, state);
  const LevelRange present = occupiedLevels(histogram);
  const int levels = present.high - present.low + 1;
  const int width = ceilDiv(levels, maxBins);
  const int bins = ceilDiv(levels, width);
  BinnedHistogram distribution{
      {scale.value(present.low - 0.5), scale.value(present.low + bins * width - 0.5)},
      std::vector<double>(bins)};
  for (int i = 0; i < levels; ++i)
    distribution.counts[i / width] += static_cast<double>(histogram[present.low + i]);
  return distribution;
}

glm::dvec3 indexDirection(const glm::dvec3& direction, const Grid& source) {
  const glm::dvec3 along = glm::transpose(source.direction) * direction / source.spacing;
  const glm::dvec3 size = glm::abs(along);
  return glm::round(along / largestOf(size) * 1e6) / 1e6 + 0.0;  // adding 0.0 turns -0 into 0
}

}  // namespace vxs
