#pragma once

#include <cstddef>

#include "volume/core/box.hpp"

// The peak memory in bytes of each algorithm on a grid of `size`, for any voxels and on either
// engine. An algorithm's inputs are not counted. Its result is, unless that is a `Voxels` volume.
namespace vxs::scratch_bytes {

std::size_t volume(Int3 size);
std::size_t mask(Int3 size);
/// The bytes of one `Field<float>`.
std::size_t floats(Int3 size);

/// The bytes of a lookup table for `MapLevels`.
std::size_t levelTable();
/// The peak bytes of `histogramOf`, `labelCounts` and `estimateNoise`.
std::size_t histogram();
/// The largest table of `measureLabels`.
std::size_t labelStatistics();

/// The peak bytes of `Engine::convolve`. A GPU runs a wide kernel through slabs of floats.
std::size_t convolution(Int3 size, Int3 radius);
/// The peak bytes of `correlate`, including its two fields.
std::size_t correlation(Int3 size);
std::size_t minMaxFilter(Int3 size);
std::size_t gradientMagnitude(Int3 size);

/// The peak bytes of `squaredDistances`.
std::size_t distances(Int3 size);
/// The peak bytes of `dilate` or `erode`, with a radius of `reach` whole voxels on each axis.
std::size_t ball(Int3 size, Int3 reach);
/// The peak bytes of `squaredRadiiOfLargestSpheres`.
std::size_t largestSpheres(Int3 size);
/// The peak bytes of `shortestPathLabels`.
std::size_t shortestPathLabels(Int3 size);

/// The peak bytes of `makeUnionFind` with one node per voxel.
std::size_t forest(Int3 size);
/// The peak bytes of `ConnectedComponents` with a count per component, without the masks that it
/// returns.
std::size_t components(Int3 size);
/// The peak bytes of `ConnectedComponents` with a histogram, or with counts for at most 65,536
/// components.
std::size_t fewComponents(Int3 size);
/// The peak bytes of `ConnectedComponents` if only its `touching` method is called.
std::size_t touching(Int3 size);
/// The peak bytes of `withExtent` with its extent, where one layer has labels that are locked or
/// shared.
std::size_t sharedWrite(Int3 size);
/// The peak bytes that `withEachChanged` adds for a list of labels.
std::size_t eachLabel(Int3 size);
/// The peak bytes of `sizeOfLargest`.
std::size_t ranking(Int3 size);

}  // namespace vxs::scratch_bytes
