#pragma once

#include "app/common/request.hpp"

// Fingerprints that detect changed inputs and outputs. They use file sizes and times, so that a
// second run need not read a whole cohort to learn that it is unchanged.
namespace vxs::app::batch {

/// Hashes the program's version, the steps, the options that affect results, and the input files.
std::string inputFingerprint(const Request& request, Progress& progress);

/// Fingerprints a file or a folder tree. Moving it or changing its permissions has no effect.
std::string outputFingerprint(const Path& path, const Progress& progress);
/// Hashes the contents of a file or a folder tree, so that a copy has the same checksum.
std::string checksumOfOutput(const Path& path);

}  // namespace vxs::app::batch
