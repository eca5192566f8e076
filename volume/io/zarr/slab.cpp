#include "volume/io/zarr/slab.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "volume/io/common/reader.hpp"

namespace vxs::zarr {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDecodingBytes = 128 << 20;

using Triple = std::array<std::int64_t, 3>;

/// Finds and decodes the chunks of an array, for one thread. It keeps the last shard open.
class ChunkSource {
 public:
  explicit ChunkSource(const Array& array) : array_(array) {}

  /// The most memory that one `ChunkSource` holds for this array.
  static std::size_t bytesFor(const Array& array) {
    return 2 * array.chunkBytes + (array.sharding ? array.sharding->indexBytes : 0);
  }

  /// The `wanted` bytes of the chunk at a place in the grid of chunks, valid until the next call.
  /// Empty if that chunk was never written.
  std::span<const std::byte> read(const Indices& place, ByteRange wanted) {
    if (!array_.sharding) {
      open(place);
      if (!file_) return {};
      return decoder_.decode(*file_, {0, file_->size()}, array_.codecs, array_.chunkBytes, wanted);
    }
    const Sharding& sharding = *array_.sharding;
    Indices shard = place;
    std::size_t entry = 0;
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
      shard[axis] /= sharding.chunks[axis];
      entry = entry * sharding.chunks[axis] + place[axis] % sharding.chunks[axis];
    }
    if (shard != filePlace_) {
      open(shard);
      if (file_) readIndex(sharding);
    }
    if (!file_) return {};
    ByteRange stored;
    std::memcpy(&stored, &index_[entry * sizeof(stored)], sizeof(stored));
    if (sharding.indexOrder != std::endian::native)
      stored = {__builtin_bswap64(stored.offset), __builtin_bswap64(stored.length)};
    if (stored.offset == UINT64_MAX && stored.length == UINT64_MAX) return {};
    if (stored.offset > file_->size() || stored.length > file_->size() - stored.offset)
      throw FileError(file_->path(), "the shard is damaged: its index points past its end");
    return decoder_.decode(*file_, stored, array_.codecs, array_.chunkBytes, wanted);
  }

 private:
  void open(const Indices& filePlace) {
    const Path path =
        array_.folder / fmt::format("{}{}", array_.keyPrefix,
                                    fmt::join(filePlace, std::string_view(&array_.separator, 1)));
    // A broken link, or a file that may not be read, is a fault and not an empty chunk.
    std::error_code ignored;
    const bool missing = fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
    file_ = missing ? nullptr : std::make_unique<InputFile>(path);
    filePlace_ = filePlace;
  }

  void readIndex(const Sharding& sharding) {
    const std::uint64_t length =
        sharding.indexBytes + sharding.indexCodecs.outerChecksums * kChecksumBytes;
    file_->requireLength(length);
    index_ =
        indexDecoder_.decode(*file_, {sharding.indexAtEnd ? file_->size() - length : 0, length},
                             sharding.indexCodecs, sharding.indexBytes, {0, sharding.indexBytes});
  }

  const Array& array_;
  Indices filePlace_;
  std::unique_ptr<InputFile> file_;  ///< Null if no file exists at `filePlace_`.
  Decoder indexDecoder_;
  std::span<const std::byte> index_;
  Decoder decoder_;
};

/// Fills `row` with samples that lie `stride` samples apart.
void copyRow(const Array& array, const std::byte* from, std::int64_t stride,
             std::span<std::byte> row) {
  if (stride == 1) {
    std::memcpy(row.data(), from, row.size());
  } else {
    withSampleType(array.stored.type, [&](auto sample) {
      for (std::size_t at = 0; at < row.size(); at += sizeof(sample))
        std::memcpy(&row[at], from + at * stride, sizeof(sample));
    });
  }
  toSamples(row, array.stored);
}

void fillRow(const Array& array, std::span<std::byte> row) {
  withSampleType(array.stored.type, [&]<typename Sample>(Sample) {
    const auto fill = static_cast<Sample>(array.fill);
    for (std::size_t at = 0; at < row.size(); at += sizeof(fill))
      std::memcpy(&row[at], &fill, sizeof(fill));
  });
}

