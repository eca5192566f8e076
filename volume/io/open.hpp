#pragma once

#include <optional>
#include <variant>

#include "volume/io/common/reader.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/raw/raw.hpp"

namespace vxs {

struct LargestVolume {};
/// Which of an input's volumes to open: unspecified, a number from 1, or the largest.
using VolumeChoice = std::variant<std::monostate, std::size_t, LargestVolume>;

/// The user's options for opening an input, which add to or override what its files say.
struct InputOptions {
  VolumeChoice volume = {};
  std::optional<RawLayout> raw = {};         ///< Reads the file as raw, whatever it holds.
  std::optional<glm::dvec3> spacing = {};    ///< Overrides the file's spacing, in millimetres.
  std::optional<glm::dmat3> direction = {};  ///< Overrides the file's orientation.
  std::vector<Path> labels = {};             ///< Files or folders of labels for the volume.
  bool fillGaps = false;  ///< Whether a long gap between slices may be interpolated.
  /// Whether a raw file's name may give its layout. The window asks instead, to get a spacing too.
  bool trustRawName = true;
  Precision precision = Precision::Floats;
};

/// An image to load beside the scan.
struct ImageInput {
  std::string name;
  Path path = {};
  InputOptions options = {};
};

/// A file in no known format. It can still be opened with a `RawLayout`.
class UnknownFormat : public FileError {
 public:
  explicit UnknownFormat(const Path& path);
};

/// Many slices in a row are missing. The volume can still be opened with `fillGaps`.
class LongGap : public FileError {
 public:
  using FileError::FileError;
};

/// The volumes in a file or folder, at least one, with only their headers read. Some may have a
/// `Defect`.
VolumeReaders findVolumes(const Path& path, const InputOptions& options, Progress& progress,
                          const PartialResultsCallback& soFar = {});

/// Picks a volume; null if there are several and no choice. `input` is named in errors. Throws if
/// the largest is wanted, and a volume with a defect may be the largest.
std::shared_ptr<VolumeReader> chooseVolume(const VolumeReaders& volumes, const VolumeChoice& choice,
                                           const Path& input);

/// Calls `requireValid`, and throws a `LongGap` for a long gap unless `options` allow filling it.
void requireLoadable(const VolumeHeader& header, const InputOptions& options);

/// Loads a volume, applying the geometry in `options` but not loading their labels.
Scan loadScan(VolumeReader& reader, const InputOptions& options, Progress& progress);

/// The volumes in files or folders of labels, for `attachLabels`: one for each mask, and for each
/// layer of a file. A raw file that does not give its layout is taken to have the size of `scan`,
/// and contours are rasterised on its grid. Its voxels are not needed.
VolumeReaders findLabels(const std::vector<Path>& paths, const Scan& scan, Progress& progress);

/// The indices of all time points of the acquisition that `volumes[index]` belongs to, in order.
std::vector<std::size_t> timePointsAmong(const VolumeReaders& volumes, std::size_t index);
/// The indices of all channels of that volume's time point, in order.
std::vector<std::size_t> channelsAmong(const VolumeReaders& volumes, std::size_t index);
/// The index of the first volume of each series of time points and channels, and of each damaged
/// one.
std::vector<std::size_t> firstOfEachSeries(const VolumeReaders& volumes);

/// One line that tells a volume from its neighbours, such as `CT 512x512x140 Head`.
std::string summarise(const VolumeHeader& header);

}  // namespace vxs
