#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

Format niftiFormat();

/// Whether the file is NIfTI with the intent "displacement vector", whose components are in RAS.
/// ITK writes its fields with the intent "vector", in LPS.
bool holdsRasDisplacements(const Path& path);

}  // namespace vxs
