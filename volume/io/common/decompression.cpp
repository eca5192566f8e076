#include "volume/io/common/decompression.hpp"

#include <blosc.h>
#include <fmt/format.h>
#include <libdeflate.h>
#include <lzf.h>
#include <zstd.h>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

using Bytes = std::span<const std::byte>;

/// Decompresses a Blosc chunk, skipping the blocks outside `wanted` where possible.
bool unpackBlosc(Bytes in, std::span<std::byte> out, ByteRange wanted) {
  std::size_t bytes = 0;
  if (blosc_cbuffer_validate(in.data(), in.size(), &bytes) != 0 || bytes != out.size())
    return false;
  std::size_t item = 0;
  int flags = 0;
  blosc_cbuffer_metainfo(in.data(), &item, &flags);
  if (wanted.length == bytes || item == 0 || wanted.offset % item != 0 || wanted.length % item != 0)
    return blosc_decompress_ctx(in.data(), out.data(), bytes, 1) == static_cast<int>(bytes);
  return blosc_getitem(in.data(), static_cast<int>(wanted.offset / item),
                       static_cast<int>(wanted.length / item),
                       &out[wanted.offset]) == static_cast<int>(wanted.length);
}

bool inflate(Bytes in, std::span<std::byte> out, decltype(&libdeflate_gzip_decompress) function) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  return function(state.get(), in.data(), in.size(), out.data(), out.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

}  // namespace

std::span<std::byte> Buffer::resize(std::size_t bytes) {
  if (bytes > capacity_) {
    *this = {};
    bytes_.reset(static_cast<std::byte*>(std::malloc(bytes)));
    if (!bytes_)
      throw OutOfMemory(fmt::format("out of memory: its chunks need {}", formatBytes(bytes)));
    capacity_ = bytes;
  }
  return {bytes_.get(), bytes};
}

bool unpack(Compressor compressor, Bytes in, std::span<std::byte> out, ByteRange wanted) {
  if (compressor == Compressor::Blosc) return unpackBlosc(in, out, wanted);
  if (compressor == Compressor::Lzf)
    return lzf_decompress(in.data(), static_cast<unsigned>(in.size()), out.data(),
                          static_cast<unsigned>(out.size())) == out.size();
  if (compressor == Compressor::Zstd)
    return ZSTD_decompress(out.data(), out.size(), in.data(), in.size()) == out.size();
  return inflate(
      in, out,
      compressor == Compressor::Gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress);
}

}  // namespace vxs
