#pragma once

#include <optional>
#include <string>
#include <variant>

#include "volume/io/dicom/origin.hpp"
#include "volume/io/reader.hpp"

// Single DICOM files.
namespace vxs::dicom {

struct PixelFormat {
  int columns = 0;
  int rows = 0;
  SampleType type = SampleType::Uint16;
  int bitsStored = 16;
  int highBit = 15;
  bool packedBits = false;  ///< Eight pixels share a byte.
  bool plain = false;       ///< Uncompressed and little-endian.
};

/// What tells apart the slices that share a position, the surest first: kind of image, echo number,
/// echo time, time point, acquisition, time in the cycle, and time of day.
using Repetition = std::array<double, 7>;
inline constexpr std::size_t kAcquisitionPart = 4;

/// What all slices of a volume share: kind of image, echo number, echo time, b-value, the three
/// parts of the diffusion gradient's direction, cardiac phase, respiratory phase, inversion time
/// and flip angle. Each is 0 if it is unknown.
using Contrast = std::array<double, 11>;
/// The first parts. The later ones may also drift from slab to slab of one volume.
inline constexpr std::size_t kDefiningParts = 4;

/// Real values for the stored ones from `first` on. Those beyond it take the nearest end.
struct LookUpTable {
  int first = 0;
  std::vector<float> values;

  friend bool operator==(const LookUpTable&, const LookUpTable&) = default;
};

/// The header of one greyscale slice: a file, or a frame of an enhanced one.
struct Image {
  Path file;
  int frame = 0;
  int frameCount = 1;
  std::string seriesUid;
  std::string classUid;
  std::string instanceUid;
  int seriesNumber = 0;
  int instanceNumber = 0;
  Repetition repetition{};
  Contrast contrast{};
  std::vector<double> dimensionIndices;  ///< Of a frame of an enhanced image.
  Patient patient;
  bool hasOwnSeriesUid =
      false;  ///< Its series had a UID for each slice, and `seriesUid` is the first one.
  bool hasBurntInText = false;
  bool wasLossy = false;
  bool readingRevised = false;  ///< As in `VolumeHeader`.
  int slicesInVolume = 0;       ///< As a PET states it, or 0.
  PetAttributes pet;
  PixelFormat format;
  ValueScale rescale;
  std::shared_ptr<const LookUpTable> table;  ///< If there is one, `rescale` changes nothing.
  ScanInfo info;
  std::string notes;                       ///< Joined, in a file that we wrote.
  std::optional<glm::dvec2> pixelSpacing;  ///< Along a row, then down a column.
  std::optional<double> thickness;
  std::optional<double> statedDistance;  ///< Between slices.
  std::optional<double> sliceLocation;
  /// Without both a position and an orientation in the file, these keep their defaults.
  bool placed = false;
  /// Whether `position` gives the distances between slices, though it may not be in the patient.
  bool located = false;
  glm::dvec3 position{0};
  glm::dvec3 across{1, 0, 0};
  glm::dvec3 down{0, 1, 0};
};

/// Lets equal tables of neighbouring slices share their memory.
inline void shareTable(Image& image, const Image& earlier) {
  if (image.table && earlier.table &&
      (image.table == earlier.table || *image.table == *earlier.table))
    image.table = earlier.table;
}

/// A DICOM file that gives no slice.
struct Unusable {
  Path file;
  std::string reason;
  /// Whether it should have given one, so that its series is incomplete without it.
  bool damaged = false;
  std::string seriesUid;
  std::optional<std::int64_t> voxels = {};  ///< That it would have given, if its header says.
};

/// Spares DCMTK a third of its start-up: its dictionary of private tags, which are never read. It
/// sets an environment variable, so call it before there are other threads.
void skipPrivateDictionary();

inline constexpr std::size_t kSignatureBytes = 512;
/// Whether the first bytes of a file look like DICOM, with or without a preamble.
bool hasSignature(std::string_view head);

/// Nothing for a file that is not DICOM, or is only the index of a disc.
using FileContents = std::variant<std::monostate, std::vector<Image>, Unusable>;

/// Reads everything before the pixels. Thread-safe.
FileContents readHeader(const Path& file);

}  // namespace vxs::dicom
