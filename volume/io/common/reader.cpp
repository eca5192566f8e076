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
class UnreadableVolume final : public VolumeReader {
 public:
  using VolumeReader::VolumeReader;
  void ignoreDefect() override {}
  void read(Slices /*slices*/, std::span<std::byte> /*out*/) override { requireValid(header()); }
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
  const bool isSheared = std::abs(skew) > kDirectionCosineTolerance;
  if (isSheared && (header.grid.size.z < 2 || std::abs(skew) > 0.999))
    throw FileError(header.files.front(), "its rows and columns are not at right angles");
  const glm::dvec3 down = glm::normalize(glm::normalize(axes[1]) - skew * across);
  const glm::dvec3 normal = glm::cross(across, down) * (cell > 0 ? 1.0 : -1.0);

  Grid& grid = header.grid;
  grid.direction = {across, down, normal};
  grid.spacing = {glm::length(axes[0]), isSheared ? glm::dot(axes[1], down) : glm::length(axes[1]),
                  glm::dot(axes[2], normal)};
  header.rowShift = isSheared ? glm::dot(axes[1], across) / grid.spacing.x : 0;
  grid.origin = origin;
  grid.oriented = true;
  header.slicePositions.clear();
  for (int z = 0; z < grid.size.z; ++z)
    header.slicePositions.push_back(origin + axes[2] * static_cast<double>(z));
}

void placeFlatInPatient(VolumeHeader& header, const glm::dvec3& across, const glm::dvec3& down,
                        const glm::dvec3& origin) {
  placeInPatient(header,
                 {across, down, glm::normalize(glm::cross(across, down)) * glm::length(across)},
                 origin);
  header.grid.spacingKnown = false;
}

}  // namespace vxs
