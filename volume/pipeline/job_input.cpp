#include "volume/pipeline/job_input.hpp"

#include <fmt/format.h>

#include "volume/core/text.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/raw/guess.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs {
namespace {

std::shared_ptr<VolumeReader> chosenVolume(const JobSpec& spec, Progress& progress) {
  const VolumeReaders volumes = findInputVolumes(spec, progress);
  if (auto chosen = chooseVolume(volumes, spec.inputOptions.volume, spec.input)) {
    requireLoadable(chosen->header(), spec.inputOptions);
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
                  displayName(spec.input), volumes.size(), fmt::join(listed, "; "));
  for (const auto& volume : volumes) {
    if (const auto& defect = volume->header().defect)
      throw Error(fmt::format("{}\n{}: {}", message, displayName(defect->file), defect->reason));
  }
  throw UsageError(message);
}

bool restoresSavedLabels(const Steps& steps) {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.isOn() && step.operation().name == "saved-labels";
  });
}

std::size_t bytesOf(const Grid& grid, VoxelType type = VoxelType::Uint16) {
  return voxelCount(grid.size) * bytesOf(type);
}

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

VolumeReaders findInputVolumes(const JobSpec& spec, Progress& progress) {
  try {
    return findVolumes(spec.input, spec.inputOptions, progress);
  } catch (const UnknownFormat& error) {
    throw Error(fmt::format("{}\n{}", error.what(), rawAdvice(spec.input, progress)));
  }
}

