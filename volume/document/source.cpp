#include "volume/document/source.hpp"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "volume/core/text.hpp"
#include "volume/document/migration.hpp"
#include "volume/document/workspace_entries.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/region_reader.hpp"
#include "volume/io/tiff/tiff.hpp"

namespace vxs {
namespace {

/// Compares two grids with a tolerance, as another build may round a header's numbers differently.
bool haveSameGeometry(const Grid& a, const Grid& b) {
  bool alike = true;
  for (const Int3 corner :
       {Int3{}, alongAxis(0, a.size.x), alongAxis(1, a.size.y), alongAxis(2, a.size.z)}) {
    alike = alike && glm::distance(a.position(toVector(corner)), b.position(toVector(corner))) <
                         1e-3 * a.finestSpacing();
  }
  return alike;
}

/// Describes how two fingerprints differ in a few words, or returns nullopt if they match.
std::optional<std::string> changeBetween(const Fingerprint& saved, const Fingerprint& found) {
  if (saved.grid.size != found.grid.size) {
    return fmt::format("it had {} voxels and has {}", formatSize(saved.grid.size),
                       formatSize(found.grid.size));
  }
  const auto meansTheSame = [&](double level) {
    return std::abs(saved.scale.value(level) - found.scale.value(level)) < 1e-3 * saved.scale.step;
  };
  if (saved.checksum != found.checksum || !meansTheSame(0) || !meansTheSame(kMaxLevel))
    return "its values differ";
  if (!haveSameGeometry(saved.grid, found.grid)) return "its spacing or position differs";
  return std::nullopt;
}

/// Whether this volume is the first of several that one TIFF file holds.
bool startsHyperstack(const VolumeReaders& volumes, std::size_t index) {
  const std::vector<Path>& files = volumes[index]->header().files;
  const auto sharesFile = [&](std::size_t other) {
    return other < volumes.size() && volumes[other]->header().files == files;
  };
  return files.size() == 1 && isTiffName(files.front()) && sharesFile(index + 1) &&
         (index == 0 || !sharesFile(index - 1));
}

std::vector<Path> filesOf(const VolumeReaders& volumes) {
  std::vector<Path> files;
  for (const auto& volume : volumes)
    std::ranges::copy(volume->header().files, std::back_inserter(files));
  return files;
}

struct SourceMatch {
  Scan scan;
  SourceLink link;
  std::optional<std::string> change;
  std::uint32_t checksum = 0;  ///< Of the voxels as the workspace's own release would hold them.
};

/// Loads one of the `volumes` that `link` leads to, and compares it with the fingerprint.
SourceMatch loadMatch(const VolumeReaders& volumes, std::size_t index, SourceLink link,
                      const Fingerprint& fingerprint, bool isOld, Progress& progress) {
  VolumeReader& reader = *volumes[index];
  const InputOptions options = link.options;
  if (isOld) reader.ignoreDefect();
  const VolumeHeader& header = reader.header();
  const bool fillsGaps = longGapIn(header.grid, header.slicePositions).has_value();
  Scan scan = loadSource(reader, options, fingerprint.roi, progress);
  link.options = {.volume = index + 1, .raw = link.options.raw, .fillGaps = fillsGaps};
  link.identity = identityOf(volumes, index);
  link.files = header.files;
  const Fingerprint asRead = fingerprintOf(scan);
  auto change = changeBetween(fingerprint, asRead);
  if (isOld && migrateSource(scan, reader, fingerprint, change, progress)) change.reset();
  const std::uint32_t checksum = isOld ? fingerprintOf(scan).checksum : asRead.checksum;
  if (options.precision == Precision::Quantised && checksum == asRead.checksum)
    migratePrecision(scan, reader, options, progress);
  return {std::move(scan), std::move(link), std::move(change), checksum};
}

/// Loads the volume at `place` that has the fingerprint, or else the one that `link` names.
SourceMatch findAt(const Path& place, const SourceLink& link, const Fingerprint& fingerprint,
                   int version, Progress& progress) {
  const bool isOld = version < kFormatOfStrictReading;
  const InputOptions options{
      .raw = link.options.raw,
      .fillGaps = link.options.fillGaps || isOld,
      .precision = version < kFormatOfFloats ? Precision::Quantised : Precision::Floats};
  const VolumeReaders volumes = findVolumes(place, options, progress);
  const auto load = [&](std::size_t i) {
    return loadMatch(volumes, i, {place, options, {}, {}}, fingerprint, isOld, progress);
  };

  const std::size_t named = namedAmong(volumes, link);
  const Int3 wholeSize = fingerprint.roi ? fingerprint.roi->wholeSize : fingerprint.grid.size;
  std::optional<SourceMatch> best;
  if (named < volumes.size()) best = load(named);
  for (std::size_t i = 0; i < volumes.size() && (!best || best->change); ++i) {
    if (i == named || volumes[i]->header().grid.size != wholeSize || volumes[i]->header().defect)
      continue;
    if (SourceMatch other = load(i); !other.change) best = std::move(other);
  }
  // Format 1 read a whole hyperstack as one volume, so its saved link matches no current volume.
  for (std::size_t i = 0; isOld && i < volumes.size() && (!best || best->change); ++i) {
    if (!startsHyperstack(volumes, i)) continue;
    if (SourceMatch stacked = load(i); stacked.checksum == fingerprint.checksum)
      best = std::move(stacked);
  }
  if (isOld && (!best || best->checksum != fingerprint.checksum)) {
    if (auto mixed = migrateMixedContrasts(volumes, fingerprint, progress)) {
      return {std::move(*mixed), {place, options, link.identity, filesOf(volumes)}, {}};
    }
  }
  if (!best) throw FileError(place, "none of its volumes is the one that was open");
  return *best;
}

}  // namespace

std::size_t namedAmong(const VolumeReaders& volumes, const SourceLink& link) {
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    if (volumes.size() == 1 || identityOf(volumes, i) == link.identity) return i;
  }
  const auto* number = std::get_if<std::size_t>(&link.options.volume);
  if (!link.identity.empty() || (number != nullptr && *number > volumes.size()))
    return volumes.size();
  return std::ranges::find(volumes, chooseVolume(volumes, link.options.volume, link.path)) -
         volumes.begin();
}

