#pragma once

#include <functional>

#include "volume/io/common/writer.hpp"

namespace vxs::zarr {

struct PyramidLevel {
  Int3 size;
  Int3 factor;  ///< The downsampling factor relative to the finest level.
  Int3 chunk = {};
};

inline constexpr std::int64_t kWriterBytes = 64 << 20;
inline constexpr std::int64_t kDeepestChunk = 64;

/// Plans the multiresolution pyramid, finest level first. Sizes depend only on the grid. Chunks are
/// as deep as lets one chunk row per level, and the `Downsampler` buffers, fit into `kWriterBytes`.
std::vector<PyramidLevel> planPyramid(const OutputHeader& header);

/// Downsamples one pyramid level into the next, slice by slice. A voxel is the mean of those it
/// covers or, for labels, the mode; a tie goes to the lowest label, and never to 0.
/// A call takes the next fine slice, and returns whether that completed a coarse one, in `out`.
using Downsampler = std::function<bool(std::span<const std::byte> slice, std::span<std::byte> out)>;

Downsampler makeDownsampler(const OutputHeader& header, const PyramidLevel& fine,
                            const PyramidLevel& coarse);

}  // namespace vxs::zarr
