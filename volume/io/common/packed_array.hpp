#pragma once

#include "volume/io/common/array_axes.hpp"

namespace vxs {

/// Whether an array's samples are the last thing in their file.
enum class DataEnd { EndsFile, MoreFollows };

/// Samples that lie one after the other from `offset`, as in raw, NIfTI and NRRD files.
struct PackedData {
  std::shared_ptr<ByteSource> source;
  std::uint64_t offset = 0;
  StoredType stored = {};
  DataEnd end = DataEnd::EndsFile;
};

/// Opens the volumes of `volumesOfArray`. A volume gets a defect if the data is too short for it,
/// or longer than it should be.
VolumeReaders openPackedArray(VolumeHeader shared, const ArrayAxes& axes, const PackedData& data,
                              const VolumeDescriber& describe = {});

/// The bytes that an array of checked size takes.
std::uint64_t bytesOfArray(const ArrayAxes& axes, const StoredType& stored);

}  // namespace vxs
