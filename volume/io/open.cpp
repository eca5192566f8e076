#include "volume/io/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "volume/core/text.hpp"
#include "volume/io/common/folder.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/dicom/segmentation.hpp"
#include "volume/io/dicom/series.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/metaimage/metaimage.hpp"
#include "volume/io/nifti/nifti.hpp"
#include "volume/io/nrrd/nrrd.hpp"
#include "volume/io/tiff/tiff.hpp"
#include "volume/io/zarr/zarr.hpp"
#include "volume/io/zip.hpp"

namespace vxs {
namespace {

using Opener = VolumeReaders (*)(const Path& path);

/// Returns the function that opens a NIfTI, NRRD or MetaImage file by its suffix; else null.
Opener openerFor(const Path& path) {
  const auto endsIn = [&](auto... suffixes) { return (hasSuffix(path, suffixes) || ...); };
  if (endsIn(".nii", ".nii.gz", ".hdr")) return openNifti;
  if (endsIn(".nrrd", ".nhdr")) return openNrrd;
  if (endsIn(".mha", ".mhd"))
    return [](const Path& file) { return VolumeReaders{openMetaImage(file)}; };
  return nullptr;
}

bool isVisible(const Path& file) { return !file.filename().string().starts_with('.'); }

bool anyIsReadable(const VolumeReaders& volumes) {
  return !std::ranges::all_of(volumes,
                              [](const auto& volume) { return isUnreadable(volume->header()); });
}

/// Opens each of `files` that holds a whole volume, as opposed to a single slice.
VolumeReaders wholeVolumesAmong(const std::vector<Path>& files, const Path& folder,
                                Progress& progress) {
  VolumeReaders volumes;
  for (const Path& file : files) {
    progress.throwIfCancelled();
    const auto store = zarr::storeDescribedBy(file);
    if (!store && !isVisible(file)) continue;
    try {
      VolumeReaders own;
      if (const Opener open = openerFor(file)) own = open(file);
      if (store) own = zarr::openImages(*store, progress, folder);
      if (isTiffName(file)) own = openTiffPages(file);
      if (auto described = hasSuffix(file, ".dat") ? openWithSidecar(file) : nullptr)
        own = {described};
      for (const auto& volume : own) volume->nameAfter(store.value_or(file));
      if (own.size() == 1) own.front()->nameMaskAfter(store.value_or(file));
      volumes.insert(volumes.end(), own.begin(), own.end());
    } catch (const FileError& error) {
      volumes.push_back(makeUnreadable(error));
    }
  }
  return volumes;
}

void noticeWholeVolumes(std::vector<Path> files, const VolumeReaders& volumes) {
  std::erase_if(files,
                [](const Path& file) { return openerFor(file) == nullptr || !isVisible(file); });
  if (files.empty()) return;
  for (const auto& volume : volumes) {
    volume->addNotice(skippedNotice("Volumes in other formats", files.size(),
                                    displayName(files.front().filename())));
  }
}

/// Finds a folder's DICOM series; failing those, its TIFF stacks; and else its single-file volumes.
VolumeReaders volumesInFolder(const Path& folder, Progress& progress,
                              const PartialResultsCallback& soFar) {
  if (zarr::isStore(folder)) return zarr::openImages(folder, progress);
  const FolderListing listing = listFolder(folder, Depth::WithSubfolders, progress);
  auto [volumes, unusable] = dicom::findSeries(listing.files, progress, soFar);
  if (!anyIsReadable(volumes)) {
    const VolumeReaders stacks = openTiffStacks(listing.files);
    volumes.insert(volumes.begin(), stacks.begin(), stacks.end());
  }
  if (volumes.empty() && !unusable.empty())
    throw FileError(unusable.front().file, unusable.front().reason);
  noticeWholeVolumes(listing.files, volumes);
  if (!anyIsReadable(volumes) && unusable.empty())
    volumes = wholeVolumesAmong(listing.files, folder, progress);
  addUnreadableFolders(listing, volumes);
  if (volumes.empty())
    throw FileError(folder, "there is no DICOM, NIfTI, NRRD, MetaImage, TIFF or Zarr volume in it");
  if (!anyIsReadable(volumes)) requireValid(volumes.front()->header());
  return volumes;
}

/// The SEG files in a folder, which may lie among the slices of their scan; else its volumes.
VolumeReaders labelsInFolder(const Path& folder, Progress& progress) {
  if (zarr::isStore(folder)) return zarr::openLabels(folder, progress);
  VolumeReaders segmentations;
  const std::vector<Path> files = listFolder(folder, Depth::WithSubfolders, progress).files;
  if (const auto store = files.size() == 1 ? zarr::storeDescribedBy(files[0]) : std::nullopt)
    return zarr::openLabels(*store, progress);
  for (const Path& file : files) {
    progress.throwIfCancelled();
    if (std::error_code broken; !std::filesystem::exists(file, broken)) continue;
    std::ranges::move(dicom::openSegmentation(file), std::back_inserter(segmentations));
  }
  return segmentations.empty() ? volumesInFolder(folder, progress, {}) : segmentations;
}

VolumeReaders labelsIn(const Path& path, Progress& progress) {
  const auto openFolder = [&](const Path& folder, const PartialResultsCallback& /*soFar*/) {
    return labelsInFolder(folder, progress);
  };
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return openFolder(path, {});
  if (const auto store = zarr::storeDescribedBy(path)) return zarr::openLabels(*store, progress);
  if (hasSuffix(path, ".zip")) return openZip(path, openFolder, progress, {});
  if (VolumeReaders layers = dicom::openSegmentation(path); !layers.empty()) return layers;
  VolumeReaders volumes = findVolumes(path, {}, progress);
  // A volume of more files than a header and its data is a stack, which no file's name describes.
  if (volumes.size() == 1 && volumes.front()->header().files.size() <= 2)
    volumes.front()->nameMaskAfter(path);
  return volumes;
}

VolumeReaders labelsOrRawIn(const Path& path, Int3 scanSize, Progress& progress) {
  try {
    return labelsIn(path, progress);
  } catch (const UnknownFormat& unknown) {
    for (const SampleType type : {SampleType::Uint8, SampleType::Uint16}) {
      if (const RawLayout layout{scanSize, type}; layout.fileBytes() == InputFile(path).size()) {
        const auto volume = openRaw(path, layout);
        volume->nameMaskAfter(path);
        return {volume};
      }
    }
    throw Error(
        fmt::format("{}, nor {} raw labels of 8 or 16 bits", unknown.what(), formatSize(scanSize)));
  }
}

/// A key that all time points of an acquisition share: the identity less its last word.
std::string acquisitionOf(const VolumeHeader& header) {
  if (!header.identity.empty()) return header.identity.substr(0, header.identity.rfind(' '));
  return header.files.empty() ? "" : header.files.front().string();
}

std::vector<std::size_t> indicesAlike(
    const VolumeReaders& volumes, std::size_t index,
    const std::function<std::string(const VolumeHeader&)>& keyOf) {
  const VolumeHeader& own = volumes.at(index)->header();
  const std::string key = keyOf(own);
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    const VolumeHeader& other = volumes[i]->header();
    if (i == index || (!key.empty() && other.grid.size == own.grid.size && keyOf(other) == key))
      alike.push_back(i);
  }
  return alike;
}

VolumeReaders volumesInFile(const Path& path, const InputOptions& options, Progress& progress,
                            const PartialResultsCallback& soFar) {
  const std::string head = InputFile(path).head(dicom::kSignatureBytes);
  if (head.empty()) throw FileError(path, "the file is empty");
  if (const Opener open = openerFor(path)) return open(path);
  if (const auto store = zarr::storeDescribedBy(path)) return zarr::openImages(*store, progress);
  if (withoutByteOrderMark(head).starts_with("NRRD")) return openNrrd(path);
  if (isTiffName(path)) return openTiff(path);
  if (dicom::hasSignature(head)) return dicom::openSeriesOf(path, progress, soFar);
  if (hasZipSignature(head) || hasSuffix(path, ".zip")) {
    const auto openFolder = [&](const Path& folder, const PartialResultsCallback& report) {
      return volumesInFolder(folder, progress, report);
    };
    return openZip(path, openFolder, progress, soFar);
  }
  if (std::error_code ignored;
      hasSuffix(path, ".img") && std::filesystem::exists(sidecarPathOf(path, ".hdr"), ignored)) {
    return openNifti(sidecarPathOf(path, ".hdr"));
  }
  if (auto described = openWithSidecar(path)) return {described};
  if (const auto layout = rawLayoutInName(path); layout && options.trustRawName)
    return {openRaw(path, *layout)};
  if (head.starts_with("\x1F\x8B\x08"))
    throw FileError(path, "it is compressed with gzip; unpack it first, such as with gunzip");
  throw UnknownFormat(path);
}

}  // namespace

