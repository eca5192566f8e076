#pragma once

#include "volume/io/common/format.hpp"

namespace vxs::hdf5 {

/// HDF5 files of arrays, and NeXus.
Format format();

}  // namespace vxs::hdf5
