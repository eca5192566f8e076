#pragma once

#include <vector>

#include "volume/core/box.hpp"
#include "volume/core/progress.hpp"

namespace vxs {

/// A value at each node of a regular lattice, x fastest.
struct Lattice {
  Int3 size;
  std::vector<float> values;
};

/// Which samples show the shading: all that are positive, or only those brighter than a background.
enum class Foreground { Positive, Detected };

/// Estimates smooth multiplicative shading by the N4 method of Tustison and others (2010), and
/// returns the gain that undoes it at each node. NaN marks a sample that does not count. The field
/// is a cubic B-spline, whose spans double in number at each of the `levels`. The gains' geometric
/// mean over the foreground is 1.
Lattice shadingGains(const Lattice& samples, Foreground foreground, int levels, Progress& progress);

}  // namespace vxs
