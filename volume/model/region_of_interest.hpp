#pragma once

#include <functional>
#include <string>

#include "volume/core/grid.hpp"

namespace vxs {

/// A region of interest (ROI): the loaded box of a scan too large for memory, possibly binned.
struct RegionOfInterest {
  Int3 wholeSize;
  Box box;
  Int3 bin{1, 1, 1};  ///< The downsampling factor: scan voxels per loaded voxel on each axis.

  /// The size after binning. It is rounded up, so the last voxel of an axis may overhang the box.
  Int3 size() const;
  bool isCoarse() const { return bin != Int3{1, 1, 1}; }
  bool isOverview() const { return box == wholeBox(wholeSize); }
  Grid gridIn(const Grid& whole) const;
  Grid wholeGridFrom(const Grid& own) const;
  /// Returns text like `a region of 512x512x400 voxels from 0,10,20 in a scan of 2048x2048x2048`.
  std::string describe() const;

  friend bool operator==(const RegionOfInterest&, const RegionOfInterest&) = default;
};

/// Bins `box` as little as possible until its size `fits`, down to a single voxel if need be. Axes
/// with the finest spacing are binned first.
RegionOfInterest finestRegionOfInterest(const Grid& whole, const Box& box,
                                        const std::function<bool(Int3)>& fits);

/// The largest box about `centre` whose size `fits`, as near to a cube as the volume allows.
Box largestBoxAbout(Int3 centre, Int3 wholeSize, const std::function<bool(Int3)>& fits);

}  // namespace vxs
