#include "volume/pipeline/job_input.hpp"

#include <fmt/format.h>

#include "app/common/report.hpp"
#include "volume/core/text.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/raw/guess.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs::app {
namespace {

std::shared_ptr<VolumeReader> theVolume(const Request& request, Progress& progress) {
  const VolumeReaders volumes = findInputVolumes(request, progress);
  if (auto chosen = chooseVolume(volumes, request.inputOptions.volume, request.input)) {
    requireLoadable(chosen->header(), request.inputOptions);
    return chosen;
  }
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(volumes.size(), kMostListed); ++i) {
    listed.push_back(fmt::format("{}: {}", i + 1, summarise(volumes[i]->header())));
  }
  if (volumes.size() > kMostListed) listed.emplace_back("info lists the rest");
  const std::string message =
      fmt::format("{} holds {} volumes; choose one with --volume N or --volume largest\n{}",
                  displayName(request.input), volumes.size(), fmt::join(listed, "; "));
  for (const auto& volume : volumes) {
    if (const auto& defect = volume->header().defect)
      throw Error(fmt::format("{}\n{}: {}", message, displayName(defect->file), defect->reason));
  }
  throw UsageError(message);
}

std::shared_ptr<VolumeReader> theLabels(const Request& request, const VolumeReader& scan,
                                        Progress& progress) {
  const Path& path = request.inputOptions.labels;
  return path.empty() ? nullptr : findLabels(path, scan.header().grid.size, progress);
}

bool restoresSavedLabels(const Steps& steps) {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.isOn() && step.operation().name == "saved-labels";
  });
}

std::size_t bytesOf(const Grid& grid) { return voxelCount(grid.size) * sizeof(Level); }

std::string rawAdvice(const Path& file, Progress& progress) {
  std::string advice = "If it holds raw voxels, give their layout with --raw XxYxZ and --type.";
  const std::vector<RawGuess> guesses = guessRawLayouts(file, progress);
  if (guesses.empty() || !guesses.front().convincing) return advice;
  const RawLayout& best = guesses.front().layout;
  return fmt::format("{}\nThe best guess is: --raw {} --type {}{}{}", advice, formatSize(best.size),
                     nameOf(best.type), best.order == std::endian::big ? " --endian big" : "",
                     best.offset > 0 ? fmt::format(" --offset {}", best.offset) : "");
}

}  // namespace

VolumeReaders findInputVolumes(const Request& request, Progress& progress) {
  try {
    return findVolumes(request.input, request.inputOptions, progress);
  } catch (const UnknownFormat& error) {
    throw Error(fmt::format("{}\n{}", error.what(), rawAdvice(request.input, progress)));
  }
}

std::optional<WorkspaceFile> inputWorkspace(const Request& request) {
  const InputOptions& options = request.inputOptions;
  if (!isWorkspaceName(request.input)) return std::nullopt;
  if (options.volume.index() != 0 || options.raw || options.spacing || options.direction ||
      !options.labels.empty() || options.fillGaps) {
    throw UsageError(fmt::format(
        "{}: a workspace knows its own volume, geometry and labels, so it takes no --volume, "
        "--raw, --spacing, --orientation, --fill-gaps or --with-labels",
        displayName(request.input)));
  }
  return WorkspaceFile(request.input);
}

Workspace loadWorkspace(const WorkspaceFile& file, Progress& progress) {
  try {
    return file.load({}, progress);
  } catch (const SourceError& error) {
    throw Error(fmt::format(
        "{}\nPut the original beside the workspace, or open it in voxelsmith to choose another.",
        error.what()));
  }
}

Job::Job(const Request& request, Progress& progress)
    : request_(request), progress_(progress), workspaceFile_(inputWorkspace(request)) {
  if (workspaceFile_) {
    workspace_ = loadWorkspace(*workspaceFile_, progress);
  } else {
    reader_ = theVolume(request, progress);
    labels_ = theLabels(request, *reader_, progress);
    workspace_.link = {request.input, request.inputOptions, reader_->header().identity,
                       reader_->header().files};
  }
  workspace_.steps.insert(workspace_.steps.end(), request.steps.begin(), request.steps.end());
  std::vector<Path> inputs = workspace_.link.files;
  if (labels_) std::ranges::copy(labels_->header().files, std::back_inserter(inputs));
  inputs.push_back(request.recipe);
  inputs.push_back(workspace_.file);
  files_ = OutputFiles(inputs);
}

