#include "volume/analysis/probes.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "volume/algorithms/sampling.hpp"
#include "volume/analysis/statistics.hpp"

namespace vxs {
namespace {

LabelList labelsAt(Engine& engine, const Segmentation& labels, Int3 voxel, Progress& progress) {
  LabelList found;
  for (const Layer& layer : labels.layers) {
    if (const float label = numbersAt({engine, progress}, *layer.voxels, {voxel}).front();
        label != 0)
      found.push_back(static_cast<Level>(label));
  }
  return found;
}

double valueAt(Engine& engine, const Image& image, Int3 voxel, Progress& progress) {
  return image.scale.value(numbersAt({engine, progress}, *image.intensities, {voxel}).front());
}

}  // namespace

std::optional<Probe> probeAt(Engine& engine, const State& state, const glm::dvec3& position,
                             Progress& progress) {
  const auto voxel = state.grid.voxelInside(position);
  if (!voxel) return std::nullopt;
  Probe probe{valueAt(engine, state, *voxel, progress), 0,
              labelsAt(engine, state.labels, *voxel, progress)};
  if (!probe.labels.empty()) probe.label = probe.labels.back();
  for (const auto& [name, image] : state.otherImages) {
    if (const auto own = voxelOf(image.own(), position))
      probe.otherValues[name] = valueAt(engine, image.own(), *own, progress);
  }
  return probe;
}

std::vector<ProfilePoint> profileAlong(Engine& engine, const State& state, const glm::dvec3& from,
                                       const glm::dvec3& to, Progress& progress) {
  const double voxels = glm::distance(state.grid.index(from), state.grid.index(to));
  const int gaps = static_cast<int>(std::clamp<double>(std::ceil(voxels - 1e-6), 1, kMaxSide));
  std::vector<ProfilePoint> profile;
  for (int i = 0; i <= gaps; ++i) {
    const double share = static_cast<double>(i) / gaps;
    if (const auto voxel = voxelOf(state.own(), glm::mix(from, to, share))) {
      profile.push_back(
          {share * glm::distance(from, to), valueAt(engine, state.own(), *voxel, progress)});
    }
  }
  std::erase_if(profile, [](const ProfilePoint& point) { return !std::isfinite(point.value); });
  return profile;
}

std::optional<glm::dvec3> pickLabelledVoxel(
    Engine& engine, const State& state, const glm::dvec3& start, const glm::dvec3& direction,
    const std::function<bool(Level, const glm::dvec3&)>& counts, Progress& progress) {
  if (state.labels.empty()) return std::nullopt;
  const Grid& grid = state.grid;
  const double depth = grid.extentAlong(direction);
  const double nearest = std::max(glm::dot(grid.centre() - start, direction) - depth / 2, 0.0);
  const double stride = grid.spacingAlong(direction) / 2;
  std::optional<Int3> last;
  for (int i = 0; i * stride <= depth; ++i) {
    const auto voxel = grid.voxelInside(start + direction * (nearest + i * stride));
    if (!voxel || voxel == last) continue;
    last = voxel;
    const glm::dvec3 centre = grid.position(toVector(*voxel));
    for (const Level label : labelsAt(engine, state.labels, *voxel, progress)) {
      if (counts(label, centre)) return centre;
    }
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
