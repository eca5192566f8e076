#include "volume/document/workspace.hpp"

#include <fmt/core.h>

#include <set>

#include "volume/core/text.hpp"
#include "volume/document/json_records.hpp"
#include "volume/document/migration.hpp"
#include "volume/document/stored_transforms.hpp"
#include "volume/document/workspace_entries.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/files/staging.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/io/zip/zip.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {
namespace {

using records::Json;

/// Runs `read`, and reports a record that makes no sense as damage to the file.
template <typename Read>
auto orDamaged(const Path& path, const Read& read) {
  const auto damaged = [&](const std::exception& fault) {
    return FileError(path, fmt::format("the file is damaged: cannot read its {} ({})",
                                       entries::kManifest, printable(fault.what())));
  };
  try {
    return read();
  } catch (const Json::exception& fault) {
    throw damaged(fault);
  } catch (const std::invalid_argument& fault) {
    throw damaged(fault);
  }
}

Path requireZip(const Path& path) {
  if (!hasZipSignature(InputFile(path).head(4)))
    throw FileError(path, "not a Voxelsmith workspace");
  return path;
}

Json manifestOf(const ArchiveReader& archive) {
  Json json = archive.has(entries::kManifest)
                  ? Json::parse(limits::depthLimitedJson(archive.text(entries::kManifest)))
                  : Json::object();
  if (json.value("format", "") != entries::kFormatName)
    throw FileError(archive.path(), "not a Voxelsmith workspace");
  if (const int version = json.at("version"); version > entries::kFormatVersion) {
    throw FileError(archive.path(),
                    fmt::format("it is in workspace format {}, and this program reads up to {}; "
                                "open it with a later Voxelsmith",
                                version, entries::kFormatVersion));
  }
  return json;
}

std::shared_ptr<const HostVolume> readVolume(const ArchiveReader& archive, const std::string& name,
                                             Int3 size, Progress& progress,
                                             VoxelType type = VoxelType::Uint16) {
  if (archive.sizeOf(name) != voxelCount(size) * bytesOf(type))
    throw std::invalid_argument(fmt::format("{} does not hold {} voxels", name, formatSize(size)));
  auto volume = std::make_shared<HostVolume>(size, type);
  progress.restart();
  archive.read(name, volume->bytes(), progress);
  return volume;
}

std::vector<HostLayer> readLayers(const ArchiveReader& archive, const std::string& stem,
                                  const Json& record, Int3 size, Progress& progress) {
  std::vector<HostLayer> layers;
  std::vector<bool> isSeen(kMaxLevel + 1);
  for (std::size_t i = 0; i < record.value("layers", Level{1}); ++i) {
    layers.push_back(layerOf(readVolume(archive, entries::layerName(stem, i), size, progress)));
    for (const Level label : layers.back().labels) {
      requirePossible(!isSeen[label], "layer");
      isSeen[label] = true;
    }
  }
  return layers;
}

SavedLabels readLabels(const ArchiveReader& archive, const std::string& name, const Json& manifest,
                       const std::string& key, Progress& progress) {
  if (!manifest.contains(key)) return {};
  const Json& place = manifest.at(key);
  return {readLayers(archive, name, place, toSize(place.at("size")), progress),
          place.at("corner").get<glm::dvec3>(), records::toSpacing(place.at("pitch"))};
}

/// Lists where to look for the source: its relative path, its absolute path, and beside the
/// workspace. The list is empty for the built-in sample.
std::vector<Path> placesOf(const Json& source, const Path& workspace) {
  if (!source.contains("absolutePath")) return {};
  const Path folder = resolvedTarget(workspace).parent_path();
  const auto absolute = source.at("absolutePath").get<Path>();
  std::vector<Path> places;
  for (const Path& place :
       {folder / source.at("relativePath").get<Path>(), absolute, folder / absolute.filename()}) {
    if (std::ranges::count(places, place.lexically_normal()) == 0)
      places.push_back(place.lexically_normal());
  }
  return places;
}

/// Loads a source without the user's changes, and completes `link`. `folder` is its place in the
/// archive.
Scan loadVoxels(const ArchiveReader& archive, const std::string& folder, const Json& source,
                const SourceChoice& search, int version, SourceLink& link, Progress& progress) {
  const auto fingerprint = source.at("fingerprint").get<Fingerprint>();
  const std::vector<Path> places =
      search.path.empty() ? placesOf(source, archive.path()) : std::vector{search.path};
  if (!source.contains("details")) {
    if (places.empty() && voxelCount(fingerprint.grid.size) > voxelCount(kDefaultPhantomSize))
      throw std::invalid_argument("the built-in sample is not so large");
    return places.empty() ? makePhantom(fingerprint.grid.size, progress)
                          : findSource(link, fingerprint, places, search.acceptsChanged,
                                       archive.path(), version, progress);
  }
  for (const Path& place : places) {
    if (std::error_code ignored;
        link.path.empty() ||
        (!std::filesystem::exists(link.path, ignored) && std::filesystem::exists(place, ignored)))
      link.path = place;
  }
  Scan scan;
  scan.grid = fingerprint.grid;
  scan.scale = fingerprint.scale;
  scan.roi = fingerprint.roi;
  scan.voxelType = fingerprint.type;
  scan.voxels =
      readVolume(archive, folder + entries::kVoxels, scan.grid.size, progress, scan.voxelType);
  const Json& details = source.at("details");
  records::readDetails(
      details, details.contains("dicom") ? archive.text(folder + entries::kAttributes) : "", scan);
  if (scan.exact) {
    // The samples are read as a volume of 32-bit words, of which each takes one or two.
    Int3 words = scan.grid.size;
    words.x *= static_cast<int>(bytesOf(scan.exact->type) / sizeof(float));
    scan.exact->read = slicesOf(
        readVolume(archive, folder + entries::kExactSamples, words, progress, VoxelType::Float32));
  }
  return scan;
}

/// Loads the source of the image `name`, with the geometry that the user has set.
Scan loadImage(const ArchiveReader& archive, const std::string& name, const Json& source,
               const SourceSearch& search, int version, SourceLink& link, Progress& progress) {
  Scan scan;
  try {
    scan = loadVoxels(archive, entries::folderOf(name), source,
                      search.contains(name) ? search.at(name) : SourceChoice{}, version, link,
                      progress);
  } catch (const SourceError& error) {
    if (name == kScanName) throw;
    throw SourceError(archive.path(), error.kind(), error.source(),
                      fmt::format("the image {}: {}", name, error.cause()), name);
  }
  if (source.contains("spacing"))
    setGeometry(scan, records::toSpacing(source.at("spacing")), std::nullopt);
  if (source.contains("direction"))
    setGeometry(scan, std::nullopt, records::toDirection(source.at("direction")));
  return scan;
}

/// `record` has the key `importedLabels`, and `source` is the record of the image's source.
void addImportedLabels(const ArchiveReader& archive, const std::string& image, const Json& record,
                       const Json& source, Scan& scan, Progress& progress) {
  if (!record.contains("importedLabels")) return;
  const Int3 size = toSize(source.at("fingerprint").at("size"));
  if (size != scan.grid.size) {
    scan.labels.notices.emplace_back(
        "The imported labels were left out, as the source now has another size.");
    return;
  }
  scan.labels = record.at("importedLabels").get<ImportedLabels>();
  scan.labels.layers = readLayers(archive, entries::folderOf(image) + entries::kImportedLabels,
                                  record.at("importedLabels"), size, progress);
}

void addImages(const ArchiveReader& archive, const Json& manifest, const SourceSearch& search,
               Scan& scan, Progress& progress) {
  for (const auto& [name, source] : manifest.value("images", std::map<std::string, Json>())) {
    requirePossible(isImageName(name) && name != kScanName, "image name");
    const auto link = std::make_shared<SourceLink>(source.get<SourceLink>());
    const auto image = std::make_shared<Scan>(
        loadImage(archive, name, source, search, manifest.at("version"), *link, progress));
    addImportedLabels(archive, name, source, source, *image, progress);
    linkImage(scan, name, image, link);
  }
  std::set<Level> seen;
  for (const HostLayer& layer : allImportedLabels(scan).layers) {
    for (const Level label : layer.labels) requirePossible(seen.insert(label).second, "layer");
  }
}

Steps stepsIn(const ArchiveReader& archive, const Json& manifest) {
  const auto storedTransform = [&](const std::string& digest) {
    return orDamaged(archive.path(),
                     [&] { return records::readTransformFile(archive, manifest, digest); });
  };
  return parseRecipe(archive.text(entries::kSteps), displayName(archive.path() / entries::kSteps),
                     {{}, storedTransform});
}

}  // namespace

