#pragma once

#include <optional>
#include <string>
#include <variant>

#include "volume/io/common/reader.hpp"
#include "volume/io/dicom/origin.hpp"

// The headers of individual DICOM files.
namespace vxs::dicom {

struct PixelFormat {
  int columns = 0;
  int rows = 0;
  SampleType type = SampleType::Uint16;
  int bitsStored = 16;
  int highBit = 15;
  bool packedBits = false;  ///< Eight pixels share a byte.
  bool plain = false;       ///< Whether the pixels are uncompressed and little-endian.
};

/// Where a slice lies in a mosaic: one picture with all the slices of a volume as tiles.
struct Tile {
  Int3 corner;
  Int3 mosaicSize;
};

/// The sort key for slices that share a position, most reliable part first: image component, echo
/// number, echo time, time point, acquisition, trigger time, and acquisition date and time.
using Repetition = std::array<double, 7>;
inline constexpr std::size_t kAcquisitionPart = 4;

/// The acquisition parameters that all slices of a volume share: image component, echo number, echo
/// time, b-value, diffusion gradient direction (x, y, z), cardiac phase, respiratory phase,
/// inversion time and flip angle. Each is 0 if it is unknown.
using Contrast = std::array<double, 11>;
/// How many leading `Contrast` entries separate volumes. Later ones may drift within one volume.
inline constexpr std::size_t kDefiningParts = 4;

/// Maps stored values, starting at `first`, to real values. Inputs outside the table are clamped.
struct LookUpTable {
  int first = 0;
  std::vector<float> values;

  friend bool operator==(const LookUpTable&, const LookUpTable&) = default;
};

/// The header of one greyscale slice: a file, a frame of a multi-frame file, or a tile of a mosaic.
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
  /// The slice's time in seconds by each clock that it has, the best first: a PET's frame reference
  /// time, the time of acquisition, and the trigger time.
  std::array<std::optional<double>, 3> clocks;
  std::vector<double> dimensionIndices;  ///< An enhanced frame's DimensionIndexValues.
  Patient patient;
  /// Whether each slice had a different series UID; `seriesUid` is then one of them, shared by all.
  bool hasOwnSeriesUid = false;
  bool hasBurntInText = false;
  bool wasLossy = false;
  bool readDifferentlyInV01 = false;  ///< See `VolumeHeader::readDifferentlyInV01`.
  int slicesInVolume = 0;             ///< A PET's NumberOfSlices attribute, or 0.
  PetAttributes pet;
  PixelFormat format;
  std::optional<Tile> tile;
  /// Whether its file is a stack of frames with no positions, which no other file can extend.
  bool standsAlone = false;
  ValueScale rescale;
  std::shared_ptr<const LookUpTable> table;  ///< If the table is set, it replaces `rescale`.
  std::optional<ValueRange> padding;         ///< See `VolumeHeader::padding`.
  ScanInfo info;
  std::string notes;                       ///< The `joinedNotes` of a file Voxelsmith wrote.
  std::optional<glm::dvec2> pixelSpacing;  ///< Spacing along a row, then down a column.
  std::optional<double> thickness;
  std::optional<double> statedDistance;  ///< The SpacingBetweenSlices attribute.
  std::optional<double> sliceLocation;
  /// Whether the file gives a position and an orientation. If not, both keep their defaults.
  bool placed = false;
  /// Whether `position` gives true slice distances, even if it is not in patient coordinates.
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
  /// Whether the file should have given a slice, so that its series is incomplete without it.
  bool damaged = false;
  std::string seriesUid;
  std::optional<std::int64_t> voxels = {};  ///< The file's voxel count, if its header gives it.
};

/// Skips loading DCMTK's unused private-tag dictionary, which saves a third of its start-up time.
/// This sets an environment variable, so call it before there are other threads.
void skipPrivateDictionary();
/// Gives DCMTK this dictionary, unless the user has named others. Call it before reading any file.
void loadDictionary(const Path& file);

inline constexpr std::size_t kSignatureBytes = 512;
/// Whether the first bytes of a file look like DICOM, with or without a preamble.
bool hasSignature(std::string_view head);

/// A file's slices, or why it has none. `std::monostate` means a non-DICOM file or a DICOMDIR.
using FileContents = std::variant<std::monostate, std::vector<Image>, Unusable>;

/// Reads everything before the pixels. Thread-safe.
FileContents readHeader(const Path& file);

/// Forgets where a slice lies, so that it is stacked like one that never had a position.
inline void unplace(Image& image) {
  const Image fresh;
  std::tie(image.placed, image.located, image.position, image.across, image.down) =
      std::tie(fresh.placed, fresh.located, fresh.position, fresh.across, fresh.down);
}

}  // namespace vxs::dicom
