#include "volume/document/migration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/io/common/restack.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/dicom/series.hpp"
#include "volume/io/dicom/suv.hpp"
#include "volume/io/tiff/tiff.hpp"

namespace vxs {
namespace {

/// Tries the ways in which older releases stacked slices, to find a scan that matches `saved`.
std::optional<Scan> stackedAsSaved(VolumeReader& reader, const Fingerprint& saved,
                                   Progress& progress) {
  const VolumeHeader& header = reader.header();
  const auto matches = [&](const Scan& scan) {
    return scan.grid.size == saved.grid.size && fingerprintOf(scan).checksum == saved.checksum;
  };
  // Older releases read TIFF channels and time points as depth, and ignored missing slices.
  const bool isOneTiff = header.files.size() == 1 && isTiffName(header.files.front());
  Scan plain = isOneTiff ? readVoxels(*openAllTiffPages(header.files.front()), progress,
                                      Precision::Quantised)
                         : readVoxels(reader, progress, Precision::Quantised);
  if (matches(plain)) return plain;
  // Older releases also resampled slices whose rounded positions looked tilted or uneven, and they
  // blended padding into valid voxels.
  plain.padding.reset();
  for (const bool uneven : {false, true}) {
    Scan resampled = plain;
    if (!isOneTiff) resampleSlices(resampled, header.slicePositions, progress, uneven);
    if (matches(resampled)) return resampled;
  }
  return std::nullopt;
}

}  // namespace

bool migrateSource(Scan& scan, VolumeReader& reader, const Fingerprint& saved,
                   const std::optional<std::string>& change, Progress& progress) {
  const VolumeHeader& header = reader.header();
  // Clear the fingerprint, so that the next save rereads the files without format 1's allowances.
  scan.sourceFingerprint.clear();
  if (longGapIn(header.grid, header.slicePositions))
    scan.info.notices.emplace_back(
        "The workspace was made with a long gap between its slices filled, as by --fill-gaps.");
  if (scan.padding)
    scan.info.notices.emplace_back(
        "The source's padding now counts as missing, so results may differ from those that were "
        "saved.");
  if (!change) return true;
  // The steps' lengths were chosen for the spacing that was assumed then, and not for a log's.
  if (!saved.grid.spacingKnown && hasSuffix(header.files.back(), ".log") &&
      fingerprintOf(scan).checksum == saved.checksum) {
    scan.grid = saved.grid;
    scan.info.notices.emplace_back(
        "The workspace does not use the pixel size in the log beside its slices. Opening the "
        "source anew does.");
    return true;
  }

  const bool keepsSize = header.readDifferentlyInV01 && scan.grid.size == saved.grid.size;
  if (auto old = keepsSize || saved.roi ? std::nullopt : stackedAsSaved(reader, saved, progress);
      old && (old->grid.size != scan.grid.size || fingerprintOf(scan).checksum != saved.checksum)) {
    std::tie(old->grid, old->dicom) = std::tie(saved.grid, scan.dicom);
    scan = std::move(*old);
    scan.info.notices.emplace_back(
        "The workspace keeps its slices as an earlier release stacked them. Opening the source "
        "anew gives another grid.");
    return true;
  }
  const bool wasBlended = saved.roi && header.padding && restackedGrid(header);
  const bool isReadDifferently = header.readDifferentlyInV01 || wasBlended;
  if (isReadDifferently) {
    scan.info.notices.push_back(
        fmt::format("An earlier release read the workspace's source differently: {}. Results may "
                    "differ from those that were saved.",
                    *change));
  }
  return isReadDifferently;
}

void migratePrecision(Scan& scan, VolumeReader& reader, InputOptions options, Progress& progress) {
  if (predictVoxels(reader.header()).voxelType != VoxelType::Float32) return;
  options.precision = Precision::Floats;
  Scan exact = loadSource(reader, options, scan.roi, progress);
  if (exact.voxelType != VoxelType::Float32) return;
  for (const std::string& notice : scan.info.notices) {
    if (std::ranges::count(exact.info.notices, notice) == 0) exact.info.notices.push_back(notice);
  }
  exact.info.notices.emplace_back(
      "The source's values are now held as floats, and not as 65,536 levels, so results may differ "
      "from those that were saved.");
  std::tie(exact.grid, exact.sourceFingerprint) = std::tie(scan.grid, scan.sourceFingerprint);
  scan = std::move(exact);
}

std::optional<Scan> migrateMixedContrasts(const VolumeReaders& volumes, const Fingerprint& saved,
                                          Progress& progress) {
  std::set<Path> files;
  for (const auto& volume : volumes) {
    if (const VolumeHeader& header = volume->header(); header.readDifferentlyInV01)
      files.insert(header.files.begin(), header.files.end());
  }
  for (const auto& reader : dicom::stackIgnoringContrast(files)) {
    if (isUnreadable(reader->header())) continue;
    reader->ignoreDefect();
    Scan scan = loadScan(*reader, {.fillGaps = true, .precision = Precision::Quantised}, progress);
    if (fingerprintOf(scan).checksum != saved.checksum) continue;
    scan.sourceFingerprint.clear();
    scan.info.notices.emplace_back(
        "The workspace keeps slices of different contrasts, or whole mosaics, in one volume, as an "
        "earlier release stacked them. Opening the source anew separates them.");
    return scan;
  }
  return std::nullopt;
}

void migrateGeometry(Scan& scan) {
  if (scan.grid.spacingKnown) return;
  const glm::dvec3 assumed = scan.wholeGrid().spacing;
  setGeometry(scan, assumed, std::nullopt);
  scan.info.notices.push_back(
      fmt::format("The source gives no voxel spacing. The workspace was made with {:g} x {:g} x "
                  "{:g} mm assumed, and keeps that.",
                  assumed.x, assumed.y, assumed.z));
}

void migrateSteps(Workspace& workspace) {
  const auto isSuv = [](const Step& step) { return step.isOn() && step.operation().name == "suv"; };
  if (std::ranges::none_of(workspace.steps, isSuv)) return;
  const auto scan = std::make_shared<Scan>(*workspace.scan);
  try {
    dicom::suvConversionOf(*scan);
    scan->info.notices.emplace_back(
        "SUV now follows IBSI's manual, so its values may differ from those that were saved.");
  } catch (const Error& error) {
    scan->info.notices.push_back(
        fmt::format("The step 'suv' was switched off, as it is now refused ({}).", error.what()));
    for (Step& step : workspace.steps) step.setOn(step.isOn() && !isSuv(step));
  }
  workspace.scan = scan;
}

}  // namespace vxs
