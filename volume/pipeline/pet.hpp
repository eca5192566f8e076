#pragma once

#include "volume/ops/step.hpp"

namespace vxs {

/// A `suv` step for the scan and for each of its other images that is a PET whose tags allow one.
Steps suvStepsFor(const Scan& scan);

}  // namespace vxs
