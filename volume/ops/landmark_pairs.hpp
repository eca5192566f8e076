#pragma once

#include "volume/ops/step.hpp"

namespace vxs {

/// The points of a `landmarks` step, in the patient.
struct LandmarkPairs {
  /// `source` is the grid that the step's points refer to.
  LandmarkPairs(const Step& step, const Grid& source);

  /// The transform from the scan to the image as it lies before the step.
  glm::dmat4 fit() const;
  double rmsError() const;

  Points fixed;
  Points moving;  ///< It has as many points as `fixed`; any others are left out.
  std::string type;
};

}  // namespace vxs
