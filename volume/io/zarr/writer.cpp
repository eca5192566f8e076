#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

#include "volume/io/zarr/codecs.hpp"
#include "volume/io/zarr/metadata_writer.hpp"
#include "volume/io/zarr/node.hpp"
#include "volume/io/zarr/zarr.hpp"

namespace vxs::zarr {
namespace {

using Bytes = std::span<const std::byte>;

struct ChunkBuffers {
  Buffer chunk;
  Buffer compressed;
};
using PerThreadBuffers = tbb::enumerable_thread_specific<ChunkBuffers>;

bool isAllZero(Bytes bytes) {
  return bytes.front() == std::byte{0} &&
         std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

/// Gathers the slices of one level, and writes each row of chunks when it is complete.
class ArrayWriter {
 public:
  ArrayWriter(const StagedTree& store, Path folder, const PyramidLevel& level, SampleType type)
      : store_(store),
        folder_(std::move(folder)),
        size_(level.size),
        chunk_(level.chunk),
        sampleBytes_(bytesOf(type)) {}

  std::size_t sliceBytes() const { return voxelCount({size_.x, size_.y, 1}) * sampleBytes_; }

  /// Returns the buffer for the next slice. Filling it in place saves `add` a copy.
  std::span<std::byte> nextSlice() {
    return row().subspan(z_ % chunk_.z * sliceBytes(), sliceBytes());
  }

  void add(Bytes slice, PerThreadBuffers& threadBuffers) {
    if (chunk_.z > 1 && slice.data() != nextSlice().data())
      std::ranges::copy(slice, nextSlice().begin());
    const int z = z_++;
    if (z_ % chunk_.z != 0 && z_ != size_.z) return;
    const Bytes slices = chunk_.z > 1 ? row() : slice;
    const int across = ceilDiv(size_.x, chunk_.x);
    tbb::parallel_for(0, across * ceilDiv(size_.y, chunk_.y), [&](int i) {
      writeChunk({i % across, i / across, z / chunk_.z}, slices, threadBuffers.local());
    });
  }

 private:
  std::span<std::byte> row() { return row_.resize(chunk_.z * sliceBytes()); }

  void writeChunk(Int3 place, Bytes slices, ChunkBuffers& buffers) const {
    const Int3 corner{place.x * chunk_.x, place.y * chunk_.y, place.z * chunk_.z};
    const Int3 left = size_ - corner;
    const Int3 sides{std::min(left.x, chunk_.x), std::min(left.y, chunk_.y),
                     std::min(left.z, chunk_.z)};
    const auto chunk = buffers.chunk.resize(voxelCount(chunk_) * sampleBytes_);
    if (sides != chunk_) std::ranges::fill(chunk, std::byte{0});
    for (int z = 0; z < sides.z; ++z) {
      for (int y = 0; y < sides.y; ++y) {
        std::memcpy(&chunk[linearIndex({0, y, z}, chunk_) * sampleBytes_],
                    &slices[linearIndex({corner.x, corner.y + y, z}, size_) * sampleBytes_],
                    sides.x * sampleBytes_);
      }
    }
    if (isAllZero(chunk)) return;  // an absent chunk reads as the fill value, 0
    store_.add(folder_ / fmt::format("{}/{}/{}", place.z, place.y, place.x),
               compressWithBlosc(chunk, sampleBytes_, buffers.compressed));
  }

  const StagedTree& store_;
  Path folder_;
  Int3 size_;
  Int3 chunk_;
  std::size_t sampleBytes_;
  Buffer row_;
  int z_ = 0;
};

/// Names what a store would lose if an image, its labels or both replaced it; empty if nothing.
std::string lostFrom(const Path& store, bool writesImage, bool writesLabels) {
  const Node root(store);
  if (!writesImage && member(root.ome(), "image-label").is_null()) return "an image";
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(store / "labels", absent)) {
    const Path inner = entry.path().lexically_relative(store);
    if (entry.is_directory() && !(writesImage && writesLabels && inner == kInnerLabels))
      return "the labels " + displayName(inner);
  }
  for (const auto& entry : std::filesystem::directory_iterator(store, absent)) {
    const std::string name = entry.path().filename();
    const bool isLevel = isStore(entry.path()) && !member(root.ome(), "multiscales").is_null() &&
                         Node(entry.path()).isArray();
    if (!root.isArray() && !isLevel && !name.starts_with('.') && name != "labels" &&
        name != "zarr.json")
      return displayName(name);
  }
  return {};
}

class ImageWriter final : public VolumeWriter {
 public:
  explicit ImageWriter(const StagedTree& store) : store_(store) {}

  std::size_t bufferBytes(Int3 size, Role role) const override {
    // The coarser pyramid levels together buffer no more than the finest level does.
    const std::int64_t sample = role == Role::Labels ? sizeof(Level) : sizeof(float);
    return std::min(kWriterBytes, 2 * kDeepestChunk * sample * size.x * size.y);
  }

  void checkDestination(Role role) const override {
    if (!isStore(store_.target())) return;
    const std::string lost =
        lostFrom(store_.target(), role == Role::Intensities || store_.isShared(),
                 role == Role::Labels || store_.isShared());
    if (lost.empty()) return;
    throw FileError(store_.name(),
                    fmt::format("the store holds {}, which replacing it would lose.\n"
                                "Choose another name. To write an image with its labels, give -o "
                                "and --labels the same one.",
                                lost));
  }

  void begin(const OutputHeader& header) override {
    const Path folder = header.role == Role::Labels && store_.isShared() ? kInnerLabels : "";
    const std::vector<PyramidLevel> levels = planPyramid(header);
    writeMetadata(store_, folder, header, levels);
    for (std::size_t i = 0; i < levels.size(); ++i) {
      arrays_.emplace_back(store_, folder / std::to_string(i), levels[i], header.type);
      if (i > 0) downsamplers_.push_back(makeDownsampler(header, levels[i - 1], levels[i]));
    }
  }

  void write(Bytes samples) override {
    const std::size_t sliceBytes = arrays_.front().sliceBytes();
    for (; !samples.empty(); samples = samples.subspan(sliceBytes)) {
      Bytes slice = samples.first(sliceBytes);
      arrays_.front().add(slice, threadBuffers_);
      for (std::size_t level = 1; level < arrays_.size(); ++level) {
        const auto coarser = arrays_[level].nextSlice();
        if (!downsamplers_[level - 1](slice, coarser)) break;
        arrays_[level].add(coarser, threadBuffers_);
        slice = coarser;
      }
    }
  }

  std::optional<std::string> finish() override {
    arrays_.clear();
    downsamplers_.clear();
    threadBuffers_.clear();
    return std::nullopt;
  }

 private:
  const StagedTree& store_;
  std::vector<ArrayWriter> arrays_;
  std::vector<Downsampler> downsamplers_;  ///< Entry n downsamples level n to n + 1.
  PerThreadBuffers threadBuffers_;
};

}  // namespace

std::unique_ptr<VolumeWriter> makeWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<ImageWriter>(
      files.createTree(withoutSlash(path), {"a Zarr store", isStore}));
}

}  // namespace vxs::zarr
