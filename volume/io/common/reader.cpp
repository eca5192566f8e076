#include "volume/io/common/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

constexpr std::string_view kFirstSkipped = " The first is ";
/// The extra bytes tolerated after the data, as an editor may have appended a line break.
constexpr std::uint64_t kSpareBytes = 2;

std::string tooLong(const VolumeHeader& header) {
  return fmt::format(
      "the data is longer than the {} bytes of {} {} that the header gives; is the size or the "
      "type wrong?",
      header.bytes(), formatSize(header.grid.size), nameOf(header.type));
}

class UnreadableVolume final : public VolumeReader {
 public:
  using VolumeReader::VolumeReader;
  void ignoreDefect() override {}
  void read(Slices /*slices*/, std::span<std::byte> /*out*/) override { requireValid(header()); }
};

class PackedReader final : public VolumeReader {
 public:
  PackedReader(VolumeHeader header, std::shared_ptr<ByteSource> source, std::uint64_t offset,
               std::endian order, DataEnd end)
      : VolumeReader(std::move(header)),
        source_(std::move(source)),
        offset_(offset),
        order_(order),
        end_(end) {}

  void ignoreDefect() override {
    VolumeReader::ignoreDefect();
    end_ = DataEnd::MoreFollows;
  }

  void requireEnd() override {
    if (end_ == DataEnd::EndsFile &&
        source_->isLongerThan(offset_ + header().bytes() + kSpareBytes))
      throw FileError(source_->path(), tooLong(header()));
  }

  void read(Slices slices, std::span<std::byte> out) override {
    readFrom({0, 0, slices.first}, out);
  }

  void readBox(const Box& box, std::span<std::byte> out) override {
    const std::size_t sample = bytesOf(header().type);
    const std::size_t rowBytes = sample * header().grid.size.x;
    std::vector<std::byte> rows(rowBytes * box.size.y);
    auto next = out.begin();
    for (int z = box.origin.z; z < box.end().z; ++z) {
      readFrom({0, box.origin.y, z}, rows);
      for (int y = 0; y < box.size.y; ++y)
        next = std::copy_n(&rows[rowBytes * y + sample * box.origin.x], sample * box.size.x, next);
    }
  }

 private:
  void readFrom(Int3 first, std::span<std::byte> out) {
    source_->read(offset_ + bytesOf(header().type) * linearIndex(first, header().grid.size), out);
    toHostOrder(out, header().type, order_);
    if (header().holdsInt64) toDoubles<std::int64_t>(out);
  }

  std::shared_ptr<ByteSource> source_;
  std::uint64_t offset_;
  std::endian order_;
  DataEnd end_;
};

}  // namespace

void VolumeReader::nameAfter(const Path& file) {
  std::string& description = header_.info.description;
  description = displayName(file.filename()) + (description.empty() ? "" : " ") + description;
}

void VolumeReader::ignoreDefect() { header_.defect.reset(); }

void VolumeReader::readBox(const Box& box, std::span<std::byte> out) {
  const Int3 size = header_.grid.size;
  if (box.size.x == size.x && box.size.y == size.y) return read({box.origin.z, box.size.z}, out);
  constexpr std::int64_t kVoxelsAtOnce = 1 << 24;
  const std::size_t sample = bytesOf(header_.type);
  std::vector<std::byte> whole;
  auto next = out.begin();
  forEachSlab({size.x, size.y, box.size.z}, kVoxelsAtOnce, [&](Slices slab) {
    whole.resize(header_.sliceBytes() * slab.count);
    read({box.origin.z + slab.first, slab.count}, whole);
    for (int z = 0; z < slab.count; ++z) {
      for (int y = box.origin.y; y < box.end().y; ++y) {
        next = std::copy_n(&whole[sample * linearIndex({box.origin.x, y, z}, size)],
                           sample * box.size.x, next);
      }
    }
  });
}

void toHostOrder(std::span<std::byte> samples, SampleType type, std::endian order) {
  if (order == std::endian::native) return;
  withSampleType(type, [&](auto sample) {
    for (auto next = samples.begin(); next != samples.end(); next += sizeof(sample))
      std::reverse(next, next + sizeof(sample));
  });
}

