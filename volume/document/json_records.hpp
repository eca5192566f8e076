#pragma once

#include "volume/document/source.hpp"
#include "volume/io/raw/raw_json.hpp"

// The small records of a workspace as JSON. What is written here is a file format: keys may be
// added, but not changed. Readers throw a `Json::exception` or `std::invalid_argument` for a
// damaged record.
namespace vxs {

// NOLINTBEGIN(readability-identifier-naming): the library looks up `to_json` and `from_json`.
/// A source link is stored without its paths.
void to_json(SortedJson& json, const SourceLink& link);
void from_json(const SortedJson& json, SourceLink& link);
void to_json(SortedJson& json, const Fingerprint& fingerprint);
void from_json(const SortedJson& json, Fingerprint& fingerprint);
/// Imported labels are stored without their voxels.
void to_json(SortedJson& json, const ImportedLabels& labels);
void from_json(const SortedJson& json, ImportedLabels& labels);
// NOLINTEND(readability-identifier-naming)

namespace records {

using Json = SortedJson;

glm::dvec3 toSpacing(const Json& json);
glm::dmat3 toDirection(const Json& json);

/// Encodes the scan's metadata that is not in its voxels, fingerprint or DICOM attributes.
Json detailsOf(const Scan& scan);
void readDetails(const Json& json, std::string_view dicomAttributes, Scan& scan);

}  // namespace records
}  // namespace vxs
