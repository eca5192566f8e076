// Finds the volumes or the labels in a file or a folder.

#include <fmt/format.h>

#include "volume/io/common/skyscan_log.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/series.hpp"
#include "volume/io/dicom/structure_set.hpp"
#include "volume/io/foreign_formats.hpp"
#include "volume/io/formats.hpp"
#include "volume/io/open.hpp"
#include "volume/io/zarr/zarr.hpp"
#include "volume/io/zip/zip.hpp"

namespace vxs {
namespace {

bool isVisible(const Path& file) { return !file.filename().string().starts_with('.'); }

bool anyIsReadable(const VolumeReaders& volumes) {
  return !std::ranges::all_of(volumes,
                              [](const auto& volume) { return isUnreadable(volume->header()); });
}

/// The format that a search of a folder takes `file` for, or null.
const Format* formatInFolder(const Path& file) {
  const auto found = std::ranges::find_if(
      formats(), [&](const Format& format) { return hasAnySuffix(file, format.suffixes); });
  return found != formats().end() && isVisible(file) ? &*found : nullptr;
}

std::vector<NumberedRun> runsOf(const Format& format, std::vector<Path> files) {
  std::erase_if(files, [&](const Path& file) { return !hasAnySuffix(file, format.suffixes); });
  return numberedRuns(files);
}

/// Finds the volumes in one folder and below it.
class FolderSearch {
 public:
  FolderSearch(Path folder, const Search& search)
      : folder_(std::move(folder)),
        search_(search),
        listing_(listFolder(folder_, Depth::WithSubfolders, search.progress)) {}

  /// Finds the DICOM series; failing those, the stacks of slices; and else the single-file volumes.
  /// General formats come last of all.
  VolumeReaders run() const {
    auto [volumes, unusable] = dicom::findSeries(listing_.files, search_.progress, search_.soFar);
    if (!anyIsReadable(volumes)) {
      const VolumeReaders found = stacks(false);
      volumes.insert(volumes.begin(), found.begin(), found.end());
    }
    if (volumes.empty() && !unusable.empty())
      throw FileError(unusable.front().file, unusable.front().reason);
    noticeWholeVolumes(volumes);
    if (!anyIsReadable(volumes) && unusable.empty()) {
      if (VolumeReaders found = wholeVolumes(false); !found.empty()) volumes = std::move(found);
    }
    if (volumes.empty()) {
      volumes = stacks(true);
      std::ranges::move(wholeVolumes(true), std::back_inserter(volumes));
    }
    addUnreadableFolders(listing_, volumes);
    if (volumes.empty())
      throw FileError(folder_,
                      fmt::format("there is no volume in it. Voxelsmith reads {}", formatNames()));
    if (!anyIsReadable(volumes)) requireValid(volumes.front()->header());
    return volumes;
  }

 private:
  /// Opens each run of numbered slices. Files that stand alone, as previews do, are passed over. A
  /// scanner's log shows that pictures of a general format are a scan.
  VolumeReaders stacks(bool general) const {
    VolumeReaders volumes;
    for (const Format& format : formats()) {
      for (const NumberedRun& run : format.openStack != nullptr ? runsOf(format, listing_.files)
                                                                : std::vector<NumberedRun>()) {
        search_.progress.throwIfCancelled();
        if ((run.files.size() < 2 && !run.hasSiblings) ||
            general != (format.isGeneral && !hasLogNamedAfter(run.first())))
          continue;
        try {
          if (const auto stack = format.openStack(run)) volumes.push_back(stack);
        } catch (const FileError& error) {
          volumes.push_back(makeUnreadable(error));
        }
      }
    }
    return volumes;
  }

