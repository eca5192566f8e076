#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <vector>

#include "volume/io/files/input_file.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

class CompressedInput final : public ByteSource {
 public:
  CompressedInput(const Path& path, std::uint64_t start)
      : file_(path), start_(start), next_(start) {
    constexpr int kEitherWrapper = 32;
    file_.requireLength(start);
    if (inflateInit2(&stream_, MAX_WBITS + kEitherWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~CompressedInput() override { inflateEnd(&stream_); }

  const Path& path() const override { return file_.path(); }

  void read(std::uint64_t offset, std::span<std::byte> out) override {
    if (offset < position_) rewind();
    std::vector<std::byte> skipped(std::min<std::uint64_t>(offset - position_, kChunk));
    while (position_ < offset) {
      fill(std::span(skipped).first(std::min<std::uint64_t>(offset - position_, kChunk)));
    }
    fill(out);
    // If the stream ends here, read on to its checksum, which is the only check on the voxels.
    while (!ended_ && inflateSome({}) != Z_BUF_ERROR) {
    }
  }

  void requireLength(std::uint64_t length) const override {
    if (length / limits::kMaxCompressionRatio > file_.size() - start_) {
      throw FileError(path(),
                      fmt::format("the file is truncated: its {} bytes cannot inflate to {}",
                                  file_.size(), length));
    }
  }

  // Bytes after the end of the compressed stream are not data, so they do not count.
  bool isLongerThan(std::uint64_t length) override {
    std::array<std::byte, 1> next{};
    while (!ended_ && position_ <= length) inflateSome(next);
    return position_ > length;
  }

 private:
  static constexpr std::size_t kChunk = 1 << 18;

  void rewind() {
    inflateReset(&stream_);
    stream_.avail_in = 0;
    next_ = start_;
    position_ = 0;
    ended_ = false;
  }

  void fill(std::span<std::byte> out) {
    while (!out.empty()) {
      if (ended_) inflateReset(&stream_);  // gzip files may be joined end to end
      const std::uint64_t before = position_;
      inflateSome(out.first(std::min<std::size_t>(out.size(), 1U << 30)));
      out = out.subspan(position_ - before);
    }
  }

  int inflateSome(std::span<std::byte> out) {
    if (stream_.avail_in == 0) {
      const std::size_t length = std::min<std::uint64_t>(kChunk, file_.size() - next_);
      if (length == 0)
        throw FileError(path(), "the file is truncated: its compressed data ends early");
      file_.read(next_, std::as_writable_bytes(std::span(input_).first(length)));
      next_ += length;
      stream_.next_in = input_.data();
      stream_.avail_in = static_cast<uInt>(length);
    }
    Bytef unused = 0;  // zlib rejects a null output pointer, even with a length of 0
    stream_.next_out = out.empty() ? &unused : reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    stream_.next_out = nullptr;
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw FileError(path(), fmt::format("the compressed data is damaged ({})",
                                          stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    position_ += out.size() - stream_.avail_out;
    ended_ = status == Z_STREAM_END;
    return status;
  }

  InputFile file_;
  std::uint64_t start_;
  std::uint64_t next_;          ///< The file offset of the first byte not yet given to zlib.
  std::uint64_t position_ = 0;  ///< The current offset in the inflated data.
  bool ended_ = false;
  z_stream stream_{};
  std::vector<Bytef> input_ = std::vector<Bytef>(kChunk);
};

}  // namespace

std::unique_ptr<ByteSource> openCompressed(const Path& path, std::uint64_t offset) {
  return std::make_unique<CompressedInput>(path, offset);
}

std::unique_ptr<ByteSource> openInflating(const Path& path) {
  auto file = std::make_unique<InputFile>(path);
  return file->head(3) == "\x1F\x8B\x08" ? openCompressed(path) : std::move(file);
}

}  // namespace vxs
