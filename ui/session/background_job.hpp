#pragma once

#include <QStringList>
#include <QTemporaryDir>
#include "ui/session/session.hpp"
#include "volume/pipeline/job_spec.hpp"

// Describes the window's document as a job for a child process.
namespace vxs::ui {

/// A job with the shown steps, which passes on the window's use of the CPU engine and its memory
/// limit.
JobSpec jobWithShownSteps(const Session& session);

/// Makes the job load the whole scan from its files, with the user's geometry and optionally the
/// imported labels. Throws an `Error` if the scan's or the labels' files are not known.
void setInput(JobSpec& job, const Snapshot& document, bool withLabels);

/// Writes the job into `folder`, and returns the arguments with which `voxelsmith-cli` runs it.
QStringList argumentsFor(const JobSpec& job, const QTemporaryDir& folder);

}  // namespace vxs::ui
