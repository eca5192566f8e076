#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <vector>

#include "volume/core/progress.hpp"
#include "volume/core/scan.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/input_file.hpp"

namespace vxs {

static_assert(std::endian::native == std::endian::little, "files are written in the host's order");

/// Why a volume that was found must not be loaded. It is still listed, so that its neighbours open
/// and none of them is taken for it.
struct Defect {
  Path file;
  std::string reason;
  /// How many voxels the volume would have if it were sound, where that is known.
  std::optional<std::int64_t> voxels = {};
};

/// What is known of a volume before its voxels are read.
struct VolumeHeader {
  Grid grid;
  SampleType type = SampleType::Uint16;
  bool holdsInt64 = false;  ///< In a packed file. They are read as `Float64`.
  ScanInfo info;
  /// From stored samples to real values: one for the whole volume, or one for each slice.
  std::vector<ValueScale> rescale{ValueScale{}};
  /// Where each slice's first voxel lies, if the slices may be tilted or unevenly spaced.
  std::vector<glm::dvec3> slicePositions;
  /// Every file that the volume is read from, or a Zarr store's folders. Messages name the first.
  std::vector<Path> files;
  /// Tells it from the other volumes of its input, also while more of its files are being found.
  std::string identity;
  std::optional<Defect> defect;
  /// Set where Voxelsmith 0.1 read the same files differently, for the migration of its workspaces.
  bool readingRevised = false;

  // For label files alone.
  LabelStyles labelStyles;
  std::string frameOfReference;
  dicom::Patient patient;
  /// Set where empty slices are left out: the depth that each of the others covers.
  std::optional<double> sliceDepth;
  /// The slice thickness of a SEG that states no other depth. It may have been copied from slices
  /// that overlap.
  std::optional<double> statedThickness;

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
  /// Starts the description with the name of `file`, to tell it from those beside it.
  void nameAfter(const Path& file);
  void addNotice(std::string notice) { header_.info.notices.push_back(std::move(notice)); }
  /// Lets it be loaded in spite of its defect, by a caller that checks the result by other means.
  virtual void ignoreDefect();
  /// Fills `out` with the stored samples of `slices`, in the host's byte order.
  virtual void read(Slices slices, std::span<std::byte> out) = 0;
  /// The same for a box. Most formats must read its slices whole.
  virtual void readBox(const Box& box, std::span<std::byte> out);
  /// The most memory that reading takes beside `out`, where that is more than a few slices.
  virtual std::size_t bufferBytes() const { return 0; }
  /// Throws a `FileError` if the data goes on after the last slice, which must just have been read.
  virtual void requireEnd() {}

  /// What only the voxels could show.
  virtual std::vector<std::string> noticesAfterReading() const { return {}; }
  virtual std::shared_ptr<const dicom::Origin> dicomOrigin() const { return nullptr; }
  /// Smaller copies of this volume that its files hold, the finest first, each with its own grid.
  virtual std::vector<std::shared_ptr<VolumeReader>> coarserLevels() const { return {}; }

 private:
  VolumeHeader header_;
};

using VolumeReaders = std::vector<std::shared_ptr<VolumeReader>>;

/// Told now and then, during a long search, of the volumes found so far. They may lack slices.
using Findings = std::function<void(const VolumeReaders&)>;

void toHostOrder(std::span<std::byte> samples, SampleType type, std::endian order);

/// Whether a volume's samples are the last thing in their file.
enum class DataEnd { EndsFile, MoreFollows };

/// Reads samples that lie one after the other from `offset`: raw, NIfTI and NRRD data. The header
/// gets a defect if `source` is too short for them, or longer than it should be.
std::shared_ptr<VolumeReader> makePackedReader(VolumeHeader header,
                                               std::shared_ptr<ByteSource> source,
                                               std::uint64_t offset, std::endian order,
                                               DataEnd end = DataEnd::EndsFile);

/// Stands for a volume whose header cannot be read. Its size is 0.
std::shared_ptr<VolumeReader> makeUnreadable(Defect defect);
inline std::shared_ptr<VolumeReader> makeUnreadable(const FileError& error) {
  return makeUnreadable(Defect{error.file(), std::string(error.cause())});
}
inline bool isUnreadable(const VolumeHeader& header) { return header.grid.size == Int3{}; }

/// A notice about `count` things that were left unread, such as `DICOM files`. No other notice
/// about an input names a file, so `withoutFileNames` can make them all anonymous.
std::string passedOver(std::string_view things, std::size_t count, std::string_view first);
std::string withoutFileNames(std::string_view notice);

/// A size from a header. Throws a `FileError` unless it is within the limits.
Int3 checkedSize(std::int64_t x, std::int64_t y, std::int64_t z, const Path& file);

/// Throws a `FileError` if it has a defect, or its spacing or place is past what arithmetic can
/// bear.
void requireSound(const VolumeHeader& header);

/// How far from a right angle, as a cosine, two axes may be for rounding to explain it.
inline constexpr double kRoundingOfCosines = 1e-3;

/// Sets the geometry of a header that has its size from the step along each index axis (the
/// columns of `axes`) and the first voxel's position, in LPS millimetres. Slices may lean.
void placeInPatient(VolumeHeader& header, const glm::dmat3& axes, const glm::dvec3& origin);

/// Turns RAS coordinates into LPS, and back.
inline constexpr glm::dvec3 kFlipRasLps{-1, -1, 1};

}  // namespace vxs
