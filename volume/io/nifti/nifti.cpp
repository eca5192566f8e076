#include "volume/io/nifti/nifti.hpp"

#include <fmt/core.h>
#include <nifti2_io.h>

#include <algorithm>
#include <cstring>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "volume/core/text.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/common/packed_array.hpp"
#include "volume/io/common/text_header.hpp"
#include "volume/io/nifti/nifti_writer.hpp"

namespace vxs {
namespace {

constexpr int kFirstCiftiIntent = 3000;

StoredType typeOf(int code, const Path& path) {
  const auto* const found = std::ranges::find(kTypeCodes, code);
  if (found == kTypeCodes.end())
    throw FileError(
        path, fmt::format("its voxels are {}, not greyscale numbers", nifti_datatype_string(code)));
  return storedTypeNamed(kStoredTypeNames.at(found - kTypeCodes.begin())).value();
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

/// Returns the sform, or else the qform, which also wins over a sheared sform. Sets the coordinate
/// space.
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

bool isHeaderOfPair(const Path& path) {
  return hasSuffix(path, ".hdr") || hasSuffix(path, ".hdr.gz");
}

/// The other file of a pair. Either of the two may be compressed.
Path partnerOf(const Path& path, std::string_view extension) {
  const Path plain =
      sidecarPathOf(hasSuffix(path, ".gz") ? Path(path).replace_extension() : path, extension);
  const Path compressed = Path(plain) += ".gz";
  std::error_code ignored;
  return !std::filesystem::exists(plain, ignored) && std::filesystem::exists(compressed, ignored)
             ? compressed
             : plain;
}

/// Goes by the name, as bare samples may start with any bytes.
std::shared_ptr<ByteSource> openPairedData(const Path& path) {
  return hasSuffix(path, ".gz") ? openInflating(path) : std::make_unique<InputFile>(path);
}

template <typename Header>
VolumeReaders volumesIn(const std::shared_ptr<ByteSource>& source, std::endian order) {
  const Path& path = source->path();
  Header nifti{};
  source->read(0, std::as_writable_bytes(std::span(&nifti, 1)));
  if (order != std::endian::native)
    swap_nifti_header(&nifti, sizeof(Header) == sizeof(nifti_1_header) ? 1 : 2);
  const auto offset = static_cast<double>(nifti.vox_offset);
  const bool isAnalyze = nifti.magic[0] != 'n' && isHeaderOfPair(path);
  if (isAnalyze) {
    // Analyze 7.5 has other things in these fields, and programs disagree on its orientation.
    nifti.qform_code = nifti.sform_code = 0;
    nifti.xyzt_units = 0;
    std::ranges::copy("ni1", nifti.magic);
  }
  const bool paired = nifti.magic[1] == 'i';
  if (nifti.magic[0] != 'n' || (nifti.magic[1] != '+' && !paired) || nifti.dim[0] < 1 ||
      nifti.dim[0] > 7 || std::isnan(offset) || offset < 0 || offset >= 0x1p53) {
    throw FileError(path, "its NIfTI header is damaged");
  }
  if (nifti.intent_code >= kFirstCiftiIntent && nifti.intent_code < kFirstCiftiIntent + 100 &&
      !isAnalyze)
    throw FileError(path, "a CIFTI file, which holds values on surfaces and not a volume");
  ArrayAxes axes;
  for (int axis = 0; axis < nifti.dim[0]; ++axis) {
    const std::int64_t length = nifti.dim[axis + 1];
    axes.push_back({static_cast<AxisRole>(std::min(axis, 4)),
                    axis < 3 ? length : std::max<std::int64_t>(length, 1)});
  }

  VolumeHeader header;
  header.files = {path};
  header.grid.size = checkedSize(axes, path);
  const StoredType stored = typeOf(nifti.datatype, path).inOrder(order);
  if (std::isnormal(nifti.scl_slope)) {
    header.rescale = {{nifti.scl_slope, std::isfinite(nifti.scl_inter) ? nifti.scl_inter : 0}};
  }
  const std::string_view description(nifti.descrip, strnlen(nifti.descrip, sizeof(nifti.descrip)));
  readGeometry(nifti, areJoinedNotes(description), header);
  readDescription(description, header);
  if (isAnalyze)
    header.info.notices.emplace_back(
        "An Analyze file does not tell left from right; give --orientation if you know it.");

  const std::uint64_t start =
      std::max<std::uint64_t>(static_cast<std::uint64_t>(offset), paired ? 0 : sizeof(Header) + 4);
  if (paired) header.files.push_back(partnerOf(path, ".img"));
  return openPackedArray(
      header, axes, {paired ? openPairedData(header.files.back()) : source, start, stored},
      [&](VolumeHeader& own, int time, int /*channel*/) { own.seconds = secondsOf(nifti, time); });
}

VolumeReaders openNifti(const Path& given) {
  const bool isData = hasSuffix(given, ".img") || hasSuffix(given, ".img.gz");
  const Path path = isData ? partnerOf(given, ".hdr") : given;
  if (std::error_code ignored; isData && !std::filesystem::exists(path, ignored)) return {};
  const std::shared_ptr<ByteSource> source = openInflating(path);
  std::uint32_t headerBytes = 0;
  source->read(0, std::as_writable_bytes(std::span(&headerBytes, 1)));
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    if (headerBytes == sizeof(nifti_1_header)) return volumesIn<nifti_1_header>(source, order);
    if (headerBytes == sizeof(nifti_2_header)) return volumesIn<nifti_2_header>(source, order);
    headerBytes = __builtin_bswap32(headerBytes);
  }
  if (isHeaderOfPair(path)) return {};  // many formats name their headers so
  throw FileError(path, "not a NIfTI file: it does not start with a NIfTI header");
}

bool startsAsNifti(std::string_view head) {
  return head.size() >= sizeof(nifti_1_header) &&
         head.substr(offsetof(nifti_1_header, magic), 4) == std::string_view("n+1\0", 4);
}

}  // namespace

bool holdsRasDisplacements(const Path& path) {
  if (!hasSuffix(path, ".nii") && !hasSuffix(path, ".nii.gz")) return false;
  nifti_2_header second{};
  nifti_1_header first{};
  const auto source = openInflating(path);
  source->read(0, std::as_writable_bytes(std::span(&first, 1)));
  const auto isEither = [](auto stored, decltype(stored) wanted) {
    auto bytes = std::bit_cast<std::array<std::byte, sizeof(wanted)>>(wanted);
    std::ranges::reverse(bytes);
    return stored == wanted || stored == std::bit_cast<decltype(stored)>(bytes);
  };
  if (isEither(first.sizeof_hdr, sizeof(first)))
    return isEither(first.intent_code, NIFTI_INTENT_DISPVECT);
  source->read(0, std::as_writable_bytes(std::span(&second, 1)));
  return isEither(second.intent_code, NIFTI_INTENT_DISPVECT);
}

Format niftiFormat() {
  return {.name = "NIfTI",
          .suffixes = {".nii", ".nii.gz", ".hdr", ".hdr.gz"},
          .otherSuffixes = {".img", ".img.gz"},
          .hasSignature = startsAsNifti,
          .open = byPath<openNifti>,
          .reads =
              "NIfTI-1, NIfTI-2 and Analyze 7.5. The fourth axis is time, and later ones are "
              "channels. Geometry comes from the sform, or from the qform if the sform is absent "
              "or shears the slices. An Analyze file has an unknown orientation.",
          .refuses = "Colour, complex numbers and CIFTI.",
          .outputs = {{"NIfTI, compressed", ".nii.gz", makeNiftiWriter},
                      {"NIfTI", ".nii", makeNiftiWriter}}};
}

}  // namespace vxs
