#include "volume/document/json_records.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/document/stored_transforms.hpp"
#include "volume/document/workspace.hpp"
#include "volume/document/workspace_entries.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/files/output_files.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {
namespace {

namespace fs = std::filesystem;
using records::Json;

/// Resolves links in all but the file name, because a link's own name may determine the format.
Path absoluteOf(const Path& source) {
  Path path = fs::absolute(source);
  if (!path.has_filename()) path = path.parent_path();
  return (resolvedTarget(path.parent_path()) / path.filename()).lexically_normal();
}

Json placeOf(const SavedLabels& labels, Int3 size, std::size_t layers) {
  return {{"size", size}, {"corner", labels.corner}, {"pitch", labels.pitch}, {"layers", layers}};
}

class WorkspaceWriter {
 public:
  WorkspaceWriter(const Path& path, const Workspace& workspace, const Registrations& registrations,
                  Progress& progress)
      : path_(path), progress_(progress) {
    const Scan& scan = *workspace.scan;
    manifest_["source"] = addSource(kScanName, workspace.link, scan, workspace.holdsSource);
    for (const auto& [name, image] : scan.images) {
      Json& record = manifest_["images"][name] =
          addSource(name, *image.link, *image.asLoaded, workspace.holdsSource);
      addImportedLabels(name, image.asLoaded->labels, record);
    }
    addImportedLabels(kScanName, scan.labels, manifest_);
    records::addTransforms(registrations, workspace.steps, archive_, manifest_);
    if (const SavedLabels& taken = scan.savedLabels; !taken.layers.empty())
      manifest_["savedLabels"] =
          placeOf(taken, taken.layers.front().voxels->size(), taken.layers.size());
    addLayers(entries::kRestoredLabels, scan.savedLabels.layers);
    archive_.addText(entries::kSteps, formatRecipe(workspace.steps));
    archive_.addText(entries::kMeasurements, workspace.measurements);
    archive_.addText(entries::kViews, workspace.views);
  }

  void addResult(Engine& engine, const State& result) {
    const std::vector<Layer>& layers = result.labels.layers;
    if (layers.empty()) return;
    manifest_["labels"] = placeOf(labelGeometryOf(result), result.grid.size, layers.size());
    for (std::size_t i = 0; i < layers.size(); ++i) {
      progress_.restart(result.grid.size.z);
      archive_.add(entries::layerName(entries::kLabels, i), [&](ByteSink& sink) {
        engine.download(*layers[i].voxels, [&](Slices slab, std::span<const std::byte> bytes) {
          sink.write(bytes);
          progress_.advance(slab.count);
        });
      });
    }
  }

  void writeTo(ByteSink& file) {
    archive_.addText(entries::kManifest, toText(manifest_, 1) + "\n");
    archive_.writeTo(file, path_);
  }

 private:
  /// Returns the record of a source, whose voxels are added if its files no longer hold them.
  Json addSource(const std::string& name, const SourceLink& link, const Scan& scan, bool embeds) {
    Json source = link;
    const Fingerprint fingerprint = fingerprintOf(scan);
    source["fingerprint"] = fingerprint;
    if (!link.path.empty()) {
      const Path absolute = absoluteOf(link.path);
      source["absolutePath"] = absolute;
      source["relativePath"] = absolute.lexically_relative(resolvedTarget(path_).parent_path());
    }
    const Grid& inFile = fingerprint.grid;
    if (scan.grid.spacing != inFile.spacing || scan.grid.spacingKnown != inFile.spacingKnown)
      source["spacing"] = scan.wholeGrid().spacing;
    if (scan.grid.direction != inFile.direction || scan.grid.oriented != inFile.oriented)
      source["direction"] = scan.grid.direction;
    if (embeds || (!link.path.empty() && !isSourceUnchanged(link, scan, progress_))) {
      source["details"] = records::detailsOf(scan);
      embed(entries::folderOf(name), scan);
    }
    return source;
  }

  void addImportedLabels(const std::string& image, const ImportedLabels& labels, Json& record) {
    if (!labels.layers.empty()) record["importedLabels"] = labels;
    addLayers(entries::folderOf(image) + entries::kImportedLabels, labels.layers);
  }

  void addLayers(const std::string& stem, const std::vector<HostLayer>& layers) {
    for (std::size_t i = 0; i < layers.size(); ++i)
      addVolume(entries::layerName(stem, i), *layers[i].voxels);
  }

  void embed(const std::string& folder, const Scan& scan) {
    addVolume(folder + entries::kVoxels, *scan.voxels);
    if (const auto& exact = scan.exact) {
      archive_.add(folder + entries::kExactSamples, [&](ByteSink& sink) {
        const Int3 size = scan.grid.size;
        std::vector<std::byte> slice(voxelCount({size.x, size.y, 1}) * bytesOf(exact->type));
        for (int z = 0; z < size.z; ++z) {
          exact->read({z, 1}, slice);
          sink.write(slice);
        }
      });
    }
    if (scan.dicom) archive_.addText(folder + entries::kAttributes, encodeAttributes(*scan.dicom));
  }

  void addVolume(const std::string& name, const HostVolume& volume) {
    constexpr std::int64_t kSlabVoxels = 1 << 23;
    progress_.restart();
    archive_.add(name, [&](ByteSink& sink) {
      forEachSlab(volume.size(), kSlabVoxels, [&](Slices slab) {
        sink.write(volume.bytes(slab));
        progress_.advance(static_cast<double>(slab.count) / volume.size().z);
      });
    });
  }

  const Path& path_;
  Progress& progress_;
  ArchiveWriter archive_;
  Json manifest_{{"format", entries::kFormatName},
                 {"version", entries::kFormatVersion},
                 {"program", "Voxelsmith " VOXELSMITH_VERSION}};
};

void replaceFile(const Path& path, const Workspace& workspace,
                 const std::function<void(ByteSink&)>& write) {
  OutputFiles files(sourceFilesOf(workspace.link, *workspace.scan));
  write(files.create(path));
  files.commit();
  // Flush now, because the caller may delete the recovery journal next.
  flushToDisk(path);
  flushToDisk(resolvedTarget(path).parent_path());
}

}  // namespace

void writeWorkspace(ByteSink& file, const Path& path, const Workspace& workspace, Engine& engine,
                    const State& result, Progress& progress) {
  WorkspaceWriter packer(path, workspace, result.registrations, progress);
  packer.addResult(engine, result);
  packer.writeTo(file);
}

void saveWorkspace(const Path& path, const Workspace& workspace, Engine& engine,
                   const State& result, Progress& progress) {
  replaceFile(path, workspace, [&](ByteSink& file) {
    writeWorkspace(file, path, workspace, engine, result, progress);
  });
}

void saveWorkspace(const Path& path, const Workspace& workspace, Progress& progress) {
  replaceFile(path, workspace, [&](ByteSink& file) {
    WorkspaceWriter(path, workspace, {}, progress).writeTo(file);
  });
}

}  // namespace vxs