std::optional<WorkspaceFile> inputWorkspace(const JobSpec& spec) {
  const InputOptions& options = spec.inputOptions;
  if (!isWorkspaceName(spec.input)) return std::nullopt;
  if (options.volume.index() != 0 || options.raw || options.spacing || options.direction ||
      !options.labels.empty() || options.fillGaps) {
    throw UsageError(fmt::format(
        "{}: a workspace knows its own volume, geometry and labels, so it takes no --volume, "
        "--raw, --spacing, --orientation, --fill-gaps or --with-labels",
        displayName(spec.input)));
  }
  return WorkspaceFile(spec.input);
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

JobInput::JobInput(const JobSpec& spec, Progress& progress, NoticeSink notify)
    : spec_(spec),
      progress_(progress),
      notify_(std::move(notify)),
      workspaceFile_(inputWorkspace(spec)) {
  if (workspaceFile_) {
    workspace_ = loadWorkspace(*workspaceFile_, progress);
  } else {
    reader_ = chosenVolume(spec, progress);
    if (const Path& path = spec.inputOptions.labels; !path.empty())
      labels_ = findLabels(path, reader_->header().grid.size, progress);
    workspace_.link = {spec.input, spec.inputOptions, reader_->header().identity,
                       reader_->header().files};
  }
  workspace_.steps.insert(workspace_.steps.end(), spec.steps.begin(), spec.steps.end());
  std::vector<Path> inputs = workspace_.link.files;
  if (labels_) std::ranges::copy(labels_->header().files, std::back_inserter(inputs));
  inputs.insert(inputs.end(), {spec.recipe, spec.file, workspace_.file});
  files_ = OutputFiles(inputs);
}

std::shared_ptr<const Scan> JobInput::load() {
  const auto scan = std::make_shared<Scan>(
      workspaceFile_ ? *workspace_.scan
                     : loadSource(*reader_, spec_.inputOptions, std::nullopt, progress_));
  if (labels_) attachMatchingLabels(*scan, *labels_, progress_);
  if (workspaceFile_ && restoresSavedLabels(spec_.steps))
    scan->savedLabels = workspaceFile_->savedLabels(progress_);
  reportNoticesOf(*scan);
  return workspace_.scan = scan;
}

StreamedScan JobInput::stream() {
  StreamedScan source;
  if (isRestacked()) {
    source.scan = std::make_shared<Scan>(loadScan(*reader_, spec_.inputOptions, progress_));
    source.values = slicesOf(source.scan->voxels);
  } else {
    progress_.restart();
    source = streamVoxels(reader_, progress_);
    setGeometry(*source.scan, spec_.inputOptions.spacing, spec_.inputOptions.direction);
    source.scan->dicom = reader_->dicomOrigin();
  }
  if (placesLabels(*source.scan)) {
    attachLabels(*source.scan, *labels_, progress_);
    source.labels = slicesOf(source.scan->labels.voxels);
  } else if (labels_) {
    source.labels = streamLabels(*source.scan, labels_, progress_);
  }
  source.heldBytes = outline().heldBytes;
  reportNoticesOf(*source.scan);
  return source;
}

StreamedScan JobInput::outline() const {
  const SliceSource some = [](Slices /*slices*/, std::span<std::byte> /*out*/) {
    throw std::logic_error("an outline has no voxels");
  };
  const auto scan = std::make_shared<Scan>();
  if (workspaceFile_) {
    *scan = *workspace_.scan;
    return {scan, some, scan->labels.voxels ? some : SliceSource()};
  }
  const VolumeHeader& header = reader_->header();
  *scan = predictVoxels(header);
  scan->grid = gridAsLoaded(header);
  setGeometry(*scan, spec_.inputOptions.spacing, spec_.inputOptions.direction);
  const std::size_t held = (isRestacked() ? bytesOf(scan->grid, scan->voxelType) : 0) +
                           (placesLabels(*scan) ? bytesOf(scan->grid) : 0);
  return {scan, some, labels_ ? some : SliceSource(), held + bufferBytes()};
}

std::size_t JobInput::bytesToLoad() const {
  if (workspaceFile_) return 0;
  const auto scan = outline().scan;
  const std::size_t labels = labels_ ? bytesOf(labels_->header().grid) : 0;
  return bytesOf(scan->grid, scan->voxelType) + (scan->exact ? reader_->header().bytes() : 0) +
         bufferBytes() +
         std::max(isRestacked() ? bytesOf(reader_->header().grid, scan->voxelType) : 0,
                  labels_ ? labels + std::max(labels, bytesOf(scan->grid)) : 0);
}

std::size_t JobInput::bytesToStream() const {
  const StreamedScan source = outline();
  if (!isRestacked() && !placesLabels(*source.scan)) return 0;
  return bytesToLoad() - (isRestacked() ? 0 : bytesOf(source.scan->grid, source.scan->voxelType));
}

std::size_t JobInput::bufferBytes() const {
  return reader_->bufferBytes() + (labels_ ? labels_->bufferBytes() : 0);
}

bool JobInput::isRestacked() const {
  return restackedGrid(reader_->header().grid, reader_->header().slicePositions).has_value();
}

bool JobInput::placesLabels(const Scan& scan) const {
  return labels_ && !labelsMatchByIndex(scan, labels_->header());
}

void JobInput::reportNoticesOf(const Scan& scan) const {
  if (scan.roi) notify_(fmt::format("The workspace is on {}.", scan.roi->describe()));
  notifyAll(notify_, noticesOf(scan));
  notifyAll(notify_, validateSteps(workspace_.steps, scan));
}

State JobInput::runSteps(Engine& engine, const std::shared_ptr<const Scan>& scan) {
  constexpr std::size_t kKeepNothing = 0;
  Checkpoints runner(engine, scan, kKeepNothing);
  if (workspaceFile_ && !restoresSavedLabels(spec_.steps)) {
    const State replayed = runner.run(
        {workspace_.steps.begin(), workspace_.steps.end() - std::ssize(spec_.steps)}, progress_);
    if (const std::int64_t count =
            countDifferences(engine, replayed, workspaceFile_->savedLabels(progress_), progress_))
      notify_(describeDifferences(count) + " --step saved-labels takes the saved ones.");
  }
  State state = runner.run(workspace_.steps, progress_);
  notifyAll(notify_, state.notices);
  return state;
}

void JobInput::commit() {
  progress_.throwIfCancelled();
  files_.commit();
}

}  // namespace vxs
