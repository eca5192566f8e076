#include "volume/io/nifti/nifti.hpp"

#include <fmt/core.h>
#include <nifti2_io.h>

#include <algorithm>
#include <cstring>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/files/gzip_output.hpp"

namespace vxs {
namespace {

/// NIfTI's datatype codes, in the order of `kSampleTypes`.
constexpr std::array<short, kSampleTypes.size()> kTypeCodes{
    DT_UINT8, DT_INT8, DT_UINT16, DT_INT16, DT_UINT32, DT_INT32, DT_FLOAT32, DT_FLOAT64};

SampleType typeOf(int code, const Path& path) {
  const auto* const found = std::ranges::find(kTypeCodes, code);
  if (found == kTypeCodes.end()) {
    throw FileError(
        path, fmt::format("its voxels are {}, not greyscale numbers of up to 32 bits or floats",
                          nifti_datatype_string(code)));
  }
  return kSampleTypes.at(found - kTypeCodes.begin());
}

/// The steps along the three axes and the first voxel's position, in RAS and the file's unit.
using Affine = glm::dmat4x3;

template <typename Header>
Affine sformOf(const Header& nifti) {
  Affine affine;
  for (int i = 0; i < 4; ++i) affine[i] = {nifti.srow_x[i], nifti.srow_y[i], nifti.srow_z[i]};
  return affine;
}

template <typename Header>
Affine qformOf(const Header& nifti, const glm::dvec3& spacing) {
  const nifti_dmat44 ras = nifti_quatern_to_dmat44(
      nifti.quatern_b, nifti.quatern_c, nifti.quatern_d, nifti.qoffset_x, nifti.qoffset_y,
      nifti.qoffset_z, spacing.x, spacing.y, spacing.z, nifti.pixdim[0] < 0 ? -1 : 1);
  Affine affine;
  for (int i = 0; i < 4; ++i) affine[i] = {ras.m[0][i], ras.m[1][i], ras.m[2][i]};
  return affine;
}

bool areAlike(const glm::dvec3& a, const glm::dvec3& b) {
  return largestOf(glm::abs(a / b - 1.0)) < 1e-3;
}

/// Returns the sform, or the qform if the sform is absent or sheared. Sets the coordinate space.
template <typename Header>
Affine affineOf(const Header& nifti, const glm::dvec3& pixdim, VolumeHeader& header) {
  const auto takeSpace = [&](int code) {
    header.grid.space = static_cast<CoordinateSpace>(
        std::clamp(code, 0, static_cast<int>(CoordinateSpace::Template)));
  };
  Affine sform = sformOf(nifti);
  const glm::dvec3 lengths(glm::length(sform[0]), glm::length(sform[1]), glm::length(sform[2]));
  const bool shears =
      std::abs(glm::dot(sform[0], sform[1])) > kDirectionCosineTolerance * lengths.x * lengths.y;
  if (nifti.qform_code > 0 && (nifti.sform_code <= 0 || shears)) {
    if (nifti.sform_code > 0)
      header.info.notices.emplace_back("Its sform shears the slices, so its qform was taken.");
    takeSpace(nifti.qform_code);
    return qformOf(nifti, pixdim);
  }
  takeSpace(nifti.sform_code);
  // Scripts often save an identity matrix, and set the spacing in pixdim afterwards.
  if (areAlike(lengths, glm::dvec3(1)) && !areAlike(pixdim, lengths)) {
    header.info.notices.emplace_back(
        "Its sform holds no spacing, so that of its pixdim was taken.");
    header.readDifferentlyInV01 = true;
    for (int axis = 0; axis < 3; ++axis) sform[axis] *= pixdim[axis];
  }
  return sform;
}

/// Sets the grid. Voxelsmith's own files (`isOurs`) have a valid sform even if both codes are 0.
template <typename Header>
void readGeometry(const Header& nifti, bool isOurs, VolumeHeader& header) {
  const int unit = XYZT_TO_SPACE(nifti.xyzt_units);
  const double mm = unit == NIFTI_UNITS_METER ? 1e3 : (unit == NIFTI_UNITS_MICRON ? 1e-3 : 1);
  glm::dvec3 spacing(1);
  for (int axis = 0; axis < 3; ++axis) {
    const double length = std::abs(nifti.pixdim[axis + 1]);
    if (std::isnormal(length)) spacing[axis] = length;
    header.grid.spacingKnown =
        header.grid.spacingKnown && (std::isnormal(length) || nifti.sform_code > 0);
  }
  const bool isCoded = nifti.sform_code > 0 || nifti.qform_code > 0;
  if (!isCoded && !(isOurs && std::isnormal(glm::determinant(glm::dmat3(sformOf(nifti)))))) {
    header.grid.spacing = spacing * mm;
    header.grid.space = CoordinateSpace::Unknown;
    return;
  }
  const Affine ras = affineOf(nifti, spacing, header);
  const auto column = [&](int i) { return ras[i] * kFlipRasLps * mm; };
  placeInPatient(header, {column(0), column(1), column(2)}, column(3));
}

/// The time of the volume `index`, if the header gives its fourth axis a unit of time.
template <typename Header>
std::optional<double> secondsOf(const Header& nifti, int index) {
  const int unit = XYZT_TO_TIME(nifti.xyzt_units);
  if (unit < NIFTI_UNITS_SEC || unit > NIFTI_UNITS_USEC || !(nifti.pixdim[4] > 0))
    return std::nullopt;
  // The shortest decimal of a float32 is the number that was meant, such as 0.1.
  const auto meant = [](auto number) { return parseNumber(fmt::format("{}", number)).value_or(0); };
  return (meant(nifti.toffset) + index * meant(nifti.pixdim[4])) /
         (unit == NIFTI_UNITS_SEC ? 1 : (unit == NIFTI_UNITS_MSEC ? 1e3 : 1e6));
}

void readDescription(std::string_view text, VolumeHeader& header) {
  if (areJoinedNotes(text)) return applyJoinedNotes(text, header);
  header.info.description = printable(trim(text));
}

template <typename Header>
VolumeReaders volumesIn(const std::shared_ptr<ByteSource>& source, std::endian order) {
  const Path& path = source->path();
  Header nifti{};
  source->read(0, std::as_writable_bytes(std::span(&nifti, 1)));
  if (order != std::endian::native)
    swap_nifti_header(&nifti, sizeof(Header) == sizeof(nifti_1_header) ? 1 : 2);
  const auto offset = static_cast<double>(nifti.vox_offset);
  if (nifti.magic[0] != 'n' && hasSuffix(path, ".hdr")) {
    throw FileError(path,
                    "an Analyze header, which does not tell left from right; convert it to NIfTI");
  }
  const bool paired = nifti.magic[1] == 'i';
  if (nifti.magic[0] != 'n' || (nifti.magic[1] != '+' && !paired) || nifti.dim[0] < 1 ||
      nifti.dim[0] > 7 || std::isnan(offset) || offset < 0 || offset >= 0x1p53) {
    throw FileError(path, "its NIfTI header is damaged");
  }
  const auto side = [&](int axis) -> std::int64_t {
    return axis <= nifti.dim[0] ? nifti.dim[axis] : 1;
  };
  if (side(5) > 1 || side(6) > 1 || side(7) > 1) {
    throw FileError(path, "it holds a vector for each voxel, not a greyscale volume");
  }
  const int count = checkedSize(std::max<std::int64_t>(side(4), 1), 1, 1, path).x;

  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(side(1), side(2), side(3), path);
  header.holdsInt64 = nifti.datatype == DT_INT64;
  header.type = header.holdsInt64 ? SampleType::Float64 : typeOf(nifti.datatype, path);
  if (std::isnormal(nifti.scl_slope)) {
    header.rescale = {{nifti.scl_slope, std::isfinite(nifti.scl_inter) ? nifti.scl_inter : 0}};
  }
  const std::string_view description(nifti.descrip, strnlen(nifti.descrip, sizeof(nifti.descrip)));
  readGeometry(nifti, areJoinedNotes(description), header);
  readDescription(description, header);

  const std::uint64_t start =
      std::max<std::uint64_t>(static_cast<std::uint64_t>(offset), paired ? 0 : sizeof(Header) + 4);
  if (paired) header.files.push_back(sidecarPathOf(path, ".img"));
  const auto data = paired ? std::make_shared<InputFile>(header.files.back()) : source;
  VolumeReaders volumes;
  for (int time = 0; time < count; ++time) {
    VolumeHeader own = header;
    own.seconds = secondsOf(nifti, time);
    if (count > 1)
      own.info.description = trim(fmt::format("{} (volume {})", header.info.description, time + 1));
    volumes.push_back(
        makePackedReader(std::move(own), data, start + time * header.bytes(), order,
                         time + 1 < count ? DataEnd::MoreFollows : DataEnd::EndsFile));
  }
  return volumes;
}

/// Chooses the sform and qform code. A grid of unknown orientation claims no anatomical space, but
/// is marked as aligned if it has a position, as other programs ignore one whose code is 0.
CoordinateSpace spaceToClaim(const Grid& grid) {
  if (grid.oriented || grid.space == CoordinateSpace::Unknown) return grid.space;
  const bool hasPosition = grid.origin != glm::dvec3(0) || grid.direction != glm::dmat3(1);
  return hasPosition ? CoordinateSpace::Aligned : CoordinateSpace::Unknown;
}

void writeGeometry(const Grid& grid, nifti_1_header& nifti) {
  const glm::dmat4 lps = grid.indexToPatient();
  const std::array rows{nifti.srow_x, nifti.srow_y, nifti.srow_z};
  nifti_dmat44 ras{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      ras.m[row][column] = lps[column][row] * kFlipRasLps[row];
      rows.at(row)[column] = static_cast<float>(ras.m[row][column]);
    }
    nifti.dim[row + 1] = static_cast<short>(grid.size[row]);
    nifti.pixdim[row + 1] = static_cast<float>(grid.spacing[row]);
  }
  glm::dvec3 rotation;
  double handedness = 1;
  nifti_dmat44_to_quatern(ras, &rotation.x, &rotation.y, &rotation.z, nullptr, nullptr, nullptr,
                          nullptr, nullptr, nullptr, &handedness);
  nifti.quatern_b = static_cast<float>(rotation.x);
  nifti.quatern_c = static_cast<float>(rotation.y);
  nifti.quatern_d = static_cast<float>(rotation.z);
  nifti.qoffset_x = nifti.srow_x[3];
  nifti.qoffset_y = nifti.srow_y[3];
  nifti.qoffset_z = nifti.srow_z[3];
  nifti.pixdim[0] = static_cast<float>(handedness);
  nifti.sform_code = nifti.qform_code = static_cast<short>(spaceToClaim(grid));
  nifti.xyzt_units = grid.spacingKnown ? NIFTI_UNITS_MM : NIFTI_UNITS_UNKNOWN;
}

class NiftiWriter final : public VolumeWriter {
 public:
  NiftiWriter(ByteSink& file, bool compressed) : file_(file) {
    if (compressed) gzip_.emplace(file);
  }

