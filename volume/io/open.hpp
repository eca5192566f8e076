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
  Path labels = {};                          ///< A file of labels for the scan, or empty.
  bool fillGaps = false;  ///< Whether a long gap between slices may be interpolated.
  /// Whether a raw file's name may give its layout. The window asks instead, to get a spacing too.
  bool trustRawName = true;
  Precision precision = Precision::Floats;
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

/// Loads a volume, applying the geometry in `options` but not loading their label file.
Scan loadScan(VolumeReader& reader, const InputOptions& options, Progress& progress);

/// The one volume in a file or folder of labels, for `attachLabels`. A raw file that does not give
/// its layout is taken to have the size of the scan.
std::shared_ptr<VolumeReader> findLabels(const Path& path, Int3 scanSize, Progress& progress);

/// One line that tells a volume from its neighbours, such as `CT 512x512x140 Head`.
std::string summarise(const VolumeHeader& header);

}  // namespace vxs
