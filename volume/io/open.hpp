#pragma once

#include <optional>
#include <variant>

#include "volume/io/raw/raw.hpp"
#include "volume/io/reader.hpp"

namespace vxs {

struct LargestVolume {};
/// None, a number from 1, or the one with the most voxels.
using VolumeChoice = std::variant<std::monostate, std::size_t, LargestVolume>;

/// What the user says of an input, beyond what its files do.
struct InputOptions {
  VolumeChoice volume = {};
  std::optional<RawLayout> raw = {};         ///< Reads the file as raw, whatever it holds.
  std::optional<glm::dvec3> spacing = {};    ///< In millimetres; replaces the file's own.
  std::optional<glm::dmat3> direction = {};  ///< Replaces the file's own.
  Path labels = {};                          ///< A file of labels for the scan, or empty.
  bool fillGaps = false;  ///< Whether a long gap between slices may be interpolated.
  /// Whether a raw file's name may give its layout. The window would rather ask, as a name gives
  /// no spacing.
  bool trustRawName = true;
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
                          const Findings& soFar = {});

/// Null if there are several volumes and no choice. `input` is for the error of a wrong number.
/// Throws if the largest is wanted, and a volume with a defect may be that one.
std::shared_ptr<VolumeReader> chooseVolume(const VolumeReaders& volumes, const VolumeChoice& choice,
                                           const Path& input);

/// `requireSound`, and throws a `LongGap` unless there is none or `options` allow it.
void requireLoadable(const VolumeHeader& header, const InputOptions& options);

/// With the geometry that `options` give, but without their labels.
Scan loadScan(VolumeReader& reader, const InputOptions& options, Progress& progress);

/// The one volume in a file or folder of labels, for `attachLabels`. A raw file that does not give
/// its layout is taken to have the size of the scan.
std::shared_ptr<VolumeReader> findLabels(const Path& path, Int3 scanSize, Progress& progress);

/// One line that tells a volume from its neighbours, such as `CT 512x512x140 Head`.
std::string summarise(const VolumeHeader& header);

}  // namespace vxs
