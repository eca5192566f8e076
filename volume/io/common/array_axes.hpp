#pragma once

#include "volume/io/common/reader.hpp"

namespace vxs {

enum class AxisRole { X, Y, Z, Time, Channel };

struct ArrayAxis {
  AxisRole role = AxisRole::X;
  std::int64_t length = 1;
};

/// The axes of an array of any rank, the fastest first. X, Y and Z each occur at most once. Several
/// axes of time, or of channels, are counted through as one.
using ArrayAxes = std::vector<ArrayAxis>;

inline bool isSpatial(const ArrayAxis& axis) { return axis.role <= AxisRole::Z; }

/// The role of an axis named X, Y, Z, T or C, in either case. S, for a pixel's samples, is a
/// channel too. Any other letter stands for the depth.
inline AxisRole roleOfLetter(char letter) {
  constexpr std::string_view kLetters = "xyztcXYZTC";
  const std::size_t found = kLetters.find(letter == 'S' ? 'C' : letter);
  return found == std::string_view::npos ? AxisRole::Z : static_cast<AxisRole>(found % 5);
}

inline ArrayAxes axesOf(Int3 size) {
  return {{AxisRole::X, size.x}, {AxisRole::Y, size.y}, {AxisRole::Z, size.z}};
}

/// The axes of an array that names none, from its `shape` as NumPy gives it. It is indexed
/// [k, j, i], after time; of four or more axes, a last one of at most 4 holds channels. Adds a
/// notice where that is a guess, and throws `NotAVolume` for fewer than two axes.
ArrayAxes axesOfBareArray(const std::vector<std::int64_t>& shape, VolumeHeader& header);

/// The size of each volume in the array. Throws a `FileError` if the array is past the limits.
Int3 checkedSize(const ArrayAxes& axes, const Path& file);

/// The offset of the element at `corner` in a dense array with these `lengths`.
std::int64_t offsetIn(const std::vector<std::int64_t>& lengths,
                      const std::vector<std::int64_t>& corner);
std::vector<std::int64_t> lengthsOf(const ArrayAxes& axes);
/// The strides of the spatial axes in a dense array with these `lengths`; 0 for an absent axis.
Strides spatialStrides(const ArrayAxes& axes, const std::vector<std::int64_t>& lengths);

struct ArrayVolume {
  VolumeHeader header;
  std::vector<std::int64_t> corner;  ///< The index of its first voxel on each axis of the array.
};

/// Completes the header of one volume with what depends on its time point or its channel.
using VolumeDescriber = std::function<void(VolumeHeader& header, int time, int channel)>;

/// Lists a volume for each time point and, within it, each channel. `shared.identity`, if set,
/// tells this array from others in its file.
std::vector<ArrayVolume> volumesOfArray(const VolumeHeader& shared, const ArrayAxes& axes,
                                        const VolumeDescriber& describe = {});

}  // namespace vxs