  VolumeReaders volumesOf(const Path& file, bool general) const {
    const auto store = zarr::storeDescribedBy(file);
    const Format* format = formatInFolder(file);
    VolumeReaders volumes;
    if (store && !general) volumes = zarr::openImages(*store, search_.progress, folder_);
    if (format != nullptr && format->open != nullptr && format->isGeneral == general)
      volumes = format->open(file, search_);
    for (const auto& volume : volumes) volume->nameAfter(store.value_or(file));
    if (volumes.size() == 1) volumes.front()->nameMask(scanStemOf(store.value_or(file)));
    return volumes;
  }

  /// Opens each file that holds a whole volume, unless it is part of one that is already open.
  VolumeReaders wholeVolumes(bool general) const {
    VolumeReaders volumes;
    std::set<Path> used;
    for (const Path& file : listing_.files) {
      search_.progress.throwIfCancelled();
      try {
        for (const auto& volume :
             used.contains(file) ? VolumeReaders() : volumesOf(file, general)) {
          used.insert(volume->header().files.begin(), volume->header().files.end());
          volumes.push_back(volume);
        }
      } catch (const NotAVolume&) {
        continue;
      } catch (const FileError& error) {
        volumes.push_back(makeUnreadable(error));
      }
    }
    return volumes;
  }

  void noticeWholeVolumes(const VolumeReaders& volumes) const {
    std::vector<Path> files;
    std::ranges::copy_if(listing_.files, std::back_inserter(files), [](const Path& file) {
      const Format* format = formatInFolder(file);
      return format != nullptr && !format->isGeneral && format->openStack == nullptr &&
             !hasSuffix(file, ".dat");
    });
    if (files.empty()) return;
    for (const auto& volume : volumes)
      volume->addNotice(skippedNotice("Volumes in other formats", files.size(),
                                      displayName(files.front().filename())));
  }

