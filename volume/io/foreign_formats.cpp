#include "volume/io/foreign_formats.hpp"

#include <fmt/format.h>

#include "volume/core/text.hpp"

namespace vxs {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view name;
  std::string_view advice;
  std::string_view signature = {};  ///< The file's first bytes, if they are certain.
  std::string_view suffixes = {};   ///< If there are any, the file must have one too.
};

constexpr std::string_view kBioFormats = "convert it to OME-TIFF, such as with Fiji's Bio-Formats";
constexpr std::string_view kExport = "export it as NRRD, NIfTI, TIFF or DICOM";
constexpr std::string_view kUnpack = "unpack it first";
constexpr std::string_view kNoScan = "it holds no scan";

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"a Zeiss CZI file", kBioFormats, "ZISRAWFILE"},
    {"a Zeiss LSM file", kBioFormats, "II*", ".lsm"},
    {"a Zeiss Xradia file", kExport, "\xD0\xCF\x11\xE0", ".txm,.txrm,.xrm"},
    {"a Nikon ND2 file", kBioFormats, "\xDA\xCE\xBE\x0A"},
    {"a Leica LIF file", kBioFormats, "p\0\0\0"sv, ".lif"},
    {"an Olympus file", kBioFormats, "", ".oib,.oir,.oif,.vsi"},
    {"a MetaMorph stack", kBioFormats, "II*", ".stk"},
    {"a Gatan DigitalMicrograph file", kBioFormats, "\0\0\0"sv, ".dm3,.dm4"},
    {"a Scanco ISQ file", kExport, "CTDATA-HEADER"},
    {"a Scanco AIM file", kExport, "", ".aim"},
    {"an Amira or Avizo file", kExport, "# AmiraMesh"},
    {"an Amira or Avizo file", kExport, "# Avizo"},
    {"a VGSTUDIO project", "open the .vgi, .vol or slices that it refers to", "", ".vgl"},
    {"a VTK file", kExport, "# vtk DataFile"},
    {"a VTK file", kExport, "<", ".vti,.vtp,.vtu,.vtr,.vts"},
    {"an ECAT file", "convert it, such as with dcm2niix", "MATRIX7"},
    {"a Philips PAR/REC header", "convert it, such as with dcm2niix", "# === DATA DESCRIPTION"},
    {"an Interfile header", kExport, "!INTERFILE"},
    {"an ENVI header", kExport, "ENVI"},
    {"an AFNI dataset", "convert it with 3dAFNItoNIFTI", "", ".brik,.head"},
    {"an MRtrix image", "convert it with mrconvert", "mrtrix image"},
    {"a GIPL file", kExport, "", ".gipl"},
    {"a FITS file", kExport, "SIMPLE  ="},
    {"a MATLAB file", "save the array with niftiwrite or h5write", "MATLAB "},
    {"an HDF4 file", "convert it with h4toh5", "\x0E\x03\x13\x01"},
    {"a NetCDF file", "if it is MINC, name it .mnc", "CDF\x01"},
    {"a NetCDF file", "if it is MINC, name it .mnc", "CDF\x02"},
    {"a JPEG 2000 picture", "save the slices as TIFF or PNG", "\0\0\0\x0CjP"sv},
    {"a GIF picture", "save the slices as TIFF or PNG", "GIF8"},
    {"a TIFF file", "its name must end in .tif", "II*\0"sv},
    {"a TIFF file", "its name must end in .tif", "MM\0*"sv},
    {"a PNG picture", "its name must end in .png", "\x89PNG"},
    {"a JPEG picture", "its name must end in .jpg", "\xFF\xD8\xFF\xE0"},
    {"a surface mesh", kNoScan, "", ".stl,.ply,.obj,.gii,.3mf,.glb"},
    {"a movie", "save its frames as TIFF or PNG", "", ".mp4,.avi,.mov,.webm"},
    {"a PDF document", kNoScan, "%PDF-"},
    {"a pointer of Git LFS", "fetch the file with git lfs pull", "version https://git-lfs"},
    {"compressed with gzip", "unpack it first, such as with gunzip", "\x1F\x8B\x08"},
    {"compressed with bzip2", kUnpack, "BZh", ".bz2,.tbz"},
    {"compressed with xz", kUnpack, "\xFD\x37zXZ"},
    {"compressed with Zstandard", kUnpack, "\x28\xB5\x2F\xFD"},
    {"a 7-Zip archive", kUnpack, "7z\xBC\xAF"},
    {"a RAR archive", kUnpack, "Rar!\x1A"},
    {"a tar archive", kUnpack, "", ".tar"},
});

}  // namespace

std::optional<std::string> describeForeignFile(const Path& path, std::string_view head) {
  for (const auto& [name, advice, signature, suffixes] : kForeignFormats) {
    if (head.starts_with(signature) &&
        (suffixes.empty() || isAmong(lowerCase(path.extension().string()), suffixes)))
      return fmt::format("it is {}, which cannot be opened; {}", name, advice);
  }
  return std::nullopt;
}

}  // namespace vxs