std::shared_ptr<const Scan> Job::load() {
  const auto scan = std::make_shared<Scan>(
      workspaceFile_ ? *workspace_.scan : loadScan(*reader_, request_.inputOptions, progress_));
  if (labels_) attachLabels(*scan, *labels_, progress_);
  if (workspaceFile_ && restoresSavedLabels(request_.steps))
    scan->savedLabels = workspaceFile_->savedLabels(progress_);
  printNoticesOf(*scan);
  return workspace_.scan = scan;
}

StreamedScan Job::stream() {
  StreamedScan source;
  if (isRestacked()) {
    source.scan = std::make_shared<Scan>(loadScan(*reader_, request_.inputOptions, progress_));
    source.values = slicesOf(source.scan->voxels);
  } else {
    progress_.restart();
    source = streamLevels(reader_, progress_);
    setGeometry(*source.scan, request_.inputOptions.spacing, request_.inputOptions.direction);
    source.scan->dicom = reader_->dicomOrigin();
  }
  if (placesLabels(*source.scan)) {
    attachLabels(*source.scan, *labels_, progress_);
    source.labels = slicesOf(source.scan->labels.voxels);
  } else if (labels_) {
    source.labels = streamLabels(*source.scan, labels_, progress_);
  }
  source.heldBytes = outline().heldBytes;
  printNoticesOf(*source.scan);
  return source;
}

StreamedScan Job::outline() const {
  const SliceSource some = [](Slices /*slices*/, std::span<Level> /*out*/) {
    throw std::logic_error("an outline has no voxels");
  };
  const auto scan = std::make_shared<Scan>();
  if (workspaceFile_) {
    *scan = *workspace_.scan;
    return {scan, some, scan->labels.voxels ? some : SliceSource()};
  }
  const VolumeHeader& header = reader_->header();
  scan->grid = gridAsLoaded(header);
  setGeometry(*scan, request_.inputOptions.spacing, request_.inputOptions.direction);
  const int wholeVolumes = (isRestacked() ? 1 : 0) + (placesLabels(*scan) ? 1 : 0);
  return {scan, some, labels_ ? some : SliceSource(),
          wholeVolumes * bytesOf(scan->grid) + bufferBytes()};
}

std::size_t Job::bytesToLoad() const {
  if (workspaceFile_) return 0;
  const std::size_t volume = bytesOf(outline().scan->grid);
  const std::size_t labels = labels_ ? bytesOf(labels_->header().grid) : 0;
  return volume + bufferBytes() +
         std::max(isRestacked() ? bytesOf(reader_->header().grid) : 0,
                  labels_ ? labels + std::max(labels, volume) : 0);
}

std::size_t Job::bytesToStream() const {
  const StreamedScan source = outline();
  if (!isRestacked() && !placesLabels(*source.scan)) return 0;
  return bytesToLoad() - (isRestacked() ? 0 : bytesOf(source.scan->grid));
}

std::size_t Job::bufferBytes() const {
  return reader_->bufferBytes() + (labels_ ? labels_->bufferBytes() : 0);
}

bool Job::isRestacked() const {
  return restackedGrid(reader_->header().grid, reader_->header().slicePositions).has_value();
}

bool Job::placesLabels(const Scan& scan) const {
  return labels_ && !labelsMatchByIndex(scan, labels_->header());
}

void Job::printNoticesOf(const Scan& scan) const {
  if (scan.roi) printNotices({fmt::format("The workspace is on {}.", scan.roi->describe())});
  printNotices(noticesOf(scan));
  printNotices(validateSteps(workspace_.steps, scan));
}

State Job::runSteps(Engine& engine, const std::shared_ptr<const Scan>& scan) {
  constexpr std::size_t kKeepNothing = 0;
  Checkpoints runner(engine, scan, kKeepNothing);
  if (workspaceFile_ && !restoresSavedLabels(request_.steps)) {
    const State replayed = runner.run(
        {workspace_.steps.begin(), workspace_.steps.end() - std::ssize(request_.steps)}, progress_);
    if (const std::int64_t count =
            countDifferences(engine, replayed, workspaceFile_->savedLabels(progress_), progress_))
      printNotices({describeDifferences(count) + " --step saved-labels takes the saved ones."});
  }
  State state = runner.run(workspace_.steps, progress_);
  printNotices(state.notices);
  return state;
}

void Job::commit() {
  progress_.throwIfCancelled();
  files_.commit();
}

}  // namespace vxs::app
