#pragma once

#include <bit>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "volume/core/progress.hpp"
#include "volume/core/text.hpp"
#include "volume/io/common/stored_type.hpp"
#include "volume/io/files/input_file.hpp"
#include "volume/model/patient.hpp"
#include "volume/model/scan.hpp"

namespace vxs {

static_assert(std::endian::native == std::endian::little, "files are written in the host's order");

/// The reason why a volume that was found must not be loaded. Such a volume is still listed, so
/// that the others in its input can be opened and none of them is mistaken for it.
struct Defect {
  Path file;
  std::string reason;
  /// How many voxels the volume would have if it were intact, where that is known.
  std::optional<std::int64_t> voxels = {};
};

/// What is known of a volume before its voxels are read.
struct VolumeHeader {
  Grid grid;
  SampleType type = SampleType::Uint16;
  bool holdsInt64 = false;  ///< Whether the file holds 64-bit integers, read as `Float64`.
  ScanInfo info;
  /// Maps stored samples to real values: one scale for the whole volume, or one for each slice.
  std::vector<ValueScale> rescale{ValueScale{}};
  /// The stored samples that the file declares to be padding, as DICOM's PixelPaddingValue does.
  std::optional<ValueRange> padding;
  /// Where each slice's first voxel lies, if the slices may be tilted or unevenly spaced.
  std::vector<glm::dvec3> slicePositions;
  /// For a sheared volume, how far each row starts to the right of the row above, in pixels.
  double rowShift = 0;
  /// Every file that the volume is read from, or a Zarr store's folders. Messages name the first.
  std::vector<Path> files;
  /// Identifies the volume within its input, and stays the same while more files are being found.
  std::string identity;
  std::optional<Defect> defect;
  /// Set where Voxelsmith 0.1 read the same files differently, for the migration of its workspaces.
  bool readDifferentlyInV01 = false;

  std::optional<double> seconds;  ///< The time of a time point within its series, if known.
  /// For one of several channels, a key that all channels of its time point share. Otherwise empty.
  std::string channelGroup;
  std::string channelName;  ///< It may be empty.

  // The remaining fields apply only to label files.
  FileLabelStyles labelStyles;
  std::string maskName;  ///< The name for the volume's label, if it has only one and names none.
  std::string frameOfReference;
  Patient patient;
  /// The depth that each slice covers. It is set for a file that omits empty slices (DICOM SEG).
  std::optional<double> sliceDepth;
  /// The slice thickness of a DICOM SEG that states no other depth. The value may have been copied
  /// from source slices that overlap.
  std::optional<double> statedThickness;

  void setType(const StoredType& stored) {
    type = stored.type;
    holdsInt64 = stored.isInt64();
  }
  std::size_t sliceBytes() const {
    return static_cast<std::size_t>(voxelCount({grid.size.x, grid.size.y, 1})) * bytesOf(type);
  }
  std::uint64_t bytes() const { return sliceBytes() * static_cast<std::uint64_t>(grid.size.z); }
};

/// One volume of an input, read in ranges of slices.
class VolumeReader {
 public:
  explicit VolumeReader(VolumeHeader header) : header_(std::move(header)) {}
  VolumeReader(const VolumeReader&) = delete;
  VolumeReader& operator=(const VolumeReader&) = delete;
  virtual ~VolumeReader() = default;

  const VolumeHeader& header() const { return header_; }
  /// Prefixes the description with the name of `file`, to tell it from other volumes in a folder.
  void nameAfter(const Path& file);
  void nameMask(std::string_view name) { header_.maskName = printable(name); }
  void addNotice(std::string notice) { header_.info.notices.push_back(std::move(notice)); }
  /// Lets the volume be loaded despite its defect, for a caller that verifies the result itself.
  virtual void ignoreDefect();
  /// Fills `out` with the stored samples of `slices`, in the host's byte order.
  virtual void read(Slices slices, std::span<std::byte> out) = 0;
  /// Like `read`, but for a box. Most formats have to read the box's slices whole.
  virtual void readBox(const Box& box, std::span<std::byte> out);
  /// The most memory that reading takes beside `out`, where that is more than a few slices.
  virtual std::size_t bufferBytes() const { return 0; }
  /// Throws a `FileError` if the data goes on after the last slice, which must just have been read.
  virtual void requireEnd() {}

  /// Returns the notices that are known only once the voxels have been read.
  virtual std::vector<std::string> noticesAfterReading() const { return {}; }
  virtual std::shared_ptr<const dicom::Origin> dicomOrigin() const { return nullptr; }
  /// The downsampled pyramid levels that the files hold, the finest first, each with its own grid.
  virtual std::vector<std::shared_ptr<VolumeReader>> coarserLevels() const { return {}; }

 private:
  VolumeHeader header_;
};

using VolumeReaders = std::vector<std::shared_ptr<VolumeReader>>;

/// A callback that periodically receives the volumes found so far. They may still lack slices.
using PartialResultsCallback = std::function<void(const VolumeReaders&)>;

/// A file of a general format, such as an array of numbers, that holds no volume. A search of its
/// folder passes over it.
class NotAVolume : public FileError {
 public:
  using FileError::FileError;
};

/// Makes a placeholder of size 0 for a volume whose header cannot be read.
std::shared_ptr<VolumeReader> makeUnreadable(Defect defect);
inline std::shared_ptr<VolumeReader> makeUnreadable(const FileError& error) {
  return makeUnreadable(Defect{error.file(), std::string(error.cause())});
}
inline bool isUnreadable(const VolumeHeader& header) { return header.grid.size == Int3{}; }

/// Builds the notice for `count` skipped `things`, such as `DICOM files`. No other notice about an
/// input names a file, so `withoutFileNames` can anonymize them all.
std::string skippedNotice(std::string_view things, std::size_t count, std::string_view first);
std::string withoutFileNames(std::string_view notice);

/// Validates a size read from a header. Throws a `FileError` unless it is within the limits.
Int3 checkedSize(std::int64_t x, std::int64_t y, std::int64_t z, const Path& file);

/// Throws a `FileError` if the volume has a defect, or its spacing or position is out of limits.
void requireValid(const VolumeHeader& header);

/// How far from a right angle, as a cosine, two axes may be for rounding to explain it.
inline constexpr double kDirectionCosineTolerance = 1e-3;

/// Sets the geometry of a header whose size is set. The columns of `axes` are the steps along the
/// index axes, and `origin` is the first voxel's position, in LPS mm. The axes may be sheared.
void placeInPatient(VolumeHeader& header, const glm::dmat3& axes, const glm::dvec3& origin);

/// Turns RAS coordinates into LPS, and back.
inline constexpr glm::dvec3 kFlipRasLps{-1, -1, 1};

/// Like `placeInPatient` for a 2D image, whose thickness is unknown and is assumed to be a pixel.
void placeFlatInPatient(VolumeHeader& header, const glm::dvec3& across, const glm::dvec3& down,
                        const glm::dvec3& origin);

}  // namespace vxs
