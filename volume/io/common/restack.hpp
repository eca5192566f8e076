#pragma once

#include <span>

#include "volume/core/progress.hpp"
#include "volume/io/common/reader.hpp"
#include "volume/model/scan.hpp"

namespace vxs {

/// Gantry tilt can put a slice exactly half a pixel off the grid. Label import and export break
/// that tie by this share of a pixel, in opposite directions, so that a round trip moves nothing.
inline constexpr double kTieBreak = 1e-3;

/// Fits the scan's grid to the slices of `header`. If they are sheared, tilted or unevenly spaced
/// by more than rounding explains, they are resampled linearly onto an orthogonal grid that cuts
/// nothing off, with a notice.
void restack(Scan& scan, const VolumeHeader& header, Progress& progress);
/// Like `restack`, but always resamples: to the smallest slice distance if `uneven`, and otherwise
/// to the mean distance.
void resampleSlices(Scan& scan, std::span<const glm::dvec3> positions, Progress& progress,
                    bool uneven);

/// The grid that `restack` would give, if it would resample.
std::optional<Grid> restackedGrid(const VolumeHeader& header);

struct SliceGap {
  int after = 0;     ///< The index of the slice before the gap.
  double times = 0;  ///< The gap's length divided by the median distance between slices.
};

/// The longest gap, if it is over five times the median distance: too long to interpolate unasked.
std::optional<SliceGap> longGapIn(const Grid& grid, std::span<const glm::dvec3> positions);

}  // namespace vxs
