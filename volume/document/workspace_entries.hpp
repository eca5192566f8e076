#pragma once

// The entry names in a workspace's zip archive, shared by the reader and the writer.
namespace vxs::entries {

inline constexpr const char* kFormatName = "voxelsmith-workspace";
inline constexpr int kFormatVersion = 3;

inline constexpr const char* kManifest = "workspace.json";
inline constexpr const char* kSteps = "steps.txt";
inline constexpr const char* kMeasurements = "measurements.json";
inline constexpr const char* kViews = "views.json";
inline constexpr const char* kLabels = "labels.raw";
inline constexpr const char* kSourceVoxels = "source/voxels.raw";
inline constexpr const char* kSourceSamples = "source/exact-samples.raw";
inline constexpr const char* kSourceAttributes = "source/attributes.dcm";
inline constexpr const char* kImportedLabels = "source/imported-labels.raw";
inline constexpr const char* kRestoredLabels = "source/saved-labels.raw";

}  // namespace vxs::entries
