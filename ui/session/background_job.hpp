#pragma once

#include "ui/session/session.hpp"

#include <QStringList>
#include <QTemporaryDir>

// Converts the window's document into arguments for `voxelsmith-cli`.
namespace vxs::ui {

/// The options that pass on the window's use of the CPU engine and its memory limit, if any.
QStringList engineArguments(const Session& session);
/// The arguments that load the whole scan from its files, with the user's geometry and optionally
/// the imported labels. Throws an `Error` if the scan's or the labels' files are not known.
QStringList inputArguments(const Snapshot& document, bool withLabels);
/// Writes the shown steps as a recipe in `folder`, and returns its path. Throws on failure.
QString writeShownSteps(const Snapshot& document, const QTemporaryDir& folder);

}  // namespace vxs::ui
