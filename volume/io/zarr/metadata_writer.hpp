#pragma once

#include "volume/io/zarr/pyramid.hpp"

namespace vxs::zarr {

/// The path of the label image within the store of its intensity image.
inline constexpr const char* kInnerLabels = "labels/labels";

/// Writes the metadata of an image whose levels are the arrays `0`, `1` and so on in `folder`,
/// which is empty or `kInnerLabels`.
void writeMetadata(const StagedTree& store, const Path& folder, const OutputHeader& header,
                   const std::vector<PyramidLevel>& levels);

}  // namespace vxs::zarr
