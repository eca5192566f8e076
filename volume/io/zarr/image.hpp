#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/zarr/slab.hpp"

namespace vxs::zarr {

struct Axis {
  enum class Kind { Space, Time, Channel };

  Kind kind = Kind::Space;
  std::string name;
  std::optional<double> mm = {};       ///< The millimetres in the axis's unit, if known.
  std::optional<double> seconds = {};  ///< The seconds in the unit of a time axis, if known.
};

/// One level of an image's pyramid.
struct Dataset {
  Path folder;
  // The scale and translation of each axis, in its unit. Both are empty before OME-NGFF 0.4.
  std::vector<double> scale = {};
  std::vector<double> translation = {};
};

struct Channel {
  std::string name;
  std::optional<ValueRange> window = {};
};

/// An OME-NGFF image, or a bare array taken as one.
struct Image {
  Path folder;
  std::string name;
  std::vector<Axis> axes;
  SpaceAxes space{};
  std::vector<Dataset> datasets;  ///< The pyramid levels, the finest first; never empty.
  std::shared_ptr<const Array> finest;
  std::vector<Channel> channels;  ///< The list may have fewer channels than the array.
  FileLabelStyles labelStyles;

  // These fields come from the `voxelsmith` attribute of stores that Voxelsmith wrote.
  std::optional<glm::dmat3> direction;  ///< Rotates image coordinates to patient coordinates.
  std::vector<std::pair<std::string, std::string>> notes;
};

/// Reads the metadata of the image in `folder`. Returns nothing for a group that is no image.
std::optional<Image> readImage(const Path& folder);

/// The array of one of the image's `datasets`.
std::shared_ptr<const Array> readLevel(const Image& image, const Dataset& dataset);

/// Makes a reader for the volume of `image` at the time point and channel in `at`. `header` holds
/// the fields that all pyramid levels share. If a read ends within a row of chunks, up to 128 MB of
/// that row's next slices are cached.
std::shared_ptr<VolumeReader> makeReader(const std::shared_ptr<const Image>& image,
                                         const Indices& at, VolumeHeader header);

/// The finest level's header, without what tells one volume of the image from another.
VolumeHeader headerOf(const Image& image);

}  // namespace vxs::zarr
