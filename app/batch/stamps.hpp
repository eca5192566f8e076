#pragma once

#include "app/request.hpp"

// Short texts that change when what they stand for does. They go by the sizes and times of files,
// so that a second run need not read a cohort to learn that it is the same.
namespace vxs::app::batch {

/// Of the program's version, the steps, the options that shape results, and the input's files.
std::string stampOfWork(const Request& request, Progress& progress);

/// Of a file, or of a folder with all in it. Moving it or changing its permissions keeps the stamp.
std::string stampOfOutput(const Path& path, const Progress& progress);
/// The same by the files' contents, so that a copy keeps it too. It reads them.
std::string checksumOfOutput(const Path& path);

}  // namespace vxs::app::batch
