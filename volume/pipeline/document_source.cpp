#include "volume/pipeline/document_source.hpp"
#include <fmt/core.h>
#include <utility>
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/io/formats.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/linked_images.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs {

namespace {

/// Proposes a name for an image. Steps record it, so it takes no free text from a file's name.
std::string imageNameFor(const VolumeHeader& header, std::size_t channel) {
  if (!header.channelGroup.empty())
    return header.channelName.empty() ? fmt::format("channel_{}", channel + 1) : header.channelName;
  const std::string& modality = header.info.modality;
  if (isAmong(modality, "CT,MR,NM,PT")) return modality == "PT" ? "pet" : modality;
  if (modality == "RTDOSE") return "dose";
  const std::string stem = lowerCase(scanStemOf(header.files.front()));
  for (const std::string_view word : split(stem, "_-. ")) {
    if (isAmong(word, "pet,suv,ct,t1,t2,flair,adc,dwi,mr,spect,dose,baseline,followup"))
      return std::string(word);
  }
  return "image";
}

std::shared_ptr<const SourceLink> linkInto(const VolumeCatalogue& catalogue, std::size_t volume,
                                           bool fillGaps) {
  return std::make_shared<const SourceLink>(SourceLink{
      catalogue.request().path,
      {.volume = volume + 1, .raw = catalogue.request().options.raw, .fillGaps = fillGaps},
      catalogue.identityOf(volume),
      catalogue.volume(volume).header().files});
}

}  // namespace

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
  Scan& scan = source.loaded_.begin()->second;
  if (!options.labels.empty()) scan = source.withLabels(scan, options.labels, progress);
  std::vector<std::string> taken{kScanName};
  for (const ImageInput& image : catalogue->request().images) taken.push_back(image.name);
  std::map<std::string, std::size_t> names;
  for (std::size_t channel = 0; const std::size_t other : catalogue->channelsOf(volume)) {
    if (other != volume)
      names[taken.emplace_back(freeImageName(
          imageNameFor(catalogue->volume(other).header(), channel), taken))] = channel;
    ++channel;
  }
  source.linkChannels(scan, volume, names, progress);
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

Scan DocumentSource::withLabels(Scan present, const std::vector<Path>& labels, Progress& progress,
                                const std::string& image) {
  const bool isForScan = image == kScanName;
  if (!isForScan && !present.images.contains(image))
    throw Error(
        fmt::format("Labels can belong only to an image from a file, and a step makes {}.", image));
  Scan owner = isForScan ? present : *present.images.at(image).asLoaded;
  const VolumeReaders readers = findLabels(labels, owner, progress);
  const bool areFilesKnown = owner.labels.layers.empty() || !owner.labels.files.empty();
  for (const Path& path : labels) {
    if (areFilesKnown) owner.labels.files.push_back(std::filesystem::absolute(path));
  }
  if (isForScan) {
    attachMatchingLabels(present = owner, readers, progress);
  } else {
    present.images.at(image).asLoaded = std::make_shared<const Scan>(owner);
    attachLabels(present, image, readers, progress);
  }
  for (const auto& reader : readers)
    std::ranges::copy(reader->header().files, std::back_inserter(link_.files));
  shared_.reset();
  return present;
}

Scan DocumentSource::withImages(Scan present, const VolumeCatalogue& catalogue, std::size_t volume,
                                bool fillGaps, const MemoryPolicy& policy,
                                std::vector<std::string> taken, Progress& progress) {
  InputOptions options = catalogue.request().options;
  options.fillGaps = options.fillGaps || fillGaps;
  for (std::size_t channel = 0; const std::size_t index : catalogue.channelsOf(volume)) {
    VolumeReader& reader = catalogue.volume(index);
    catalogue.requireUnchanged(index);
    if (policy.overviewFor(gridAsLoaded(reader.header()), predictVoxels(reader.header()).voxelType,
                           false))
      throw FileError(catalogue.request().path,
                      "it is too large to add to the scan; crop or resample it first");
    taken.push_back(freeImageName(imageNameFor(reader.header(), channel++), taken));
    linkImage(present, taken.back(),
              std::make_shared<const Scan>(loadScan(reader, options, progress)),
              linkInto(catalogue, index, options.fillGaps));
  }
  return present;
}

std::map<std::string, std::size_t> DocumentSource::channelIndicesIn(const Scan& scan) const {
  std::map<std::string, std::size_t> indices;
  if (!catalogue_ || scan.images.empty()) return indices;
  const std::vector<std::size_t> channels = catalogue_->channelsOf(volumeOf(scan));
  for (const auto& [name, image] : scan.images) {
    for (std::size_t i = 0; i < channels.size() && channels.size() > 1; ++i) {
      if (image.link->path == link_.path &&
          image.link->identity == catalogue_->identityOf(channels[i]))
        indices[name] = i;
    }
  }
  return indices;
}

std::vector<std::string> DocumentSource::channelsIn(const Scan& scan) const {
  std::vector<std::string> names;
  const auto indices = channelIndicesIn(scan);
  names.reserve(indices.size());
  for (const auto& [name, index] : indices) names.push_back(name);
  std::ranges::sort(names, {}, [&](const std::string& name) { return indices.at(name); });
  return names;
}

void DocumentSource::linkChannels(Scan& scan, std::size_t volume,
                                  const std::map<std::string, std::size_t>& names,
                                  Progress& progress) {
  const Grid whole = scan.wholeGrid();
  for (const auto& [name, channel] : names) {
    const std::size_t index = catalogue_->channelsOf(volume).at(channel);
    const auto image = std::make_shared<Scan>(loaded(index, scan.roi, progress));
    if (const auto before = scan.images.find(name);
        before != scan.images.end() && !before->second.asLoaded->labels.layers.empty()) {
      if (before->second.asLoaded->roi != scan.roi)
        throw Error(
            fmt::format("The labels of the channel {} cannot follow into another region.", name));
      image->labels = before->second.asLoaded->labels;
    }
    if (scan.gridInFile)
      setGeometry(*image, whole.spacingKnown ? std::optional(whole.spacing) : std::nullopt,
                  whole.oriented ? std::optional(whole.direction) : std::nullopt);
    linkImage(scan, name, image, linkInto(*catalogue_, index, link_.options.fillGaps));
  }
}

Scan DocumentSource::withGeometry(Scan present, const std::optional<glm::dvec3>& spacing,
                                  const std::optional<glm::dmat3>& direction) const {
  for (const std::string& name : channelsIn(present)) {
    const auto image = std::make_shared<Scan>(*present.images.at(name).asLoaded);
    setGeometry(*image, spacing, direction);
    present.images.at(name).asLoaded = image;
  }
  setGeometry(present, spacing, direction);
  relinkImages(present);
  return present;
}

std::optional<RegionOfInterest> DocumentSource::regionFor(const Scan& present,
                                                          const std::optional<Box>& box,
                                                          const MemoryPolicy& policy) const {
  if (!catalogue_) throw Error(kNoFiles);
  const Grid whole = gridAsLoaded(catalogue_->volume(volumeOf(present)).header());
  if (box && *box != wholeBox(whole.size)) return policy.regionOf(whole, present.voxelType, *box);
  return policy.overviewFor(whole, present.voxelType, !present.labels.layers.empty());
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
  scan.images = present.images;
  linkChannels(scan, volume, channelIndicesIn(present), progress);
  if (present.labels.layers.empty() || roi == present.roi) return scan;
  if (present.labels.files.empty()) throw Error(kNoLabelFile);
  scan.labels = {};
  return withLabels(std::move(scan), present.labels.files, progress);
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
