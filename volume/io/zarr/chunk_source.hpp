#pragma once

#include "volume/io/zarr/array.hpp"

namespace vxs::zarr {

/// Finds and decodes the chunks of an array, for one thread. It keeps the last shard open.
class ChunkSource {
 public:
  explicit ChunkSource(const Array& array) : array_(array) {}

  /// The most memory that one `ChunkSource` holds for this array.
  static std::size_t bytesFor(const Array& array);

  /// The `wanted` bytes of the chunk at a place in the grid of chunks, valid until the next call.
  /// Empty if that chunk was never written.
  std::span<const std::byte> read(const Indices& place, ByteRange wanted);

 private:
  void open(const Indices& filePlace);
  void readIndex(const Sharding& sharding);

  const Array& array_;
  Indices filePlace_;
  std::unique_ptr<InputFile> file_;  ///< Null if no file exists at `filePlace_`.
  Decoder indexDecoder_;
  std::span<const std::byte> index_;
  Decoder decoder_;
};

}  // namespace vxs::zarr
