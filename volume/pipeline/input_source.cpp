#include "volume/pipeline/input_source.hpp"

#include <fmt/format.h>

#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/raw/guess.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs {
namespace {

/// What goes before the value of an option that is meant for this image.
std::string prefixOf(const ImageInput& input) {
  return input.name == kScanName ? "" : input.name + "=";
}

[[noreturn]] void requireChoice(const ImageInput& input, const VolumeReaders& volumes) {
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(volumes.size(), kMostListed); ++i) {
    listed.push_back(fmt::format("{}: {}", i + 1, summarise(volumes[i]->header())));
  }
  if (volumes.size() > kMostListed) listed.emplace_back("info lists the rest");
  const std::string message = fmt::format(
      "{0} holds {1} volumes; choose one with --volume {2}N or --volume {2}largest\n{3}",
      displayName(input.path), volumes.size(), prefixOf(input), fmt::join(listed, "; "));
  for (const auto& volume : volumes) {
    if (const auto& defect = volume->header().defect)
      throw Error(fmt::format("{}\n{}: {}", message, displayName(defect->file), defect->reason));
  }
  throw UsageError(message);
}

std::string rawAdvice(const ImageInput& input, Progress& progress) {
  const std::string own = prefixOf(input);
  std::string advice =
      fmt::format("If it holds raw voxels, give their layout with --raw {}XxYxZ and --type.", own);
  const std::vector<RawGuess> guesses = guessRawLayouts(input.path, progress);
  if (guesses.empty() || !guesses.front().convincing) return advice;
  const RawLayout& best = guesses.front().layout;
  return fmt::format("{0}\nThe best guess is: --raw {1}{2} --type {1}{3}{4}{5}", advice, own,
                     formatSize(best.size), nameOf(best.type),
                     best.order == std::endian::big ? fmt::format(" --endian {}big", own) : "",
                     best.offset > 0 ? fmt::format(" --offset {}{}", own, best.offset) : "");
}

}  // namespace

VolumeReaders findInputVolumes(const ImageInput& input, Progress& progress) {
  try {
    return findVolumes(input.path, input.options, progress);
  } catch (const UnknownFormat& error) {
    throw Error(fmt::format("{}\n{}", error.what(), rawAdvice(input, progress)));
  }
}

InputSource::InputSource(ImageInput input, bool takesFirstTimePoint, Progress& progress)
    : input_(std::move(input)) {
  const VolumeReaders volumes = findInputVolumes(input_, progress);
  VolumeChoice& choice = input_.options.volume;
  if (takesFirstTimePoint && choice.index() == 0 &&
      timePointsAmong(volumes, 0).size() == volumes.size())
    choice = std::size_t{1};
  reader_ = chooseVolume(volumes, choice, input_.path);
  if (!reader_) requireChoice(input_, volumes);
  requireLoadable(header(), input_.options);
}

Scan InputSource::outline() const {
  Scan scan = predictVoxels(header());
  scan.grid = gridAsLoaded(header());
  setGeometry(scan, input_.options.spacing, input_.options.direction);
  return scan;
}

Scan InputSource::outlineWithOrigin() const {
  Scan scan = outline();
  scan.dicom = reader_->dicomOrigin();
  return scan;
}

StreamedScan InputSource::stream(Progress& progress) const {
  if (isRestacked()) {
    const auto scan = std::make_shared<Scan>(load(progress));
    return {scan, slicesOf(scan->voxels)};
  }
  progress.restart();
  StreamedScan source = streamVoxels(reader_, progress);
  setGeometry(*source.scan, input_.options.spacing, input_.options.direction);
  source.scan->dicom = reader_->dicomOrigin();
  return source;
}

bool InputSource::isRestacked() const { return restackedGrid(header()).has_value(); }

std::size_t InputSource::bytesLoaded() const {
  const Scan scan = outline();
  return voxelCount(scan.grid.size) * bytesOf(scan.voxelType) +
         (scan.exact ? header().bytes() : 0) + reader_->bufferBytes();
}

std::size_t InputSource::bytesStreamed() const {
  return isRestacked() ? bytesLoaded() : reader_->bufferBytes();
}

std::size_t InputSource::bytesWhileReading() const {
  return isRestacked() ? voxelCount(header().grid.size) * bytesOf(outline().voxelType) : 0;
}

}  // namespace vxs
