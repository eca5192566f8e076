#include "volume/model/region_of_interest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

/// The centre of the region's first voxel, in voxel coordinates of the whole scan.
glm::dvec3 cornerOf(const RegionOfInterest& roi) {
  return toVector(roi.box.origin) + (toVector(roi.bin) - 1.0) / 2.0;
}

}  // namespace

Int3 RegionOfInterest::size() const {
  return {ceilDiv(box.size.x, bin.x), ceilDiv(box.size.y, bin.y), ceilDiv(box.size.z, bin.z)};
}

Grid RegionOfInterest::gridIn(const Grid& whole) const {
  Grid own = whole;
  own.size = size();
  own.origin = whole.position(cornerOf(*this));
  own.spacing *= toVector(bin);
  return own;
}

Grid RegionOfInterest::wholeGridFrom(const Grid& own) const {
  Grid whole = own;
  whole.size = wholeSize;
  whole.spacing /= toVector(bin);
  whole.origin = whole.position(-cornerOf(*this));
  return whole;
}

std::string RegionOfInterest::describe() const {
  const std::string part =
      isOverview() ? "an overview of"
                   : fmt::format("a region of {} voxels from {},{},{} in", formatSize(box.size),
                                 box.origin.x, box.origin.y, box.origin.z);
  return fmt::format("{} a scan of {}{}", part, formatSize(wholeSize),
                     isCoarse() ? fmt::format(", with one voxel for {}", formatSize(bin)) : "");
}

RegionOfInterest finestRegionOfInterest(const Grid& whole, const Box& box,
                                        const std::function<bool(Int3)>& fits) {
  RegionOfInterest roi{whole.size, box};
  while (!fits(roi.size()) && voxelCount(roi.size()) > 1) {
    // Bin any axis that is too long on its own first. Otherwise keep the voxels nearly isotropic.
    const Int3 size = roi.size();
    const glm::dvec3 next = whole.spacing * (toVector(roi.bin) + 1.0);
    Int3 tooLong;
    double finest = HUGE_VAL;
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] == 1) continue;
      finest = std::min(finest, next[axis]);
      if (!fits(Int3{1, 1, 1} + alongAxis(axis, size[axis] - 1)))
        tooLong = tooLong + alongAxis(axis, 1);
    }
    roi.bin = roi.bin + tooLong;
    for (int axis = 0; axis < 3 && tooLong == Int3{}; ++axis) {
      if (size[axis] > 1 && next[axis] < 1.01 * finest) roi.bin = roi.bin + alongAxis(axis, 1);
    }
  }
  return roi;
}

Box largestBoxAbout(Int3 centre, Int3 wholeSize, const std::function<bool(Int3)>& fits) {
  const auto sizeFor = [&](int side) { return toInt3(glm::min(toVector(wholeSize), 1.0 * side)); };
  int side = 1;
  for (int most = kMaxSide; side < most;) {
    const int middle = (side + most + 1) / 2;
    fits(sizeFor(middle)) ? side = middle : most = middle - 1;
  }
  const Int3 size = sizeFor(side);
  const glm::dvec3 origin = toVector(centre) - glm::floor(toVector(size) / 2.0);
  return {toInt3(glm::clamp(origin, glm::dvec3(0), toVector(wholeSize - size))), size};
}

}  // namespace vxs
