#include "volume/io/formats.hpp"

#include <fmt/format.h>

#include <ranges>

#include "volume/io/dicom/series.hpp"
#include "volume/io/dicom/write/writers.hpp"
#include "volume/io/hdf5/hdf5.hpp"
#include "volume/io/metaimage/metaimage.hpp"
#include "volume/io/mgh/mgh.hpp"
#include "volume/io/minc/minc.hpp"
#include "volume/io/mrc/mrc.hpp"
#include "volume/io/nifti/nifti.hpp"
#include "volume/io/npy/npy.hpp"
#include "volume/io/nrrd/nrrd.hpp"
#include "volume/io/pictures/pictures.hpp"
#include "volume/io/raw/raw.hpp"
#include "volume/io/tiff/tiff.hpp"
#include "volume/io/vgi/vgi.hpp"
#include "volume/io/zarr/zarr.hpp"
#include "volume/io/zip/zip.hpp"

namespace vxs {
namespace {

Format dicomFormat() {
  return {
      .name = "DICOM",
      .otherSuffixes = {".dcm"},
      .hasSignature = dicom::hasSignature,
      .open =
          [](const Path& path, const Search& search) {
            const bool isDicom = dicom::hasSignature(InputFile(path).head(dicom::kSignatureBytes));
            return isDicom ? dicom::openSeriesOf(path, search.progress, search.soFar)
                           : VolumeReaders{};
          },
      .reads =
          "[Series](#dicom-series) of greyscale images with 8, 16 or 32-bit integers or floats: "
          "single frames, enhanced and older multi-frame files such as RT dose and SPECT, and "
          "mosaics. The pixels may be uncompressed, deflate, JPEG, JPEG-LS, JPEG 2000, "
          "High-Throughput JPEG 2000 or RLE. SEG and RT structure sets are read as "
          "[labels](#labels).",
      .refuses =
          "Colour, video and 32-bit big-endian data. A series with a damaged file or a wrong frame "
          "count.",
      .outputs = {
          {"DICOM series, in a folder", "/", dicom::makeSeriesWriter},
          {"DICOM SEG", ".dcm", dicom::makeSegmentationWriter, true},
          {"DICOM RT structure set", kStructureSetSuffix, dicom::makeStructureSetWriter, true}}};
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      niftiFormat(), nrrdFormat(),   metaImageFormat(), tiffFormat(),     zarr::format(),
      rawFormat(),   dicomFormat(),  zipFormat(),       picturesFormat(), vgiFormat(),
      mincFormat(),  hdf5::format(), npyFormat(),       mrcFormat(),      mghFormat()};
  return all;
}

std::string formatNames() {
  return fmt::format("{}", fmt::join(formats() | std::views::transform(&Format::name), ", "));
}

std::vector<OutputFormat> outputFormats(Role role) {
  std::vector<OutputFormat> found;
  for (const Format& format : formats()) {
    std::ranges::copy_if(
        format.outputs, std::back_inserter(found),
        [&](const OutputFormat& output) { return role == Role::Labels || !output.onlyLabels; });
  }
  return found;
}

std::optional<OutputFormat> findOutputFormat(const Path& path, Role role) {
  std::optional<OutputFormat> best;
  for (const OutputFormat& format : outputFormats(role)) {
    if (lowerCase(zarr::withoutSlash(path).string()).ends_with(format.suffix) &&
        (!best || format.suffix.size() > best->suffix.size()))
      best = format;
  }
  return best;
}

OutputFormat outputFormatOf(const Path& path, Role role) {
  if (const auto format = findOutputFormat(path, role)) return *format;
  if (hasSuffix(path, ".dcm")) {
    throw UsageError(
        fmt::format("{}: .dcm is for labels; for a DICOM series, name a folder that ends in /",
                    displayName(path)));
  }
  std::vector<std::string_view> suffixes;
  for (const OutputFormat& format : outputFormats(role)) suffixes.push_back(format.suffix);
  throw UsageError(fmt::format(
      "{}: unknown output format; the name must end in one of {} (a folder, for a DICOM series)",
      displayName(path), fmt::join(suffixes, ", ")));
}

bool hasAnySuffix(const Path& path, std::span<const std::string_view> suffixes) {
  return std::ranges::any_of(suffixes,
                             [name = lowerCase(path.filename().string())](std::string_view suffix) {
                               return name.ends_with(suffix);
                             });
}

std::string scanStemOf(const Path& path) {
  const std::string name = path.filename();
  std::size_t longest = 0;
  const auto consider = [&](std::string_view ending) {
    if (hasSuffix(path, ending) && name.size() > ending.size())
      longest = std::max(longest, ending.size());
  };
  consider(".vxs");
  for (const Format& format : formats()) {
    std::ranges::for_each(format.suffixes, consider);
    std::ranges::for_each(format.otherSuffixes, consider);
  }
  return name.substr(0, name.size() - longest);
}

}  // namespace vxs
