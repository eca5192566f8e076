#pragma once

// Wrappers of DCMTK's parser that prevent stack overflow on deeply nested sequences.

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include "volume/core/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::dicom {

/// Parses a file, up to the element `end` if one is given. Long values are loaded lazily.
OFCondition parseFile(const Path& path, DcmFileFormat& file,
                      const DcmTagKey& end = DCM_UndefinedTagKey);
/// Parses a bare data set in explicit little endian.
OFCondition parseBytes(std::string_view bytes, DcmDataset& data);

/// Whether a transfer syntax is High-Throughput JPEG 2000. DCMTK does not know it, so `parseFile`
/// presents it as JPEG 2000, whose decoder reads both.
inline bool isHighThroughput(std::string_view syntax) {
  return isAmong(syntax, "1.2.840.10008.1.2.4.201,1.2.840.10008.1.2.4.202,1.2.840.10008.1.2.4.203");
}

}  // namespace vxs::dicom
