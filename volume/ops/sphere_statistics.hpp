#pragma once

#include "volume/compute/state.hpp"

namespace vxs {

/// Returns the statistics of `image` in a sphere or, given a `normal`, in the disc across that
/// normal.
IntensityStatistics statisticsInSphere(Engine& engine, const State& state, const std::string& image,
                                       const glm::dvec3& centre, double radiusMm,
                                       const std::optional<glm::dvec3>& normal, Progress& progress);

}  // namespace vxs
