#pragma once

#include "volume/model/scan.hpp"

namespace vxs {

/// Adds `image` to the scan's other images, or replaces the one of that name. It meets the scan by
/// its position or, if a position is unknown and the sizes are equal, by index. Throws an `Error`
/// if the two cannot be lined up. Neither needs voxels.
void linkImage(Scan& scan, const std::string& name, const std::shared_ptr<const Scan>& image,
               std::shared_ptr<const SourceLink> link);

/// Lines up the other images again, after a change of the scan's geometry.
void relinkImages(Scan& scan);

/// Makes a name for an image from `text`, such as a file's name, that is not among `taken`.
std::string freeImageName(std::string_view text, const std::vector<std::string>& taken);

}  // namespace vxs
