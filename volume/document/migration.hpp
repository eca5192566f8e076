#pragma once

#include "volume/document/workspace.hpp"

// Workspaces of format 1 were saved by a release that assumed what is now refused, and that read
// some files wrongly. They open with those assumptions written down, and a notice of each.
namespace vxs {

inline constexpr int kFormatOfStrictReading = 2;

/// For `scan`, as `reader` gives it today, and the fingerprint that a workspace of format 1 has of
/// it. Returns whether the `change` between the two comes from the reading, so that the files are
/// still the workspace's source. Where the old reading is needed for the steps to fit, `scan`
/// becomes that.
bool migrateSource(Scan& scan, VolumeReader& reader, const Fingerprint& saved,
                   const std::optional<std::string>& change, Progress& progress);

/// The saved scan, if it mixed DICOM slices that now belong to several of `volumes`.
std::optional<Scan> migrateMixedContrasts(const VolumeReaders& volumes, const Fingerprint& saved,
                                          Progress& progress);

/// Makes an assumed spacing the scan's own, as the steps and measurements were made with it.
void migrateGeometry(Scan& scan);

/// Switches off the steps that are now refused, so that the others still open.
void migrateSteps(Workspace& workspace);

}  // namespace vxs
