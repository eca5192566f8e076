#pragma once

#include "volume/io/open.hpp"

// How a document's scan is found again, and known to be the same.
namespace vxs {

/// What was opened.
struct SourceLink {
  Path path;  ///< Empty for the built-in sample.
  /// Only `volume`, `raw` and `fillGaps` matter here, as the scan itself holds its geometry and
  /// labels.
  InputOptions options = {};
  /// The `VolumeHeader::identity` of the chosen volume or, if it has none, its index from 0 in
  /// digits. It may be empty where `options.volume` says which, or the input holds only one.
  std::string identity = {};
  std::vector<Path> files = {};  ///< That were read. Saving never replaces one of them.
};

/// As `SourceLink::identity` has it.
std::string identityOf(const VolumeReaders& volumes, std::size_t index);

/// Of a scan as it was read, before the user changed anything.
struct Fingerprint {
  Grid grid;
  ValueScale scale;
  std::uint32_t checksum = 0;  ///< CRC-32 of the levels.
  std::optional<Excerpt> excerpt = {};
};

Fingerprint fingerprintOf(const Scan& scan);

/// The source is not what it was. Try again with a `SourceSearch` that the user has filled in.
class SourceError : public FileError {
 public:
  enum class Kind {
    Missing,  ///< Or unreadable.
    Changed
  };

  SourceError(const Path& workspace, Kind kind, Path source, std::string_view cause);

  Kind kind() const { return kind_; }
  /// Where it was expected, or where the changed one is.
  const Path& source() const { return source_; }

 private:
  Kind kind_;
  Path source_;
};

struct SourceSearch {
  Path path = {};  ///< The one place to look, if not empty.
  bool acceptsChanged = false;
};

/// Loads the scan with this fingerprint from the first of `places` that has it, and updates `link`.
/// Throws a `SourceError` that names `workspace`, which is in the format `version`.
Scan findSource(SourceLink& link, const Fingerprint& fingerprint, const std::vector<Path>& places,
                bool acceptsChanged, const Path& workspace, int version, Progress& progress);

/// Whether `findSource` would find `scan` at the link's path. It is read again only if its files'
/// sizes and times leave that open.
bool isStillAt(const SourceLink& link, const Scan& scan, Progress& progress);

}  // namespace vxs
