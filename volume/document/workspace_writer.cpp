#include "volume/document/json_records.hpp"
#include "volume/document/saved_labels.hpp"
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

Json placeOf(const SavedLabels& labels, Int3 size) {
  return {{"size", size}, {"corner", labels.corner}, {"pitch", labels.pitch}};
}

class WorkspaceWriter {
 public:
  WorkspaceWriter(const Path& path, const Workspace& workspace, Progress& progress)
      : path_(path), progress_(progress) {
    const Scan& scan = *workspace.scan;
    addReference(workspace.link, scan);
    if (workspace.holdsSource ||
        (!workspace.link.path.empty() && !isSourceUnchanged(workspace.link, scan, progress)))
      addSource(scan);
    if (scan.labels.voxels) {
      manifest_["importedLabels"] = scan.labels;
      addVolume(entries::kImportedLabels, *scan.labels.voxels);
    }
    if (const SavedLabels& taken = scan.savedLabels; taken.voxels) {
      manifest_["savedLabels"] = placeOf(taken, taken.voxels->size());
      addVolume(entries::kRestoredLabels, *taken.voxels);
    }
    archive_.addText(entries::kSteps, formatRecipe(workspace.steps));
    archive_.addText(entries::kMeasurements, workspace.measurements);
    archive_.addText(entries::kViews, workspace.views);
  }

  void addResult(Engine& engine, const State& result) {
    if (!result.labels) return;
    manifest_["labels"] = placeOf(labelGeometryOf(result), result.grid.size);
    progress_.restart();
    archive_.add(entries::kLabels, [&](ByteSink& sink) {
      engine.download(*result.labels, [&](Slices slab, std::span<const std::byte> bytes) {
        sink.write(bytes);
        progress_.advance(static_cast<double>(slab.count) / result.grid.size.z);
      });
    });
  }

  void writeTo(ByteSink& file) {
    archive_.addText(entries::kManifest, toText(manifest_, 1) + "\n");
    archive_.writeTo(file, path_);
  }

 private:
  void addReference(const SourceLink& link, const Scan& scan) {
    Json& source = manifest_["source"] = link;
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
  }

  void addSource(const Scan& scan) {
    manifest_["source"]["details"] = records::detailsOf(scan);
    addVolume(entries::kSourceVoxels, *scan.voxels);
    if (const auto& exact = scan.exact) {
      archive_.add(entries::kSourceSamples, [&](ByteSink& sink) {
        const Int3 size = scan.grid.size;
        std::vector<std::byte> slice(voxelCount({size.x, size.y, 1}) * bytesOf(exact->type));
        for (int z = 0; z < size.z; ++z) {
          exact->read({z, 1}, slice);
          sink.write(slice);
        }
      });
    }
    if (scan.dicom) archive_.addText(entries::kSourceAttributes, encodeAttributes(*scan.dicom));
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
  OutputFiles files(workspace.link.files);
  write(files.create(path));
  files.commit();
  // Flush now, because the caller may delete the recovery journal next.
  flushToDisk(path);
  flushToDisk(resolvedTarget(path).parent_path());
}

}  // namespace

void writeWorkspace(ByteSink& file, const Path& path, const Workspace& workspace, Engine& engine,
                    const State& result, Progress& progress) {
  WorkspaceWriter packer(path, workspace, progress);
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
  replaceFile(path, workspace,
              [&](ByteSink& file) { WorkspaceWriter(path, workspace, progress).writeTo(file); });
}

}  // namespace vxs
