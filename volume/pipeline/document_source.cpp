#include "volume/pipeline/document_source.hpp"
#include <fmt/core.h>
#include <utility>
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs {

DocumentSource::DocumentSource(Scan scan, SourceLink link,
                               std::shared_ptr<VolumeCatalogue> catalogue, std::size_t volume)
    : link_(std::move(link)),
      catalogue_(std::move(catalogue)),
      volume_(volume),
      timePoints_(catalogue_ ? catalogue_->timePointsOf(volume) : std::vector{volume}) {
  loaded_.emplace(volume, std::move(scan));
}

DocumentSource DocumentSource::open(const std::shared_ptr<VolumeCatalogue>& catalogue,
                                    VolumeReader& reader, bool fillGaps, const MemoryPolicy& policy,
                                    Progress& progress) {
  InputOptions options = catalogue->request().options;
  options.fillGaps = options.fillGaps || fillGaps;
  const std::size_t volume = catalogue->indexOf(reader);
  catalogue->requireUnchanged(volume);
  requireLoadable(reader.header(), options);
  const auto overview =
      policy.overviewFor(gridAsLoaded(reader.header()), predictVoxels(reader.header()).voxelType,
                         !options.labels.empty());
  DocumentSource source(
      loadSource(reader, options, overview, progress),
      {catalogue->request().path, options, catalogue->identityOf(volume), reader.header().files},
      catalogue, volume);
  if (Scan& scan = source.loaded_.begin()->second; !options.labels.empty())
    scan = source.withLabels(scan, options.labels, progress);
  return source;
}

DocumentSource DocumentSource::of(const Workspace& workspace, Progress& progress) {
  const SourceLink& link = workspace.link;
  auto catalogue =
      std::make_shared<VolumeCatalogue>(OpenRequest{link.path, {.raw = link.options.raw}});
  try {
    if (!workspace.holdsSource && !link.path.empty()) catalogue->readHeaders(progress);
  } catch (const FileError&) {
    // This happens for a raw file whose layout came from its name.
    return DocumentSource(*workspace.scan, link);
  }
  const auto reader = catalogue->find(link.identity);
  return reader ? DocumentSource(*workspace.scan, link, catalogue, catalogue->indexOf(*reader))
                : DocumentSource(*workspace.scan, link);
}

std::size_t DocumentSource::volumeOf(const Scan& scan) const {
  for (const auto& [index, other] : loaded_) {
    if (other.voxels == scan.voxels) return index;
  }
  return volume_;
}

std::shared_ptr<const SourceLink> DocumentSource::linkTo(const Scan& scan) {
  if (const std::size_t volume = volumeOf(scan);
      std::exchange(linked_, volume) != volume || !shared_) {
    SourceLink link = link_;
    if (catalogue_) link.identity = catalogue_->identityOf(volume);
    shared_ = std::make_shared<const SourceLink>(std::move(link));
  }
  return shared_;
}

void DocumentSource::allowLongGaps() {
  link_.options.fillGaps = true;
  shared_.reset();
}

Scan DocumentSource::withLabels(Scan present, const Path& labels, Progress& progress) {
  const auto reader = findLabels(labels, present.wholeGrid().size, progress);
  attachMatchingLabels(present, *reader, progress);
  present.labels.file = std::filesystem::absolute(labels);
  std::ranges::copy(reader->header().files, std::back_inserter(link_.files));
  shared_.reset();
  return present;
}

std::optional<RegionOfInterest> DocumentSource::regionFor(const Scan& present,
                                                          const std::optional<Box>& box,
                                                          const MemoryPolicy& policy) const {
  if (!catalogue_) throw Error(kNoFiles);
  const Grid whole = gridAsLoaded(catalogue_->volume(volumeOf(present)).header());
  if (box && *box != wholeBox(whole.size)) return policy.regionOf(whole, present.voxelType, *box);
  return policy.overviewFor(whole, present.voxelType, present.labels.voxels != nullptr);
}

Scan DocumentSource::withVoxels(const Scan& present, std::size_t volume,
                                const std::optional<RegionOfInterest>& roi, Progress& progress) {
  const Grid set = present.wholeGrid();
  if (gridAsLoaded(catalogue_->volume(volume).header()).size != set.size)
    throw Error("That volume has another size; open it with File, Other volumes.");
  Scan scan = loaded(volume, roi, progress);
  if (const auto& inFile = present.gridInFile) {
    const bool isSpaced =
        present.grid.spacing != inFile->spacing || set.spacingKnown != inFile->spacingKnown;
    setGeometry(scan, isSpaced ? std::optional(set.spacing) : std::nullopt,
                set.oriented ? std::optional(set.direction) : std::nullopt);
  }
  std::tie(scan.labels, scan.savedLabels) = std::tie(present.labels, present.savedLabels);
  if (!present.labels.voxels || roi == present.roi) return scan;
  if (present.labels.file.empty()) throw Error(kNoLabelFile);
  return withLabels(std::move(scan), present.labels.file, progress);
}

const Scan& DocumentSource::loaded(std::size_t volume, const std::optional<RegionOfInterest>& roi,
                                   Progress& progress) {
  for (const auto& [index, scan] : loaded_) {
    if (index == volume && scan.roi == roi) return scan;
  }
  catalogue_->requireUnchanged(volume);
  VolumeReader& reader = catalogue_->volume(volume);
  const InputOptions options{.fillGaps = link_.options.fillGaps};
  requireLoadable(reader.header(), options);
  const Int3 size = roi ? roi->size() : reader.header().grid.size;
  if (const std::size_t bytes =
          voxelCount(size) * bytesOf(predictVoxels(reader.header()).voxelType);
      bytes > cpu::availableMemory() / 2) {
    throw OutOfMemory(
        fmt::format("There is not enough memory for {} more beside the undo history. Save the "
                    "workspace, and open it again.",
                    formatBytes(bytes)));
  }
  Scan scan = loadSource(reader, options, roi, progress);
  if (!loaded_.contains(volume))
    std::ranges::copy(reader.header().files, std::back_inserter(link_.files));
  return loaded_.emplace(volume, std::move(scan))->second;
}

}  // namespace vxs
