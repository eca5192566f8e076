#pragma once

#include "volume/compute/state.hpp"

// Interactive queries on a state: probes, line profiles and picking. Positions are in LPS mm.
namespace vxs {

struct Probe {
  double value = 0;
  Level label = 0;        ///< The label in the last layer that has one here, or 0.
  LabelList labels = {};  ///< All labels here, layer by layer.
  /// The value of each other image's own voxel here, unless the point lies outside that image.
  std::map<std::string, double> otherValues = {};
};

/// Returns the value and label of the voxel at `position`, or nullopt outside the volume.
std::optional<Probe> probeAt(Engine& engine, const State& state, const glm::dvec3& position,
                             Progress& progress);

struct ProfilePoint {
  double distanceMm = 0;  ///< The distance from the start of the line.
  double value = 0;
};

/// Samples a line profile at even intervals of about one voxel, including both ends. Samples
/// outside the volume, and NaN, are omitted.
std::vector<ProfilePoint> profileAlong(Engine& engine, const State& state, const glm::dvec3& from,
                                       const glm::dvec3& to, Progress& progress);

/// Picks along a ray: returns the centre of the first labelled voxel that the predicate `counts`
/// accepts. `direction` is a unit vector.
std::optional<glm::dvec3> pickLabelledVoxel(
    Engine& engine, const State& state, const glm::dvec3& start, const glm::dvec3& direction,
    const std::function<bool(Level, const glm::dvec3&)>& counts, Progress& progress);

/// Counts of voxels in bins of equal width, which together span `range`.
struct BinnedHistogram {
  ValueRange range;
  std::vector<double> counts;
};

/// Returns the histogram from minimum to maximum, in at most `maxBins` bins of whole grey levels.
BinnedHistogram binnedHistogramOf(Engine& engine, const State& state, int maxBins,
                                  Progress& progress);

/// Converts a direction in LPS to the index space of `source`, scaled to a largest component of 1.
glm::dvec3 indexDirection(const glm::dvec3& direction, const Grid& source);

}  // namespace vxs
