#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "volume/io/common/stored_type.hpp"
#include "volume/io/zarr/codecs.hpp"
#include "volume/model/sample_type.hpp"

namespace vxs::zarr {

class Node;

/// A number for each axis of an array, in the order of its metadata.
using Indices = std::vector<std::int64_t>;

/// Describes shards: files that each hold several chunks and an index of their offsets.
struct Sharding {
  Indices chunks;  ///< The number of chunks in one shard, along each axis.
  std::size_t indexBytes = 0;
  Codecs indexCodecs;
  std::endian indexOrder = std::endian::little;
  bool indexAtEnd = true;
};

/// An array's metadata, checked: it has 2 to 5 axes, and no product of a chunk's sides overflows.
struct Array {
  Path folder;
  Indices shape;
  std::vector<std::string> axisNames;  ///< The name of each axis, or an empty list.

  StoredType stored{SampleType::Uint8};
  double fill = 0;  ///< The value of missing chunks, which the type can hold.

  Indices chunk;    ///< The shape of a chunk; with sharding, of an inner chunk.
  Indices strides;  ///< The stride of each axis in a decoded chunk, in samples.
  std::size_t chunkBytes = 0;
  Codecs codecs;
  std::optional<Sharding> sharding;

  std::string keyPrefix;
  char separator = '/';
};

/// Parses an array's metadata. Throws a `FileError` if it is damaged or not supported.
Array arrayOf(const Node& node);

/// Zarr 2's name for a little-endian type, such as `<u2`.
std::string typeCodeOf(SampleType type);

}  // namespace vxs::zarr