UnknownFormat::UnknownFormat(const Path& path)
    : FileError(path, "not a DICOM, NIfTI, NRRD, MetaImage, TIFF or zip file") {}

VolumeReaders findVolumes(const Path& path, const InputOptions& options, Progress& progress,
                          const PartialResultsCallback& soFar) {
  progress.restart();
  if (options.raw) return {openRaw(path, *options.raw)};
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored)
             ? volumesInFolder(path, progress, soFar)
             : volumesInFile(path, options, progress, soFar);
}

VolumeReaders findLabels(const std::vector<Path>& paths, Int3 scanSize, Progress& progress) {
  VolumeReaders volumes;
  for (const Path& path : paths)
    std::ranges::move(labelsOrRawIn(path, scanSize, progress), std::back_inserter(volumes));
  for (const auto& volume : volumes) requireValid(volume->header());
  return volumes;
}

std::vector<std::size_t> timePointsAmong(const VolumeReaders& volumes, std::size_t index) {
  return indicesAlike(volumes, index, acquisitionOf);
}

std::vector<std::size_t> firstOfEachSeries(const VolumeReaders& volumes) {
  std::set<std::string> acquisitions;
  std::set<std::string> channelGroups;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    const VolumeHeader& header = volumes[i]->header();
    if (!header.defect) {
      const bool isLater =
          !acquisitions.insert(formatSize(header.grid.size) + acquisitionOf(header)).second;
      const bool isOtherChannel =
          !header.channelGroup.empty() && !channelGroups.insert(header.channelGroup).second;
      if (isLater || isOtherChannel) continue;
    }
    firsts.push_back(i);
  }
  return firsts;
}