struct WorkspaceFile::Manifest {
  Json json;
};

bool isWorkspaceName(const Path& path) { return hasSuffix(path, ".vxs"); }

WorkspaceFile::WorkspaceFile(const Path& path)
    : archive_(requireZip(path)),
      manifest_(orDamaged(
          path, [&] { return std::make_shared<const Manifest>(Manifest{manifestOf(archive_)}); })),
      steps_(stepsIn(archive_, manifest_->json)) {}

int WorkspaceFile::version() const { return manifest_->json.at("version"); }

bool WorkspaceFile::hasImportedLabels() const {
  const auto has = [](const Json& record) { return record.contains("importedLabels"); };
  const Json& manifest = manifest_->json;
  return has(manifest) || (manifest.contains("images") &&
                           std::any_of(manifest["images"].begin(), manifest["images"].end(), has));
}

Workspace WorkspaceFile::load(const SourceSearch& search, Progress& progress) const {
  return orDamaged(archive_.path(), [&] {
    const Json& manifest = manifest_->json;
    const Json& source = manifest.at("source");
    Workspace workspace{source.get<SourceLink>(),
                        nullptr,
                        steps_,
                        archive_.text(entries::kMeasurements),
                        archive_.text(entries::kViews),
                        source.contains("details"),
                        archive_.path()};
    Scan scan = loadImage(archive_, kScanName, source, search, version(), workspace.link, progress);
    if (version() < kFormatOfStrictReading) migrateGeometry(scan);
    addImportedLabels(archive_, kScanName, manifest, source, scan, progress);
    scan.registrations = records::readRegistrations(archive_, manifest);
    addImages(archive_, manifest, search, scan, progress);
    scan.savedLabels =
        readLabels(archive_, entries::kRestoredLabels, manifest, "savedLabels", progress);
    workspace.scan = std::make_shared<const Scan>(std::move(scan));
    if (version() < kFormatOfStrictReading) migrateSteps(workspace);
    return workspace;
  });
}

SavedLabels WorkspaceFile::savedLabels(Progress& progress) const {
  return orDamaged(archive_.path(), [&] {
    return readLabels(archive_, entries::kLabels, manifest_->json, "labels", progress);
  });
}

}  // namespace vxs
