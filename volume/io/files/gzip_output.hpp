#pragma once

#include "volume/io/files/output_files.hpp"

namespace vxs {

/// Compresses on all cores into one gzip member. Joined members would be simpler, but some readers
/// of scans stop after the first. The file's bytes do not depend on how the data was cut into
/// writes, and so not on the number of cores either.
class GzipOutput final : public ByteSink {
 public:
  /// The header and the checksum that enclose the deflate stream.
  enum class Wrapper { Gzip, Zlib };

  explicit GzipOutput(ByteSink& file, Wrapper wrapper = Wrapper::Gzip);

  /// Compresses `bytes`. Writes of several megabytes are needed to keep all cores busy.
  void write(std::span<const std::byte> bytes) override;
  /// Ends the stream. The file is incomplete without it.
  void finish();
  /// The number of bytes that were written, once the stream has ended.
  std::uint64_t length() const { return length_; }

 private:
  void compress(std::span<const std::byte> bytes, std::span<const std::byte> more);

  ByteSink& file_;
  std::vector<std::byte> held_;  ///< The start of a chunk that is not yet whole.
  bool isGzip_;
  std::uint32_t checksum_;
  std::uint64_t length_ = 0;
};

}  // namespace vxs
