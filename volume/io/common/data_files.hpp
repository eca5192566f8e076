#pragma once

#include "volume/io/common/packed_array.hpp"
#include "volume/io/common/text_header.hpp"

namespace vxs {

/// The files that the field `name` of a NRRD or MetaImage header gives: one name, `LIST` with a
/// name on each line that follows, or a pattern such as `slice%03d.raw 1 100 1` with its first
/// number, last number and step. A pattern alone counts from 1 to `count`.
std::vector<Path> dataFilesOf(const TextHeader& fields, const std::string& name,
                              std::int64_t count);

/// Finds the samples in one data file, which should hold `bytes` bytes of them.
using DataOpener = std::function<PackedData(const Path& file, std::uint64_t bytes)>;

/// Presents `files`, which hold equal shares of `bytes` bytes, as one run of samples. Only one is
/// open at a time. `header` is named in errors.
PackedData joinDataFiles(const Path& header, const std::vector<Path>& files, std::uint64_t bytes,
                         const DataOpener& open);

/// Opens uncompressed samples that start at `offset`, or that end with the file if that is -1.
PackedData openUncompressed(const Path& file, std::int64_t offset, std::uint64_t bytes,
                            const StoredType& stored);

/// Parses `count` samples that are written as text from `offset`, into memory.
PackedData parseTextSamples(const Path& file, std::uint64_t offset, std::uint64_t count,
                            const StoredType& stored);

}  // namespace vxs
