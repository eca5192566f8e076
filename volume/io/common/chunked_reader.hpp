#pragma once

#include "volume/io/common/decompression.hpp"
#include "volume/io/common/reader.hpp"

namespace vxs {

/// A reader for a file in which several slices cost as much to decode as one, such as a row of
/// chunks. It reads ahead into a cache of at most 128 MiB.
class ChunkedReader : public VolumeReader {
 public:
  /// `depth` is the number of slices that are decoded together.
  ChunkedReader(VolumeHeader header, std::int64_t depth);

  void read(Slices slices, std::span<std::byte> out) final;
  void readBox(const Box& box, std::span<std::byte> out) final;
  std::size_t bufferBytes() const override;

 private:
  /// Fills `out` with a box of the volume, in the host's byte order.
  virtual void decode(const Box& box, std::span<std::byte> out) = 0;

  std::size_t bytesIn(int slices) const;
  Box areaIn(Slices slices) const;
  /// Reads at least the first of `slices`, using the read-ahead cache. Returns how many were read.
  int readSome(Slices slices, bool mayCache, std::span<std::byte> out);

  int depth_;
  bool wasRead_ = false;
  Buffer cacheBuffer_;
  Box area_;  ///< The x and y extent of the last request.
  Slices cached_;
  std::span<std::byte> cache_;  ///< The cached samples, valid while `cached_` has slices.
};

}  // namespace vxs
