#pragma once

#include "volume/io/open.hpp"

// Locates a workspace's source scan again, and verifies by fingerprint that it is unchanged.
namespace vxs {

/// A reference to the input that a scan was loaded from.
struct SourceLink {
  Path path;  ///< The input's path; empty for the built-in sample.
  /// Only `volume`, `raw` and `fillGaps` matter here, as the scan itself holds its geometry and
  /// labels.
  InputOptions options = {};
  /// The `VolumeHeader::identity` of the chosen volume or, if it has none, its index from 0 in
  /// digits. It may be empty where `options.volume` says which, or the input holds only one.
  std::string identity = {};
  std::vector<Path> files = {};  ///< The files that were read, which saving never overwrites.
};

/// Returns the value of `SourceLink::identity` for the volume at `index`.
std::string identityOf(const VolumeReaders& volumes, std::size_t index);

/// The index of the volume that `link` names, or the count of `volumes` if it names none.
std::size_t namedAmong(const VolumeReaders& volumes, const SourceLink& link);
/// The files of a scan and of its other images.
std::vector<Path> sourceFilesOf(const SourceLink& link, const Scan& scan);

/// Loads a volume, or a region of interest of it.
Scan loadSource(VolumeReader& reader, const InputOptions& options,
                const std::optional<RegionOfInterest>& roi, Progress& progress);

/// Identifies a scan's geometry and voxels as they were read, before any change by the user.
struct Fingerprint {
  Grid grid;
  ValueScale scale;
  std::uint32_t checksum = 0;  ///< CRC-32 of the voxels.
  std::optional<RegionOfInterest> roi = {};
  VoxelType type = VoxelType::Uint16;
};

Fingerprint fingerprintOf(const Scan& scan);

/// The source scan is missing or has changed. Retry with a `SourceSearch` from the user.
class SourceError : public FileError {
 public:
  enum class Kind {
    Missing,  ///< The source does not exist or cannot be read.
    Changed
  };

  SourceError(const Path& workspace, Kind kind, Path source, std::string_view cause,
              std::string image = kScanName);

  Kind kind() const { return kind_; }
  /// Returns the path where the source was expected, or where the changed source is.
  const Path& source() const { return source_; }
  /// The name of the image whose source it is.
  const std::string& image() const { return image_; }

 private:
  Kind kind_;
  Path source_;
  std::string image_;
};

/// What the user has said about one source.
struct SourceChoice {
  Path path = {};  ///< If not empty, the only path to try.
  bool acceptsChanged = false;
};
/// The choices by image name.
using SourceSearch = std::map<std::string, SourceChoice>;

/// Loads the scan with this fingerprint from the first of `places` that has it, and updates `link`.
/// Throws a `SourceError` that names `workspace`, which is in the format `version`.
Scan findSource(SourceLink& link, const Fingerprint& fingerprint, const std::vector<Path>& places,
                bool acceptsChanged, const Path& workspace, int version, Progress& progress);

/// Whether `findSource` would find `scan` at the link's path. The voxels are reread only if the
/// files' sizes and times do not prove it.
bool isSourceUnchanged(const SourceLink& link, const Scan& scan, Progress& progress);

}  // namespace vxs
