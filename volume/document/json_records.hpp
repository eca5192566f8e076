#pragma once

#include "volume/document/source.hpp"
#include "volume/io/files/json.hpp"

// The small records of a workspace as JSON. What is written here is a file format: keys may be
// added, but not changed. Readers throw a `Json::exception` or `std::invalid_argument` for a
// damaged record.
namespace vxs::records {

using Json = SortedJson;

/// Text that is not UTF-8 is written with replacement characters.
std::string toText(const Json& json, int indent = -1);

/// Encodes arbitrary bytes, such as a path: as a string if printable UTF-8, else as numbers.
Json ofBytes(const std::string& bytes);
std::string toBytes(const Json& json);

Json of(Int3 size);
Int3 toSize(const Json& json);
Json of(const glm::dvec3& vector);
glm::dvec3 toPoint(const Json& json);
glm::dvec3 toSpacing(const Json& json);
Json of(const glm::dmat3& direction);
glm::dmat3 toDirection(const Json& json);

/// Encodes a source link, except for its paths.
Json of(const SourceLink& link);
SourceLink toLink(const Json& json);
Json of(const Fingerprint& fingerprint);
Fingerprint toFingerprint(const Json& json);
/// Encodes the metadata of imported labels, but not their voxels.
Json of(const ImportedLabels& labels);
ImportedLabels toImportedLabels(const Json& json);

/// Encodes the scan's metadata that is not in its voxels, fingerprint or DICOM attributes.
Json detailsOf(const Scan& scan);
void readDetails(const Json& json, std::string_view dicomAttributes, Scan& scan);

}  // namespace vxs::records
