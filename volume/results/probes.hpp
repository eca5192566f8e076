#pragma once

#include "volume/engine/state.hpp"

// Small questions about a state, as a pointer asks them. Positions are in LPS millimetres.
namespace vxs {

struct Probe {
  double value = 0;
  Level label = 0;
};

/// Of the voxel that holds `position`; nothing outside the volume.
std::optional<Probe> probeAt(Engine& engine, const State& state, const glm::dvec3& position,
                             Progress& progress);

struct ProfilePoint {
  double distanceMm = 0;  ///< From the line's start.
  double value = 0;
};

/// The voxels' values at even distances along a line, its ends included, about a voxel apart. The
/// part outside the volume is left out.
std::vector<ProfilePoint> profileAlong(Engine& engine, const State& state, const glm::dvec3& from,
                                       const glm::dvec3& to, Progress& progress);

/// The centre of the first voxel on a ray that has a label and `counts`, by that label and its
/// centre. `direction` is a unit vector.
std::optional<glm::dvec3> firstLabelledOn(
    Engine& engine, const State& state, const glm::dvec3& start, const glm::dvec3& direction,
    const std::function<bool(Level, const glm::dvec3&)>& counts, Progress& progress);

/// Of the voxels whose centres lie in a ball or, with a `normal`, in its one slice across that.
ValueFigures figuresInBall(Engine& engine, const State& state, const glm::dvec3& centre,
                           double radiusMm, const std::optional<glm::dvec3>& normal,
                           Progress& progress);

/// Counts of voxels in bins of equal width, which together span `range`.
struct Distribution {
  ValueRange range;
  std::vector<double> counts;
};

/// From the least to the greatest intensity, in at most `mostBins` bins of whole levels.
Distribution distributionOf(Engine& engine, const State& state, int mostBins, Progress& progress);

/// A direction in the patient as steps take it: in the indices of `source`, its longest part 1.
glm::dvec3 indexDirection(const glm::dvec3& direction, const Grid& source);

}  // namespace vxs