std::vector<std::size_t> channelsAmong(const VolumeReaders& volumes, std::size_t index) {
  return indicesAlike(volumes, index, &VolumeHeader::channelGroup);
}

std::shared_ptr<VolumeReader> chooseVolume(const VolumeReaders& volumes, const VolumeChoice& choice,
                                           const Path& input) {
  if (const auto* number = std::get_if<std::size_t>(&choice)) {
    if (*number >= 1 && *number <= volumes.size()) return volumes[*number - 1];
    throw FileError(input,
                    fmt::format("there is no volume {}; it holds {}", *number, volumes.size()));
  }
  if (volumes.size() > 1 && std::holds_alternative<std::monostate>(choice)) return nullptr;
  return *std::ranges::max_element(volumes, {}, [](const auto& volume) {
    const VolumeHeader& header = volume->header();
    if (!header.defect) return voxelCount(header.grid.size);
    if (header.defect->voxels) return *header.defect->voxels;
    throw FileError(
        header.defect->file,
        header.defect->reason + "\nIt may be the largest volume; choose another by its number.");
  });
}

void requireLoadable(const VolumeHeader& header, const InputOptions& options) {
  requireValid(header);
  const auto gap = longGapIn(header.grid, header.slicePositions);
  if (!gap || options.fillGaps) return;
  const Path& file =
      header.files.at(std::ssize(header.files) == header.grid.size.z ? gap->after : 0);
  throw LongGap(
      file, fmt::format("about {:.0f} slices are missing after this one, slice {}: the gap is "
                        "{:.3g} times the usual distance.\n"
                        "With --fill-gaps they are interpolated, and what lay there is invented.",
                        gap->times - 1, gap->after + 1, gap->times));
}

Scan loadScan(VolumeReader& reader, const InputOptions& options, Progress& progress) {
  requireLoadable(reader.header(), options);
  progress.restart();
  const std::string fingerprint = fingerprintOfFiles(reader.header().files);
  Scan scan = readVoxels(reader, progress, options.precision);
  restack(scan, reader.header().slicePositions, progress);
  setGeometry(scan, options.spacing, options.direction);
  scan.dicom = reader.dicomOrigin();
  scan.sourceFingerprint = fingerprint;
  return scan;
}

std::string summarise(const VolumeHeader& header) {
  if (isUnreadable(header)) return header.info.description;
  return std::string(trim(fmt::format("{} {} {}", header.info.modality,
                                      formatSize(header.grid.size), header.info.description)));
}

}  // namespace vxs