/// The chunks that a slab touches, numbered so that those of one shard follow each other.
class SlabChunks {
 public:
  SlabChunks(const Selection& selection, const Box& slab, std::span<std::byte> out)
      : selection_(selection), array_(*selection.array), slab_(slab), out_(out) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t side = selection.chunkSide(axis);
      first_[axis] = slab_.origin[axis] / side;
      const std::int64_t chunks = (slab_.end()[axis] - 1) / side + 1 - first_[axis];
      group_[axis] = array_.sharding && axis < 2
                         ? std::min(chunks, array_.sharding->chunks[selection.axes[axis]])
                         : 1;
      groups_[axis] = (chunks - 1) / group_[axis] + 1;
      count_ *= groups_[axis] * group_[axis];
    }
  }

  std::int64_t count() const { return count_; }

  void decode(std::int64_t number, ChunkSource& source) const {
    Triple place = first_;
    for (int axis = 0; axis < 3; number /= group_[axis++]) place[axis] += number % group_[axis];
    for (int axis = 0; axis < 3; number /= groups_[axis++])
      place[axis] += number % groups_[axis] * group_[axis];

    Indices corner = selection_.at;
    Triple low{};
    Triple sides{};
    Triple strides{};
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t side = selection_.chunkSide(axis);
      low[axis] = std::max<std::int64_t>(place[axis] * side, slab_.origin[axis]);
      sides[axis] = std::min<std::int64_t>((place[axis] + 1) * side, slab_.end()[axis]) - low[axis];
      if (sides[axis] < 1) return;  // the shard reaches past the volume
      strides[axis] = along(array_.strides, selection_.axes[axis], 0);
      if (selection_.axes[axis] != kNoAxis) corner[selection_.axes[axis]] = low[axis];
    }
    copy(fetch(std::move(corner), sides, strides, source), strides, low, sides);
  }

 private:
  /// Returns the decoded bytes from the first to the last sample of a box within one chunk.
  std::span<const std::byte> fetch(Indices corner, const Triple& sides, const Triple& strides,
                                   ChunkSource& source) const {
    std::uint64_t first = 0;
    for (std::size_t axis = 0; axis < corner.size(); ++axis) {
      first += corner[axis] % array_.chunk[axis] * array_.strides[axis];
      corner[axis] /= array_.chunk[axis];
    }
    std::uint64_t samples = 1;
    for (int axis = 0; axis < 3; ++axis) samples += (sides[axis] - 1) * strides[axis];
    return source.read(corner, {first * sampleBytes_, samples * sampleBytes_});
  }

  void copy(std::span<const std::byte> samples, const Triple& strides, const Triple& low,
            const Triple& sides) const {
    for (std::int64_t z = 0; z < sides[2]; ++z) {
      for (std::int64_t y = 0; y < sides[1]; ++y) {
        const std::int64_t start =
            ((low[2] + z - slab_.origin.z) * slab_.size.y + low[1] + y - slab_.origin.y) *
                slab_.size.x +
            low[0] - slab_.origin.x;
        const auto row = out_.subspan(start * sampleBytes_, sides[0] * sampleBytes_);
        if (samples.empty()) {
          fillRow(array_, row);
        } else {
          copyRow(array_, &samples[(z * strides[2] + y * strides[1]) * sampleBytes_], strides[0],
                  row);
        }
      }
    }
  }

  const Selection& selection_;
  const Array& array_;
  std::size_t sampleBytes_ = bytesOf(array_.stored.type);
  Box slab_;
  std::span<std::byte> out_;
  Triple first_{};
  Triple group_{};  ///< The chunks in a group, which is decoded in turn from one shard.
  Triple groups_{};
  std::int64_t count_ = 1;
};

std::int64_t workersFor(const Array& array) {
  const auto fitting = static_cast<std::int64_t>(kDecodingBytes / ChunkSource::bytesFor(array));
  return std::clamp<std::int64_t>(fitting, 1, tbb::this_task_arena::max_concurrency());
}

}  // namespace

std::size_t bytesToDecode(const Array& array) {
  return workersFor(array) * ChunkSource::bytesFor(array);
}

void decodeBox(const Selection& selection, const Box& box, std::span<std::byte> out) {
  const Array& array = *selection.array;
  // Check the folder first, or every chunk of a deleted array would read as an empty one.
  if (std::error_code ignored; !std::filesystem::is_directory(array.folder, ignored))
    throw FileError(array.folder, "the array is no longer there");
  const SlabChunks chunks(selection, box, out);
  const std::int64_t workers = std::min(workersFor(array), chunks.count());
  std::atomic<std::int64_t> next = 0;
  tbb::parallel_for(std::int64_t{0}, workers, [&](std::int64_t /*worker*/) {
    ChunkSource source(array);
    for (std::int64_t number = next++;
         number < chunks.count() && !tbb::is_current_task_group_canceling(); number = next++)
      chunks.decode(number, source);
  });
}

}  // namespace vxs::zarr
