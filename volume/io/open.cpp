#include "volume/io/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/files/file_fingerprint.hpp"

namespace vxs {
namespace {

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

}  // namespace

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
      header.files.at(std::ssize(header.files) >= header.grid.size.z ? gap->after : 0);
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
  restack(scan, reader.header(), progress);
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
