#pragma once

#include "volume/ops/parameter.hpp"

namespace vxs {

/// Reads the file that `text` names, or the transform that it embeds. Throws a `UsageError`.
TransformFile parseTransformFile(const std::string& text, const FileContext& files);
/// The text, without quotes, that gives this transform even if its file changes: the matrix, or for
/// a field its digest and its absolute path.
std::string embeddedTextOf(const TransformFile& file);

}  // namespace vxs