std::shared_ptr<VolumeReader> makePackedReader(VolumeHeader header,
                                               std::shared_ptr<ByteSource> source,
                                               std::uint64_t offset, std::endian order,
                                               DataEnd end) {
  try {
    source->requireLength(offset);
    source->requireLength(offset + header.bytes());
    // The length of compressed data shows only once it has been read.
    if (end == DataEnd::EndsFile && dynamic_cast<InputFile*>(source.get()) != nullptr &&
        source->isLongerThan(offset + header.bytes() + kSpareBytes))
      throw FileError(source->path(), tooLong(header));
  } catch (const FileError& error) {
    header.defect = {source->path(), std::string(error.cause()), voxelCount(header.grid.size)};
  }
  return std::make_shared<PackedReader>(std::move(header), std::move(source), offset, order, end);
}

std::shared_ptr<VolumeReader> makeUnreadable(Defect defect) {
  VolumeHeader header;
  header.grid.spacingKnown = false;
  header.files = {defect.file};
  header.identity = defect.file.string() + " unreadable";
  header.info.description = displayName(defect.file.filename()) + " (unreadable)";
  header.defect = std::move(defect);
  return std::make_shared<UnreadableVolume>(std::move(header));
}

std::string skippedNotice(std::string_view things, std::size_t count, std::string_view first) {
  return fmt::format("{} that were passed over: {}.{}{}.", things, count, kFirstSkipped, first);
}

std::string withoutFileNames(std::string_view notice) {
  return std::string(notice.substr(0, notice.find(kFirstSkipped)));
}

Int3 checkedSize(std::int64_t x, std::int64_t y, std::int64_t z, const Path& file) {
  if (std::min({x, y, z}) < 1 || std::max({x, y, z}) > kMaxSide) {
    throw FileError(
        file, fmt::format("the size {}x{}x{} is outside the limits: 1 to {} voxels a side", x, y, z,
                          kMaxSide));
  }
  if (x * y * z > limits::kVoxels) {
    throw FileError(file, fmt::format("the size {}x{}x{} is past the limit of {} voxels", x, y, z,
                                      limits::kVoxels));
  }
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

void requireValid(const VolumeHeader& header) {
  if (header.defect) throw FileError(header.defect->file, header.defect->reason);
  const auto isWithin = [](const glm::dvec3& mm, double least) {
    return glm::all(glm::greaterThanEqual(mm, glm::dvec3(least))) &&
           glm::all(glm::lessThanEqual(mm, glm::dvec3(limits::kMillimetres)));
  };
  const auto isNear = [&](const glm::dvec3& position) {
    return isWithin(position, -limits::kMillimetres);
  };
  if (isWithin(header.grid.spacing, 1 / limits::kMillimetres) && isNear(header.grid.origin) &&
      std::isnormal(glm::determinant(header.grid.direction)) &&
      std::ranges::all_of(header.slicePositions, isNear))
    return;
  throw FileError(header.files.front(),
                  fmt::format("its spacing or position is outside the limits: {:g} to {:g} mm",
                              1 / limits::kMillimetres, limits::kMillimetres));
}

void placeInPatient(VolumeHeader& header, const glm::dmat3& axes, const glm::dvec3& origin) {
  const double cell = glm::determinant(axes);
  if (!std::isnormal(cell) || !std::isfinite(glm::length(origin))) {
    throw FileError(header.files.front(),
                    "its voxel spacing or orientation is zero or not a number");
  }

  const glm::dvec3 across = glm::normalize(axes[0]);
  const double skew = glm::dot(across, glm::normalize(axes[1]));
  if (std::abs(skew) > kDirectionCosineTolerance) {
    throw FileError(header.files.front(), "its rows and columns are not at right angles");
  }
  const glm::dvec3 down = glm::normalize(glm::normalize(axes[1]) - skew * across);
  const glm::dvec3 normal = glm::cross(across, down) * (cell > 0 ? 1.0 : -1.0);

  Grid& grid = header.grid;
  grid.direction = {across, down, normal};
  grid.spacing = {glm::length(axes[0]), glm::length(axes[1]), glm::dot(axes[2], normal)};
  grid.origin = origin;
  grid.oriented = true;
  header.slicePositions.clear();
  for (int z = 0; z < grid.size.z; ++z)
    header.slicePositions.push_back(origin + axes[2] * static_cast<double>(z));
}

}  // namespace vxs
