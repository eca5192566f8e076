#pragma once

#include "volume/model/transform.hpp"

namespace vxs {

/// One transform as ITK stores it in any of its formats.
struct ItkRecord {
  std::string type;  ///< Such as `Euler3DTransform_double_3_3`.
  std::vector<double> parameters = {};
  std::vector<double> fixedParameters = {};
};

/// The transform of a file's records: a single one, or a composite and its parts. Throws
/// `std::invalid_argument` with a clause that says what is wrong.
Transform transformOf(const std::vector<ItkRecord>& records);

}  // namespace vxs
