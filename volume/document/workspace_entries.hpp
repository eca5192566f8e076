#pragma once

#include "volume/model/scan.hpp"
// The entry names in a workspace's zip archive, shared by the reader and the writer.
namespace vxs::entries {

inline constexpr const char* kFormatName = "voxelsmith-workspace";
inline constexpr int kFormatVersion = 3;

inline constexpr const char* kManifest = "workspace.json";
inline constexpr const char* kSteps = "steps.txt";
inline constexpr const char* kMeasurements = "measurements.json";
inline constexpr const char* kViews = "views.json";

// These entries lie in the folder of their source.
inline constexpr const char* kVoxels = "voxels.raw";
inline constexpr const char* kExactSamples = "exact-samples.raw";
inline constexpr const char* kAttributes = "attributes.dcm";

inline std::string folderOf(const std::string& image) {
  return image == kScanName ? "source/" : "images/" + image + "/";
}

// These are the stems of `layerName`.
inline constexpr const char* kLabels = "labels";
inline constexpr const char* kImportedLabels = "imported-labels";  ///< In its source's folder.
inline constexpr const char* kRestoredLabels = "source/saved-labels";

/// `labels.raw` for the first layer, then `labels-2.raw` and so on.
inline std::string layerName(const std::string& stem, std::size_t index) {
  return stem + (index == 0 ? "" : "-" + std::to_string(index + 1)) + ".raw";
}

}  // namespace vxs::entries
