#pragma once

// OME-Zarr, and plain Zarr of versions 2 and 3.

#include "volume/io/common/folder.hpp"
#include "volume/io/common/format.hpp"

namespace vxs::zarr {

inline constexpr std::string_view kSuffix = ".ome.zarr";

inline bool isStore(const Path& folder) { return zarrMarkerIn(folder).has_value(); }
/// The folder that a metadata file such as `zarr.json` describes. Nothing for any other file.
std::optional<Path> storeDescribedBy(const Path& file);

/// Opens a volume for each time point and channel of each image in a store. Identities are paths
/// relative to `input`, if given, so that stores found in one folder stay distinct.
VolumeReaders openImages(const Path& store, const Progress& progress, const Path& input = {});
/// Like `openImages`, for the label image in the store's `labels/`, or else the store itself.
VolumeReaders openLabels(const Path& store, const Progress& progress);

/// `path` without the slashes that a shell adds to the name of a store that exists.
Path withoutSlash(const Path& path);

/// Writes OME-NGFF 0.4 with a pyramid. Labels with the same path as the intensities go into the
/// same store, if both writers are made before either begins.
std::unique_ptr<VolumeWriter> makeWriter(const Path& path, OutputFiles& files);

Format format();

}  // namespace vxs::zarr
