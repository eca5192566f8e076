#pragma once

#include <dcmtk/dcmdata/dcfilefo.h>

#include "volume/io/files/input_file.hpp"

// Wrappers of DCMTK's parser that prevent stack overflow on deeply nested sequences.
namespace vxs::dicom {

/// Parses a file, up to the element `end` if one is given. Long values are loaded lazily.
OFCondition parseFile(const Path& path, DcmFileFormat& file,
                      const DcmTagKey& end = DCM_UndefinedTagKey);
/// Parses a bare data set in explicit little endian.
OFCondition parseBytes(std::string_view bytes, DcmDataset& data);

}  // namespace vxs::dicom
