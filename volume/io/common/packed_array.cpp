#include "volume/io/common/packed_array.hpp"

#include <fmt/format.h>

#include "volume/io/common/chunked_reader.hpp"

namespace vxs {
namespace {

/// The extra bytes tolerated after the data, as an editor may have appended a line break.
constexpr std::uint64_t kSpareBytes = 2;

/// Where one volume lies in an array.
struct PackedVolume {
  PackedData data;  ///< Its offset is that of the volume's first voxel.
  Strides strides;
  std::uint64_t endOfArray = 0;
  std::string tooLong;  ///< The message for data that goes on after the array.

  /// The spatial axis that varies slowest.
  int outerAxis() const {
    return static_cast<int>(std::ranges::max_element(strides) - strides.begin());
  }
  std::uint64_t offsetAt(Int3 at) const {
    return data.offset + offsetOf(at, strides) * data.stored.bytes();
  }
  std::uint64_t bytesAcross(Int3 size) const {
    return (offsetOf(size - Int3{1, 1, 1}, strides) + 1) * data.stored.bytes();
  }

  void requireEnd() const {
    if (data.end == DataEnd::EndsFile && data.source->isLongerThan(endOfArray + kSpareBytes))
      throw FileError(data.source->path(), tooLong);
  }
};

class PackedReader final : public ChunkedReader {
 public:
  // Unless slices vary slowest, each of them takes a pass over all of the data.
  PackedReader(VolumeHeader header, PackedVolume volume)
      : ChunkedReader(std::move(header), volume.outerAxis() == 2 ? 1 : kMaxSide),
        volume_(std::move(volume)) {}

  void ignoreDefect() override {
    VolumeReader::ignoreDefect();
    volume_.data.end = DataEnd::MoreFollows;
  }

  void requireEnd() override { volume_.requireEnd(); }

 private:
  void decode(const Box& box, std::span<std::byte> out) override {
    const StoredType& stored = volume_.data.stored;
    const std::size_t bytes = voxelCount(box.size) * stored.bytes();
    if (std::ranges::is_sorted(volume_.strides) && volume_.bytesAcross(box.size) == bytes) {
      volume_.data.source->read(volume_.offsetAt(box.origin), out.first(bytes));
    } else {
      gather(box, out);
    }
    toSamples(out, stored);
  }

  /// Reads the box by planes across the slowest axis. If that is x, several planes are read at
  /// once, so that each row of the result is written in runs.
  void gather(const Box& box, std::span<std::byte> out) const {
    const int outer = volume_.outerAxis();
    const std::size_t sample = volume_.data.stored.bytes();
    const auto together = static_cast<int>(
        outer == 0 ? std::clamp<std::int64_t>((1 << 21) / volume_.strides[0], 1, 32) : 1);
    std::vector<std::byte> planes;
    for (int first = 0; first < box.size[outer]; first += together) {
      const Int3 corner = alongAxis(outer, first);
      const Int3 size = box.size + alongAxis(outer, std::min(together, box.size[outer] - first) -
                                                        box.size[outer]);
      planes.resize(volume_.bytesAcross(size));
      volume_.data.source->read(volume_.offsetAt(box.origin + corner), planes);
      copyStrided(planes.data(), volume_.strides, size, sample,
                  &out[linearIndex(corner, box.size) * sample], box.size);
    }
  }

  PackedVolume volume_;
};

}  // namespace

std::uint64_t bytesOfArray(const ArrayAxes& axes, const StoredType& stored) {
  std::uint64_t bytes = stored.bytes();
  for (const ArrayAxis& axis : axes) bytes *= axis.length;
  return bytes;
}

VolumeReaders openPackedArray(VolumeHeader shared, const ArrayAxes& axes, const PackedData& data,
                              const VolumeDescriber& describe) {
  const Int3 size = shared.grid.size = checkedSize(axes, shared.files.front());
  shared.setType(data.stored);
  const std::vector<std::int64_t> lengths = lengthsOf(axes);
  const std::uint64_t bytes = bytesOfArray(axes, data.stored);
  PackedVolume volume{data, spatialStrides(axes, lengths), data.offset + bytes,
                      fmt::format("the data is longer than the {} bytes of {} {} that the header "
                                  "gives; is the size or the type wrong?",
                                  bytes, fmt::join(lengths, "x"), nameOf(shared.type))};
  VolumeReaders volumes;
  for (auto& [header, corner] : volumesOfArray(shared, axes, describe)) {
    volume.data.offset = data.offset + offsetIn(lengths, corner) * data.stored.bytes();
    const std::uint64_t end = volume.data.offset + volume.bytesAcross(size);
    const bool reachesEnd =
        volume.endOfArray - end < std::ranges::max(volume.strides) * data.stored.bytes();
    volume.data.end = reachesEnd ? data.end : DataEnd::MoreFollows;
    try {
      data.source->requireLength(volume.data.offset);
      data.source->requireLength(end);
      // The length of compressed data shows only once it has been read.
      if (dynamic_cast<InputFile*>(data.source.get()) != nullptr) volume.requireEnd();
    } catch (const FileError& error) {
      header.defect = {error.file(), std::string(error.cause()), voxelCount(size)};
    }
    volumes.push_back(std::make_shared<PackedReader>(std::move(header), volume));
  }
  return volumes;
}

}  // namespace vxs
