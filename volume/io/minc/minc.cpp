// MINC 1 and MINC 2 hold the same variables, in NetCDF and in HDF5.

#include "volume/io/minc/minc.hpp"

#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "volume/io/common/packed_array.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/hdf5/dataset.hpp"
#include "volume/io/hdf5/hdf5.hpp"
#include "volume/io/minc/netcdf.hpp"

namespace vxs {

namespace {

struct Dimension {
  std::string name;
  std::int64_t length = 1;
  std::vector<double> start = {};
  std::vector<double> step = {};
  std::vector<double> cosines = {};
  std::string unit = {};
  bool isIrregular = false;
  std::vector<double> positions = {};  ///< Read only for an irregular dimension.

  bool isSpace() const { return isAmong(name, "xspace,yspace,zspace"); }
  double stepOr(double absent) const { return step.empty() || step[0] == 0 ? absent : step[0]; }
  double positionOf(std::size_t index) const {
    if (isIrregular && index < positions.size()) return positions[index];
    return (start.empty() ? 0 : start[0]) + stepOr(1) * static_cast<double>(index);
  }
  /// A millimetre along it, or whatever its unit is, in LPS.
  glm::dvec3 unitVector() const {
    const glm::dvec3 ras = cosines.size() == 3 ? glm::dvec3(cosines[0], cosines[1], cosines[2])
                                               : glm::dmat3(1)[name[0] - 'x'];
    return glm::normalize(ras) * kFlipRasLps * millimetresIn(unit).value_or(1);
  }
};

struct MincImage {
  std::vector<Dimension> dimensions;  ///< The fastest first.
  SampleType type = SampleType::Uint8;
  std::vector<double> validRange;
  /// The real values of the ends of the valid range, for each entry of the slowest dimensions.
  std::vector<double> minima;
  std::vector<double> maxima;
};

using Opener =
    std::function<VolumeReaders(const VolumeHeader&, const ArrayAxes&, const VolumeDescriber&)>;

void readGeometry(const std::vector<Dimension>& space, VolumeHeader& header) {
  glm::dmat3 steps(1);
  glm::dvec3 origin(0);
  for (int i = 0; const Dimension& dimension : space) {
    if (dimension.isIrregular && (i < 2 || std::ssize(dimension.positions) != dimension.length))
      throw FileError(header.files.front(),
                      fmt::format("its pixels are unevenly spaced along {}", dimension.name));
    const double step = dimension.length > 1 ? dimension.positionOf(1) - dimension.positionOf(0)
                                             : dimension.stepOr(1);
    steps[i++] = dimension.unitVector() * (dimension.isIrregular ? step : dimension.stepOr(1));
    origin += dimension.unitVector() * dimension.positionOf(0);
  }
  if (space.size() == 2) return placeFlatInPatient(header, steps[0], steps[1], origin);
  const Dimension& depth = space[2];
  if (depth.isIrregular && depth.length > 1) {
    const double span = depth.positions.back() - depth.positions.front();
    if (std::ranges::adjacent_find(depth.positions, [&](double a, double b) {
          return !((b - a) * span > 0);
        }) != depth.positions.end())
      throw FileError(header.files.front(), "its slices are not in order of position");
    steps[2] = depth.unitVector() * span / static_cast<double>(depth.length - 1);
  }
  placeInPatient(header, steps, origin);
  for (std::size_t z = 0; depth.isIrregular && z < header.slicePositions.size(); ++z)
    header.slicePositions[z] =
        origin + depth.unitVector() * (depth.positionOf(z) - depth.positionOf(0));
}

/// The scale of each slice of one time point. Floats are real values already.
std::vector<ValueScale> scalesOf(const MincImage& image, const ArrayAxes& axes, int time,
                                 const VolumeHeader& header) {
  if (!isInteger(image.type) || image.minima.empty()) return {ValueScale{}};
  const ValueRange valid =
      image.validRange.size() == 2
          ? ValueRange{std::ranges::min(image.validRange), std::ranges::max(image.validRange)}
          : limitsOf(image.type);
  std::vector<std::int64_t> lengths(axes.size(), 1);
  std::int64_t count = 1;
  for (std::size_t i = axes.size(); i > 0 && count < std::ssize(image.minima); --i) {
    const ArrayAxis& axis = axes[i - 1];
    if (axis.role != AxisRole::Z && axis.role != AxisRole::Time) break;
    lengths[i - 1] = axis.length;
    count *= axis.length;
  }
  if (count != std::ssize(image.minima) || count != std::ssize(image.maxima) ||
      !(valid.width() > 0))
    throw FileError(header.files.front(),
                    "its image-min and image-max do not give a scale for each slice");
  std::vector<ValueScale> scales;
  for (int z = 0; z < header.grid.size.z; ++z) {
    std::vector<std::int64_t> corner(axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
      corner[i] = (axes[i].role == AxisRole::Z ? z : time) % lengths[i];
    const std::int64_t entry = offsetIn(lengths, corner);
    const double step = (image.maxima[entry] - image.minima[entry]) / valid.width();
    scales.push_back({step, image.minima[entry] - valid.low * step});
  }
  return scales;
}

VolumeReaders volumesOf(const MincImage& image, const Path& path, const Opener& open) {
  ArrayAxes axes;
  std::vector<Dimension> space;
  const Dimension* time = nullptr;
  for (const Dimension& dimension : image.dimensions) {
    const bool isSpace = dimension.isSpace() && space.size() < 3;
    const bool isTime = dimension.name == "time" && time == nullptr;
    axes.push_back({isSpace ? static_cast<AxisRole>(space.size())
                            : (isTime ? AxisRole::Time : AxisRole::Channel),
                    dimension.length});
    if (isSpace) space.push_back(dimension);
    if (isTime) time = &dimension;
  }
  if (space.size() < 2) throw FileError(path, "its image has fewer than two spatial dimensions");
  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(axes, path);
  readGeometry(space, header);
  return open(header, axes, [&](VolumeHeader& own, int index, int /*channel*/) {
    own.rescale = scalesOf(image, axes, index, own);
    if (time != nullptr) own.seconds = time->positionOf(index) * secondsIn(time->unit).value_or(1);
  });
}

VolumeReaders openMinc1(const Path& path) {
  NetCdfFile file(openInflating(path));
  if (!file.variables.contains("image"))
    throw FileError(path, "a NetCDF file with no MINC image in it");
  NetCdfFile::Variable voxels = file.variables.at("image");
  if (std::ranges::count(voxels.shape, 0) > 0)
    throw FileError(path, "its image is stored in NetCDF records; convert it with mincconvert -2");
  // NetCDF's integers are all signed, so an attribute says which are not.
  const std::string sign = voxels.texts["signtype"];
  if (isInteger(voxels.stored.type) &&
      (sign.empty() ? voxels.stored.bytes() == 1 : sign.starts_with("unsigned")))
    voxels.stored.type = sampleTypeNamed(fmt::format("uint{}", 8 * voxels.stored.bytes())).value();

  const auto valuesOf = [&](const std::string& name) {
    return file.variables.contains(name) ? file.valuesOf(file.variables.at(name))
                                         : std::vector<double>();
  };
  MincImage image{{},
                  voxels.stored.type,
                  voxels.numbers["valid_range"],
                  valuesOf("image-min"),
                  valuesOf("image-max")};
  for (const char* end : {"valid_min", "valid_max"}) {
    if (image.validRange.size() < 2)
      std::ranges::copy(voxels.numbers[end], std::back_inserter(image.validRange));
  }
  for (std::size_t i = voxels.shape.size(); i-- > 0;) {
    const std::string& name = voxels.dimensions[i];
    NetCdfFile::Variable own =
        file.variables.contains(name) ? file.variables.at(name) : NetCdfFile::Variable();
    const bool isIrregular = own.texts["spacing"].starts_with("irregular");
    image.dimensions.push_back({name, voxels.shape[i], own.numbers["start"], own.numbers["step"],
                                own.numbers["direction_cosines"], own.texts["units"], isIrregular,
                                isIrregular ? valuesOf(name) : std::vector<double>()});
  }
  return volumesOf(
      image, path,
      [&](const VolumeHeader& header, const ArrayAxes& axes, const VolumeDescriber& describe) {
        return openPackedArray(header, axes,
                               {file.source, voxels.offset, voxels.stored, DataEnd::MoreFollows},
                               describe);
      });
}

VolumeReaders openMinc2(const Path& path) {
  const hdf5::Object root = hdf5::File(path).root;
  const auto datasetAt = [&](const std::string& name) {
    const auto object = root.find("minc-2.0/" + name);
    return object ? hdf5::Dataset::of(*object) : std::nullopt;
  };
  const auto valuesOf = [&](const std::string& name) {
    const auto dataset = datasetAt(name);
    return dataset ? dataset->readAll() : std::vector<double>();
  };
  const auto voxels = datasetAt("image/0/image");
  if (!voxels) throw FileError(path, "an HDF5 file with no greyscale MINC image in it");
  const std::string order = voxels->object().text("dimorder");
  const std::vector<std::string_view> names = split(order, ",");
  if (names.size() != voxels->shape().size())
    throw FileError(path, "its image does not name each of its dimensions");

  MincImage image{{},
                  voxels->stored().type,
                  voxels->object().numbers("valid_range"),
                  valuesOf("image/0/image-min"),
                  valuesOf("image/0/image-max")};
  for (std::size_t i = names.size(); i-- > 0;) {
    Dimension& dimension =
        image.dimensions.emplace_back(Dimension{std::string(names[i]), voxels->shape()[i]});
    const auto own = root.find("minc-2.0/dimensions/" + dimension.name);
    if (!own) continue;
    const bool isIrregular = own->text("spacing").starts_with("irregular");
    dimension = {dimension.name,
                 dimension.length,
                 own->numbers("start"),
                 own->numbers("step"),
                 own->numbers("direction_cosines"),
                 own->text("units"),
                 isIrregular,
                 isIrregular ? valuesOf("dimensions/" + dimension.name) : std::vector<double>()};
  }
  return volumesOf(image, path, std::bind_front(&hdf5::Dataset::volumes, *voxels));
}

VolumeReaders openMinc(const Path& path) {
  return hdf5::hasSignature(InputFile(path).head(8)) ? openMinc2(path) : openMinc1(path);
}

}  // namespace

Format mincFormat() {
  return {
      .name = "MINC",
      .suffixes = {".mnc", ".mnc.gz"},
      .open = byPath<openMinc>,
      .reads =
          "MINC 1 (NetCDF) and MINC 2 (HDF5), with a scale for each slice, in any axis order. Each "
          "time point and each component of a vector is a volume.",
      .refuses = "Complex numbers, MINC 1 in NetCDF records, and MINC 2 compressed as a whole."};
}

}  // namespace vxs
