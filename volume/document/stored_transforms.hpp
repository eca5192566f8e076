#pragma once

#include "volume/document/json_records.hpp"
#include "volume/io/files/archive.hpp"
#include "volume/ops/step.hpp"

// A workspace's transforms: what its `register` steps found, and the fields that its steps read.
namespace vxs::records {

/// Adds the transforms to the archive, and their records to `manifest`.
void addTransforms(const Registrations& registrations, const Steps& steps, ArchiveWriter& archive,
                   Json& manifest);
Registrations readRegistrations(const ArchiveReader& archive, const Json& manifest);
/// The stored copy of the transform file with this digest, if there is one.
std::optional<Transform> readTransformFile(const ArchiveReader& archive, const Json& manifest,
                                           const std::string& digest);

}  // namespace vxs::records
