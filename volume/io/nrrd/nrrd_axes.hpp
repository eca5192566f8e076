#pragma once

#include "volume/io/common/array_axes.hpp"
#include "volume/io/common/text_header.hpp"

namespace vxs {

struct NrrdAxes {
  ArrayAxes axes;
  std::vector<double> seconds;  ///< The time of each time point; empty if unknown.
};

/// Works out what each axis of a NRRD file is, and sets the size and geometry of `header`.
NrrdAxes readNrrdAxes(const TextHeader& fields, VolumeHeader& header);

}  // namespace vxs
