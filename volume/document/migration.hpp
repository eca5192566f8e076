#pragma once

#include "volume/document/workspace.hpp"

// Migration of format 1 workspaces, whose release made assumptions that are now rejected and
// misread some files. They open with those assumptions made explicit, and a notice for each.
namespace vxs {

inline constexpr int kFormatOfStrictReading = 2;
/// Earlier formats rounded every source to 65,536 grey levels, and fingerprinted those.
inline constexpr int kFormatOfFloats = 3;

/// Reconciles `scan`, as read today, with the fingerprint `saved` in a format 1 workspace. Returns
/// whether `change`, their difference, is due only to the reader, so that the files are still the
/// workspace's source. If the steps need the old slice stacking, `scan` is replaced by that
/// version.
bool migrateSource(Scan& scan, VolumeReader& reader, const Fingerprint& saved,
                   const std::optional<std::string>& change, Progress& progress);

/// Reads a `scan` that was quantised again, if it is now held as floats.
void migratePrecision(Scan& scan, VolumeReader& reader, InputOptions options, Progress& progress);

/// The saved scan, if it mixed DICOM slices that now belong to several of `volumes`.
std::optional<Scan> migrateMixedContrasts(const VolumeReaders& volumes, const Fingerprint& saved,
                                          Progress& progress);

/// Marks an assumed spacing as known, because the saved steps and measurements relied on it.
void migrateGeometry(Scan& scan);

/// Switches off the steps that are now rejected, so that the workspace still opens.
void migrateSteps(Workspace& workspace);

}  // namespace vxs
