#pragma once

#include "volume/io/zarr/image.hpp"

namespace vxs::zarr {

/// Makes a reader for the volume of `image` at the time point and channel in `at`. `header` holds
/// the fields that all pyramid levels share. If a read ends within a row of chunks, up to 128 MB of
/// that row's next slices are cached.
std::shared_ptr<VolumeReader> makeReader(const std::shared_ptr<const Image>& image,
                                         const Indices& at, VolumeHeader header);

/// The finest level's header, without what tells one volume of the image from another.
VolumeHeader headerOf(const Image& image);

}  // namespace vxs::zarr