  LayerOrder layerOrder() const override { return LayerOrder::ByVolume; }

  void begin(const OutputHeader& header) override {
    struct {
      nifti_1_header nifti;
      std::array<char, 4> noExtensions;
    } start{};
    nifti_1_header& nifti = start.nifti;
    nifti.sizeof_hdr = sizeof(nifti);
    std::ranges::copy("n+1", nifti.magic);
    std::ranges::fill(nifti.dim, 1);
    std::ranges::fill(nifti.pixdim, 1);
    nifti.dim[0] = header.layers.size() > 1 ? 4 : 3;
    nifti.dim[4] = static_cast<short>(std::max<std::size_t>(header.layers.size(), 1));
    nifti.datatype = kTypeCodes.at(static_cast<std::size_t>(header.type));
    nifti.bitpix = static_cast<short>(8 * bytesOf(header.type));
    nifti.intent_code = header.role == Role::Labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
    nifti.vox_offset = sizeof(start);
    nifti.scl_slope = 1;
    writeGeometry(header.grid, nifti);

    joinedNotes(header).copy(nifti.descrip, sizeof(nifti.descrip) - 1);
    write(std::as_bytes(std::span(&start, 1)));
  }

  void write(std::span<const std::byte> samples) override {
    (gzip_ ? *gzip_ : file_).write(samples);
  }

  std::optional<std::string> finish() override {
    if (gzip_) gzip_->finish();
    return std::nullopt;
  }

 private:
  ByteSink& file_;
  std::optional<GzipOutput> gzip_;
};

}  // namespace

VolumeReaders openNifti(const Path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const std::shared_ptr<ByteSource> source =
      file->head(2) == "\x1F\x8B" ? std::shared_ptr(openCompressed(path)) : file;
  std::uint32_t headerBytes = 0;
  source->read(0, std::as_writable_bytes(std::span(&headerBytes, 1)));
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (headerBytes == sizeof(nifti_1_header)) return volumesIn<nifti_1_header>(source, order);
    if (headerBytes == sizeof(nifti_2_header)) return volumesIn<nifti_2_header>(source, order);
    headerBytes = __builtin_bswap32(headerBytes);
  }
  throw FileError(path, "not a NIfTI file: it does not start with a NIfTI header");
}

std::unique_ptr<VolumeWriter> makeNiftiWriter(const Path& path, OutputFiles& files) {
  return std::make_unique<NiftiWriter>(files.create(path), hasSuffix(path, ".gz"));
}

}  // namespace vxs
