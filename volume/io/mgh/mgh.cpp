#include "volume/io/mgh/mgh.hpp"

#include <fmt/format.h>

#include "volume/io/common/packed_array.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

template <typename Number, std::size_t Count>
std::array<Number, Count> readBigEndian(ByteSource& source, std::uint64_t offset) {
  std::array<Number, Count> numbers{};
  const auto bytes = std::as_writable_bytes(std::span(numbers));
  source.read(offset, bytes);
  toSamples(bytes, StoredType{sizeof(Number) == 2 ? SampleType::Int16 : SampleType::Int32}.inOrder(
                       std::endian::big));
  return numbers;
}

VolumeReaders openMgh(const Path& path) {
  constexpr std::uint64_t kHeaderBytes = 284;
  const std::shared_ptr<ByteSource> source = openInflating(path);
  const auto [version, width, height, depth, frames, type, freedom] =
      readBigEndian<std::int32_t, 7>(*source, 0);
  if (version != 1) throw FileError(path, "not an MGH file: its version is not 1");
  using enum SampleType;
  const std::map<int, SampleType> types{
      {0, Uint8}, {1, Int32}, {3, Float32}, {4, Int16}, {10, Uint16}};
  if (!types.contains(type))
    throw FileError(path,
                    fmt::format("its voxels are of MGH's type {}, not greyscale numbers", type));
  ArrayAxes axes = axesOf({width, height, depth});
  axes.push_back({AxisRole::Time, frames});

  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(axes, path);
  header.grid.spacingKnown = readBigEndian<std::int16_t, 1>(*source, 28).front() > 0;
  if (header.grid.spacingKnown) {
    // The spacing, three directions and the position of voxel size / 2 follow, in RAS.
    const auto numbers = readBigEndian<float, 15>(*source, 30);
    const auto vector = [&](std::size_t i) {
      return glm::dvec3(numbers.at(3 * i), numbers.at(3 * i + 1), numbers.at(3 * i + 2));
    };
    glm::dmat3 steps;
    for (int axis = 0; axis < 3; ++axis)
      steps[axis] = vector(axis + 1) * vector(0)[axis] * kFlipRasLps;
    placeInPatient(header, steps,
                   vector(4) * kFlipRasLps - steps * toVector(header.grid.size) / 2.0);
  }
  // The sequence's parameters and a history follow the voxels.
  return openPackedArray(
      header, axes,
      {source, kHeaderBytes, StoredType{types.at(type)}.inOrder(std::endian::big),
       DataEnd::MoreFollows});
}

}  // namespace

Format mghFormat() {
  return {.name = "MGH",
          .suffixes = {".mgz", ".mgh", ".mgh.gz"},
          .open = byPath<openMgh>,
          .reads = "FreeSurfer's volumes, in scanner coordinates. Each frame is a volume.",
          .refuses = "Tensors and colour."};
}

}  // namespace vxs
