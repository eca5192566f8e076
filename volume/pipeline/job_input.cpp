#include "volume/pipeline/job_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "volume/document/checkpoints.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/io/labels.hpp"
#include "volume/io/linked_images.hpp"

namespace vxs {
namespace {

bool restoresSavedLabels(const Steps& steps) {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.isOn() && step.operation().name == "saved-labels";
  });
}

std::size_t bytesOfLayer(const Grid& grid) { return voxelCount(grid.size) * sizeof(Level); }

}  // namespace

std::optional<WorkspaceFile> inputWorkspace(const JobSpec& spec) {
  const InputOptions& options = spec.inputOptions;
  if (!isWorkspaceName(spec.input)) return std::nullopt;
  if (options.volume.index() != 0 || options.raw || options.spacing || options.direction ||
      !options.labels.empty() || options.fillGaps || !spec.images.empty()) {
    throw UsageError(fmt::format(
        "{}: a workspace knows its own volume, geometry and labels, so it takes no --volume, "
        "--raw, --spacing, --orientation, --fill-gaps, --image or --with-labels",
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

JobInput::JobInput(const JobSpec& spec, Progress& progress, NoticeSink notify, bool followsTime)
    : spec_(spec),
      progress_(progress),
      notify_(std::move(notify)),
      workspaceFile_(inputWorkspace(spec)) {
  if (workspaceFile_) {
    workspace_ = loadWorkspace(*workspaceFile_, progress);
    inputs_ = sourceFilesOf(workspace_.link, *workspace_.scan);
  } else {
    followsTime = followsTime || !spec.outputs.curves.empty();
    sources_.emplace_back(ImageInput{kScanName, spec.input, spec.inputOptions}, followsTime,
                          progress);
    for (const ImageInput& image : spec.images) {
      const InputSource& source = sources_.emplace_back(image, followsTime, progress);
      if (image.options.labels.empty()) continue;
      for (const auto& labels : labelsOfImages_[image.name] = findLabels(
                                    image.options.labels, source.outlineWithOrigin(), progress))
        std::ranges::copy(labels->header().files, std::back_inserter(inputs_));
    }
    if (!spec.inputOptions.labels.empty())
      labels_ =
          findLabels(spec.inputOptions.labels, sources_.front().outlineWithOrigin(), progress);
    workspace_.link = sources_.front().link();
  }
  workspace_.steps.insert(workspace_.steps.end(), spec.steps.begin(), spec.steps.end());
  for (const InputSource& source : sources_)
    std::ranges::copy(source.header().files, std::back_inserter(inputs_));
  for (const auto& labels : labels_)
    std::ranges::copy(labels->header().files, std::back_inserter(inputs_));
  inputs_.insert(inputs_.end(), {spec.recipe, spec.file, workspace_.file});
  for (const Step& step : spec.steps) {
    for (const Parameter& parameter : step.operation().parameters) {
      if (const auto file = step.find<ClassifierFile>(parameter.name))
        inputs_.push_back(file->path);
      if (const auto file = step.find<TransformFile>(parameter.name)) inputs_.push_back(file->path);
    }
  }
  files_ = OutputFiles(inputs_);
}

void JobInput::linkImages(Scan& scan, const std::function<Scan(const InputSource&)>& read) const {
  for (const InputSource& source : std::span(sources_).subspan(1))
    linkImage(scan, source.name(), std::make_shared<const Scan>(read(source)),
              std::make_shared<const SourceLink>(source.link()));
}

std::shared_ptr<const Scan> JobInput::load() {
  const auto scan =
      std::make_shared<Scan>(workspaceFile_ ? *workspace_.scan : sources_.front().load(progress_));
  if (!workspaceFile_) {
    attachLabels(*scan, labels_, progress_);
    for (const Path& path : spec_.inputOptions.labels)
      scan->labels.files.push_back(std::filesystem::absolute(path));
    linkImages(*scan, [&](const InputSource& source) {
      Scan image = source.load(progress_);
      for (const Path& path : source.link().options.labels)
        image.labels.files.push_back(std::filesystem::absolute(path));
      return image;
    });
    for (const auto& [name, labels] : labelsOfImages_) attachLabels(*scan, name, labels, progress_);
  } else if (restoresSavedLabels(spec_.steps)) {
    scan->savedLabels = workspaceFile_->savedLabels(progress_);
  }
  reportNoticesOf(*scan);
  return workspace_.scan = scan;
}

StreamedScan JobInput::stream(ScratchFolder& scratch) {
  StreamedScan source = sources_.front().stream(progress_);
  Scan& scan = *source.scan;
  linkImages(scan, [&](const InputSource& other) {
    const StreamedScan image = other.stream(progress_);
    source.images[other.name()] = image.values;
    return *image.scan;
  });

  std::vector<SlicedLayer> layers;
  if (placesLabels(scan)) {
    attachLabels(scan, labels_, progress_);
    layers = slicesOf(scan.labels.layers);
  } else {
    // Several volumes may share one compressed file, which can be read only in order.
    const LabelStore spill = [&] {
      const auto [sink, stored] = spillVolume(scratch, {scan.grid.size, Role::Labels});
      return std::pair(sink, stored);
    };
    layers = packLayers(
        streamLabels(scan, labels_, progress_, labels_.size() > 1 ? spill : LabelStore()),
        scan.grid.size, progress_);
    for (const SlicedLayer& layer : layers) scan.labels.layers.push_back({nullptr, layer.labels});
  }
  for (const SlicedLayer& layer : layers) source.labels.push_back(layer.voxels);
  source.heldBytes = outline().heldBytes;
  reportNoticesOf(scan);
  return source;
}

StreamedScan JobInput::outline() const {
  const SliceSource some = [](Slices /*slices*/, std::span<std::byte> /*out*/) {
    throw std::logic_error("an outline has no voxels");
  };
  StreamedScan outline{
      std::make_shared<Scan>(workspaceFile_ ? *workspace_.scan : sources_.front().outline()), some};
  Scan& scan = *outline.scan;
  if (!workspaceFile_) {
    linkImages(scan, [&](const InputSource& source) {
      Scan image = source.outline();
      if (labelsOfImages_.contains(source.name())) image.labels.layers.resize(1);
      return image;
    });
    scan.labels.layers.resize(assumedLayers());
  }
  outline.labels.resize(scan.labels.layers.size(), some);
  for (const auto& [name, image] : scan.images) outline.images[name] = some;
  for (const InputSource& source : sources_) outline.heldBytes += source.bytesStreamed();
  for (const auto& labels : labels_) outline.heldBytes += labels->bufferBytes();
  if (placesLabels(scan)) outline.heldBytes += assumedLayers() * bytesOfLayer(scan.grid);
  return outline;
}

std::size_t JobInput::assumedLayers() const {
  // How many layers the masks need shows only once they are read. Most do not overlap.
  constexpr std::size_t kMostAssumed = 3;
  return std::min(labels_.size(), kMostAssumed);
}

std::size_t JobInput::bytesForLabels(const Scan& scan) const {
  std::size_t reading = 0;
  for (const auto& labels : labels_)
    reading = std::max(reading, bytesOfLayer(labels->header().grid) + labels->bufferBytes());
  return reading + assumedLayers() * bytesOfLayer(scan.grid);
}

std::size_t JobInput::bytesToLoad() const {
  std::size_t held = 0;
  std::size_t passing = bytesForLabels(*outline().scan);
  for (const InputSource& source : sources_) {
    held += source.bytesLoaded();
    passing = std::max(passing, source.bytesWhileReading());
  }
  return held + passing;
}

std::size_t JobInput::bytesToStream() const {
  const auto scan = outline().scan;
  std::size_t held = 0;
  std::size_t passing = placesLabels(*scan) ? bytesForLabels(*scan) : 0;
  for (const InputSource& source : sources_) {
    held += source.bytesStreamed();
    passing = std::max(passing, source.bytesWhileReading());
  }
  return passing > 0 ? held + passing : 0;
}

bool JobInput::placesLabels(const Scan& scan) const { return !labelsMatchByIndex(scan, labels_); }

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
