#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/state.hpp"
#include "volume/io/files/output_files.hpp"

namespace vxs {

/// Throws a `UsageError` unless `path` names a format for transforms.
void checkTransformName(const Path& path);
/// Throws a `UsageError` unless the transform of `image` can be written to `path`. The state may be
/// an outline.
void checkTransform(const State& state, const std::string& image, const Path& path);

/// Writes the transform from the scan to `image`: as ITK's text, or as a displacement field on the
/// scan's grid. `path` gives the format.
void writeTransform(const ExecutionContext& context, const State& state, const std::string& image,
                    const Path& path, ByteSink& file);

}  // namespace vxs
