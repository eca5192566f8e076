#include "volume/io/mrc/mrc.hpp"

#include <fmt/format.h>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "volume/io/common/packed_array.hpp"

namespace vxs {
namespace {

struct MrcHeader {
  glm::ivec3 size;  ///< Columns, rows and sections.
  std::int32_t mode;
  glm::ivec3 start;
  glm::ivec3 sampling;  ///< The voxels along the cell's edges.
  glm::vec3 cell;       ///< In ångström.
  glm::vec3 angles;
  glm::ivec3 cellAxes;  ///< The cell's axis, from 1, along which columns, rows and sections run.
  float minimum;
  float maximum;
  float mean;
  std::int32_t spaceGroup;
  std::int32_t extendedBytes;
  std::array<std::int32_t, 14> extra;
  std::int32_t imodStamp;
  std::int32_t imodFlags;
  std::array<std::int32_t, 9> moreExtra;
  glm::vec3 origin;
  std::array<std::int32_t, 204> rest;

  bool isPlausible() const {
    return mode >= 0 && mode <= 101 && extendedBytes >= 0 &&
           std::min({size.x, size.y, size.z}) > 0 &&
           std::min({cellAxes.x, cellAxes.y, cellAxes.z}) >= 0 &&
           std::max({cellAxes.x, cellAxes.y, cellAxes.z}) <= 3 &&
           std::max({size.x, size.y, size.z}) < 1 << 20;
  }
};
static_assert(sizeof(MrcHeader) == 1024);

StoredType typeOf(const MrcHeader& mrc, const Path& path) {
  constexpr std::int32_t kImod = 1146047817;
  // MRC2014 makes bytes signed, but IMOD has a flag for it, and older programs wrote them unsigned.
  const bool hasSign = mrc.imodStamp == kImod ? (mrc.imodFlags & 1) != 0 : !(mrc.maximum > 127);
  const std::map<int, const char*> names{{0, hasSign ? "int8" : "uint8"},
                                         {1, "int16"},
                                         {2, "float32"},
                                         {6, "uint16"},
                                         {12, "float16"}};
  if (names.contains(mrc.mode)) return storedTypeNamed(names.at(mrc.mode)).value();
  throw FileError(
      path,
      fmt::format("an MRC file of mode {}; complex numbers, colour and 4-bit voxels cannot be read",
                  mrc.mode));
}

/// Unit vectors along the cell's edges, with the first along x and the second in the xy plane.
glm::dmat3 cellDirections(const MrcHeader& mrc) {
  if (!(std::min({mrc.angles.x, mrc.angles.y, mrc.angles.z}) > 0) || mrc.angles == glm::vec3(90))
    return glm::dmat3(1);
  const glm::dvec3 cosines = glm::cos(glm::radians(glm::dvec3(mrc.angles)));
  const double sine = std::sin(glm::radians(double{mrc.angles.z}));
  const double y = (cosines.x - cosines.y * cosines.z) / sine;
  return {1, 0, 0, cosines.z, sine, 0, cosines.y, y, std::sqrt(1 - cosines.y * cosines.y - y * y)};
}

void readGeometry(const MrcHeader& mrc, VolumeHeader& header) {
  constexpr double kMmPerAngstrom = 1e-7;
  const glm::dvec3 spacing =
      glm::dvec3(mrc.cell) / glm::max(glm::dvec3(mrc.sampling), 1.0) * kMmPerAngstrom;
  header.grid.spacingKnown = spacing.x > 0 && spacing.y > 0 && spacing.z > 0 &&
                             std::min({mrc.sampling.x, mrc.sampling.y, mrc.sampling.z}) > 0;
  if (!header.grid.spacingKnown) return;
  const bool isMapped = mrc.cellAxes.x * mrc.cellAxes.y * mrc.cellAxes.z == 6;
  const glm::dmat3 directions = cellDirections(mrc);
  glm::dmat3 axes;
  for (int i = 0; i < 3; ++i) {
    const int along = isMapped ? mrc.cellAxes[i] - 1 : i;
    axes[i] = directions[along] * spacing[along];
  }
  const glm::dvec3 origin = glm::dvec3(mrc.origin) * kMmPerAngstrom;
  placeInPatient(header, axes,
                 std::isnormal(glm::length(origin)) ? origin : axes * glm::dvec3(mrc.start));
  header.grid.oriented = false;
}

VolumeReaders openMrc(const Path& path) {
  // Other formats share most of the endings, so a file that does not fit is left to them.
  const bool isCertain = hasSuffix(path, ".mrc") || hasSuffix(path, ".gz");
  if (!isCertain && InputFile(path).size() < sizeof(MrcHeader)) return {};
  const std::shared_ptr<ByteSource> source = openInflating(path);
  MrcHeader mrc{};
  const auto bytes = std::as_writable_bytes(std::span(&mrc, 1));
  source->read(0, bytes);
  // Old files lack the machine stamp, so the byte order is the one that makes sense.
  const std::endian order = mrc.isPlausible() ? std::endian::little : std::endian::big;
  toSamples(bytes, StoredType{SampleType::Int32}.inOrder(order));
  if (!mrc.isPlausible()) {
    if (isCertain) throw FileError(path, "not an MRC file: its header is damaged");
    return {};
  }
  constexpr int kFirstStackOfVolumes = 401;
  const bool isStack = mrc.spaceGroup >= kFirstStackOfVolumes && mrc.spaceGroup <= 630 &&
                       mrc.sampling.z > 0 && mrc.size.z % mrc.sampling.z == 0;
  const int depth = isStack ? mrc.sampling.z : mrc.size.z;
  ArrayAxes axes = axesOf({mrc.size.x, mrc.size.y, depth});
  axes.push_back({AxisRole::Time, mrc.size.z / depth});

  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(axes, path);
  readGeometry(mrc, header);
  return openPackedArray(
      header, axes, {source, sizeof(mrc) + mrc.extendedBytes, typeOf(mrc, path).inOrder(order)});
}

}  // namespace

Format mrcFormat() {
  return {
      .name = "MRC",
      .suffixes = {".mrc", ".mrc.gz", ".mrcs", ".ccp4"},
      .otherSuffixes = {".map", ".map.gz", ".rec", ".st", ".ali"},
      .hasSignature =
          [](std::string_view head) { return head.size() > 212 && head.substr(208, 4) == "MAP "; },
      .open = byPath<openMrc>,
      .reads =
          "MRC2014, CCP4 and IMOD files of 8 or 16-bit integers or of floats, in any axis order. "
          "Lengths are in ångström. Each member of a stack of volumes is a volume.",
      .refuses = "Complex numbers, colour and 4-bit voxels."};
}

}  // namespace vxs
