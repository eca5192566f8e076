#pragma once

#include "volume/core/box.hpp"
#include "volume/io/zarr/array.hpp"

namespace vxs::zarr {

/// The axes of an array that run along x, y and z. A flat image has `kNoAxis` for z.
using SpaceAxes = std::array<int, 3>;
inline constexpr int kNoAxis = -1;

/// Returns `list[axis]`, or `otherwise` if the array lacks that axis (`kNoAxis`).
template <typename Value>
Value along(const std::vector<Value>& list, int axis, std::type_identity_t<Value> otherwise) {
  return axis == kNoAxis ? otherwise : list[axis];
}

/// Selects one 3D volume of an array with up to five dimensions.
struct Selection {
  std::shared_ptr<const Array> array;
  SpaceAxes axes;
  Indices at;  ///< The time point and channel indices, with 0 on the spatial axes.

  std::int64_t chunkSide(int axis) const { return along(array->chunk, axes.at(axis), 1); }
};

/// Fills `out` with a box of the volume, in the host's byte order. Chunks are decoded on as many
/// cores as fit into 128 MB, or on one.
void decodeBox(const Selection& selection, const Box& box, std::span<std::byte> out);
/// The most memory that `decodeBox` needs besides its output.
std::size_t bytesToDecode(const Array& array);

}  // namespace vxs::zarr