  Path folder_;
  Search search_;
  FolderListing listing_;
};

VolumeReaders volumesInFolder(const Path& folder, Progress& progress,
                              const PartialResultsCallback& soFar) {
  return zarr::isStore(folder) ? zarr::openImages(folder, progress)
                               : FolderSearch(folder, {progress, soFar, {}, false}).run();
}

/// Opens the numbered stack that a file of one slice belongs to.
VolumeReaders stackAround(const Path& path, const Format& format, const Search& search) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  NumberedRun own{{{0, path}}};
  for (const NumberedRun& run :
       runsOf(format, listFolder(folder, Depth::FolderAlone, search.progress).files)) {
    if (std::ranges::any_of(
            run.files, [&](const auto& file) { return file.second.filename() == path.filename(); }))
      own = run;
  }
  if (const auto stack = format.openStack(own)) return {stack};
  // The first file describes a data set. This one is part of it, or else stands alone.
  VolumeReaders volumes = format.open(own.first(), search);
  const auto holdsIt = [&](const auto& volume) {
    return std::ranges::count(volume->header().files, path.filename(), &Path::filename) > 0;
  };
  return std::ranges::any_of(volumes, holdsIt) ? volumes
                                               : VolumeReaders{format.openStack({{{0, path}}})};
}

VolumeReaders volumesInFile(const Path& path, const Search& search) {
  const std::string head = InputFile(path).head(dicom::kSignatureBytes);
  if (head.empty()) throw FileError(path, "the file is empty");
  for (const Format& format : formats()) {
    if (!hasAnySuffix(path, format.suffixes) && !hasAnySuffix(path, format.otherSuffixes)) continue;
    if (VolumeReaders volumes =
            format.open != nullptr ? format.open(path, search) : VolumeReaders();
        !volumes.empty())
      return volumes;
    if (format.openStack != nullptr) return stackAround(path, format, search);
  }
  for (const Format& format : formats()) {
    if (format.hasSignature == nullptr || !format.hasSignature(head)) continue;
    if (VolumeReaders volumes = format.open(path, search); !volumes.empty()) return volumes;
  }
  if (VolumeReaders volumes = openDescribedRaw(path, search); !volumes.empty()) return volumes;
  if (const auto foreign = describeForeignFile(path, head)) throw FileError(path, *foreign);
  throw UnknownFormat(path);
}

/// The SEG files in a folder, which may lie among the slices of their scan; failing those, its
/// structure sets; and else its volumes.
VolumeReaders labelsInFolder(const Path& folder, const Scan& scan, Progress& progress) {
  if (zarr::isStore(folder)) return zarr::openLabels(folder, progress);
  const std::vector<Path> files = listFolder(folder, Depth::WithSubfolders, progress).files;
  if (const auto store = files.size() == 1 ? zarr::storeDescribedBy(files[0]) : std::nullopt)
    return zarr::openLabels(*store, progress);
  VolumeReaders found;
  for (const bool wantsSeg : {true, false}) {
    for (const Path& file : files) {
      progress.throwIfCancelled();
      if (std::error_code broken; !std::filesystem::exists(file, broken)) continue;
      std::ranges::move(
          wantsSeg ? dicom::openSegmentation(file) : dicom::openStructureSet(file, scan),
          std::back_inserter(found));
    }
    if (!found.empty()) return found;
  }
  return volumesInFolder(folder, progress, {});
}

VolumeReaders labelsIn(const Path& path, const Scan& scan, Progress& progress) {
  const auto openFolder = [&](const Path& folder, const PartialResultsCallback& /*soFar*/) {
    return labelsInFolder(folder, scan, progress);
  };
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return openFolder(path, {});
  if (const auto store = zarr::storeDescribedBy(path)) return zarr::openLabels(*store, progress);
  if (hasSuffix(path, ".zip")) return openZip(path, {progress, {}, openFolder});
  if (VolumeReaders layers = dicom::openSegmentation(path); !layers.empty()) return layers;
  if (VolumeReaders layers = dicom::openStructureSet(path, scan); !layers.empty()) return layers;
  VolumeReaders volumes = findVolumes(path, {}, progress);
  // A volume of more files than a header and its data is a stack, which no file's name describes.
  if (volumes.size() == 1 && volumes.front()->header().files.size() <= 2)
    volumes.front()->nameMask(scanStemOf(path));
  return volumes;
}

VolumeReaders labelsOrRawIn(const Path& path, const Scan& scan, Progress& progress) {
  try {
    return labelsIn(path, scan, progress);
  } catch (const UnknownFormat& unknown) {
    const Int3 size = scan.wholeGrid().size;
    for (const SampleType type : {SampleType::Uint8, SampleType::Uint16}) {
      if (const RawLayout layout{size, type}; layout.fileBytes() == InputFile(path).size()) {
        const auto volume = openRaw(path, layout);
        volume->nameMask(scanStemOf(path));
        return {volume};
      }
    }
    throw Error(
        fmt::format("{}, nor {} raw labels of 8 or 16 bits", unknown.what(), formatSize(size)));
  }
}

}  // namespace

UnknownFormat::UnknownFormat(const Path& path)
    : FileError(path, "not a DICOM, NIfTI or other file of a known format") {}

VolumeReaders findVolumes(const Path& path, const InputOptions& options, Progress& progress,
                          const PartialResultsCallback& soFar) {
  progress.restart();
  if (options.raw) return {openRaw(path, *options.raw)};
  const auto openFolder = [&](const Path& folder, const PartialResultsCallback& report) {
    return volumesInFolder(folder, progress, report);
  };
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored)
             ? openFolder(path, soFar)
             : volumesInFile(path, {progress, soFar, openFolder, options.trustRawName});
}

VolumeReaders findLabels(const std::vector<Path>& paths, const Scan& scan, Progress& progress) {
  VolumeReaders volumes;
  for (const Path& path : paths)
    std::ranges::move(labelsOrRawIn(path, scan, progress), std::back_inserter(volumes));
  for (const auto& volume : volumes) requireValid(volume->header());
  return volumes;
}

}  // namespace vxs
