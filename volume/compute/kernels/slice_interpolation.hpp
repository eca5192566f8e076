#pragma once

#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/shapes.hpp"

// Shape-based interpolation of a label between the slices in which it is painted.
namespace vxs::kernels {

/// Marks the slices perpendicular to `axis` that contain a mask voxel, and counts the mask's
/// boundary faces that point along the axis. Runs once per mask word.
struct FindPaintedSlices {
  MaskView mask;
  int axis = 0;
  std::uint32_t* isPainted = nullptr;
  Count* faces = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Word own = mask.words[at];
    if (own == 0) return;
    if (axis != 0) atomicFetchMax(isPainted[at[axis]], 1U);
    for (Word rest = own; axis == 0 && rest != 0; rest &= rest - 1)
      atomicFetchMax(isPainted[voxelOf(at, lowestBit(rest)).x], 1U);
    const Word next = axis == 0 ? mask.shifted(at, 1) : mask.word(at + alongAxis(axis, 1));
    if ((own & ~next) != 0) atomicFetchAdd(*faces, countBits(own & ~next));
  }
};

/// The indices of the nearest painted slices before and after a slice. They are equal for a painted
/// slice, and both are -1 before the first painted slice and after the last.
struct PaintedNeighbours {
  int before = -1;
  int after = -1;
};

/// Whether a voxel lies in the label or on its outline, by the signed distance interpolated
/// linearly between the two painted slices.
struct IsBetweenSlices {
  const PaintedNeighbours* neighbours = nullptr;
  int axis = 0;
  // Squared 2D distances, within each slice, to the outside and to the inside of the label.
  Floats toOutside;
  Floats toInside;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    const PaintedNeighbours painted = neighbours[at[axis]];
    if (painted.before < 0) return false;
    const int back = at[axis] - painted.before;
    const int ahead = painted.after - at[axis];
    const Int3 first = at - alongAxis(axis, back);
    const Int3 second = at + alongAxis(axis, ahead);
    const bool inFirst = toInside[first] == 0;
    if (inFirst == (toInside[second] == 0)) return inFirst;
    const double ofFirst = double{(inFirst ? toOutside : toInside)[first]} * ahead * ahead;
    const double ofSecond = double{(inFirst ? toInside : toOutside)[second]} * back * back;
    return inFirst ? isWithin(ofSecond, ofFirst) : isWithin(ofFirst, ofSecond);
  }
};

}  // namespace vxs::kernels