std::vector<Path> sourceFilesOf(const SourceLink& link, const Scan& scan) {
  std::vector<Path> files = link.files;
  for (const auto& [name, image] : scan.images)
    std::ranges::copy(image.link->files, std::back_inserter(files));
  return files;
}

std::string identityOf(const VolumeReaders& volumes, std::size_t index) {
  const std::string& own = volumes[index]->header().identity;
  return own.empty() ? std::to_string(index) : own;
}

Scan loadSource(VolumeReader& reader, const InputOptions& options,
                const std::optional<RegionOfInterest>& roi, Progress& progress) {
  return roi ? loadRegionOfInterest(reader, *roi, options, progress)
             : loadScan(reader, options, progress);
}

Fingerprint fingerprintOf(const Scan& scan) {
  const std::span bytes = scan.voxels->bytes();
  return {scan.gridInFile.value_or(scan.grid), scan.scale,
          libdeflate_crc32(0, bytes.data(), bytes.size()), scan.roi, scan.voxelType};
}

SourceError::SourceError(const Path& workspace, Kind kind, Path source, std::string_view cause,
                         std::string image)
    : FileError(workspace, cause),
      kind_(kind),
      source_(std::move(source)),
      image_(std::move(image)) {}

Scan findSource(SourceLink& link, const Fingerprint& fingerprint, const std::vector<Path>& places,
                bool acceptsChanged, const Path& workspace, int version, Progress& progress) {
  std::optional<SourceMatch> best;
  std::string fault;
  for (const Path& place : places) {
    if (std::error_code ignored; !std::filesystem::exists(place, ignored)) continue;
    try {
      SourceMatch find = findAt(place, link, fingerprint, version, progress);
      if (!best || !find.change) best = std::move(find);
      if (!best->change) break;
    } catch (const Cancelled&) {
      throw;
    } catch (const OutOfMemory&) {
      throw;
    } catch (const Error& error) {
      if (fault.empty()) fault = split(error.what(), "\n").front();
    }
  }
  if (!best) {
    throw SourceError(workspace, SourceError::Kind::Missing, places.front(),
                      fault.empty()
                          ? fmt::format("its source, {}, is missing", displayName(places.front()))
                          : fmt::format("its source cannot be read: {}", fault));
  }
  if (best->change && !acceptsChanged) {
    throw SourceError(workspace, SourceError::Kind::Changed, best->link.path,
                      fmt::format("its source, {}, has changed: {}", displayName(best->link.path),
                                  *best->change));
  }
  link = best->link;
  return best->scan;
}

bool isSourceUnchanged(const SourceLink& link, const Scan& scan, Progress& progress) {
  try {
    const VolumeReaders volumes = findVolumes(link.path, {.raw = link.options.raw}, progress);
    if (const std::size_t named = namedAmong(volumes, link); named < volumes.size()) {
      const VolumeHeader& header = volumes[named]->header();
      requireLoadable(header, link.options);
      if (!scan.sourceFingerprint.empty() &&
          fingerprintOfFiles(header.files) == scan.sourceFingerprint)
        return true;
    }
    return !findAt(link.path, link, fingerprintOf(scan), entries::kFormatVersion, progress).change;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace vxs
