#include "ui/session/document_host.hpp"

#include <fmt/core.h>
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/tag_list.hpp"
#include "volume/io/region_reader.hpp"

namespace vxs::ui {
namespace {

/// Maps automatically chosen values to step indices. `State` lists them in order, by recipe line.
std::map<std::size_t, ChosenValues> choicesByPosition(const Steps& steps, const State& state) {
  std::map<std::size_t, ChosenValues> found;
  auto next = state.choices.begin();
  for (std::size_t i = 0; i < steps.size() && next != state.choices.end(); ++i) {
    // The name is compared first, because formatting the line of a long brush stroke is slow.
    if (steps[i].isOn() && next->line.starts_with(steps[i].operation().name) &&
        next->line == steps[i].text())
      found[i] = next++->values;
  }
  return found;
}

}  // namespace

void addLabels(Scan& scan, const Path& path, std::vector<Path>& files, Progress& progress) {
  const auto labels = findLabels(path, scan.wholeGrid().size, progress);
  attachMatchingLabels(scan, *labels, progress);
  scan.labels.file = std::filesystem::absolute(path);
  std::ranges::copy(labels->header().files, std::back_inserter(files));
}

DocumentHost::DocumentHost(QOffscreenSurface& surface, const BackendFactory& makeBackend)
    : context_(surface), backend_(makeBackend()) {}

void DocumentHost::adopt(Scan scan, Input input, std::string measurements) {
  const auto source = std::make_shared<const Scan>(std::move(scan));
  document_ = std::make_unique<Document>(
      engine(), source, memoryPolicy_.checkpointBytes(),
      [this, opening = opening_ + 1](const State& state) { show(state, opening); },
      std::move(measurements));
  ++opening_;
  input_ = std::move(input);
  link_.reset();
  patient_ = source->dicom ? dicom::describePatient(*source->dicom) : "";
  timePoints_ =
      input_.catalogue ? input_.catalogue->timePointsOf(input_.volume) : std::vector{input_.volume};
  loaded_ = {{input_.volume, *source}};
  exported_.reset();
  exportedVoxels_.reset();
}

void DocumentHost::allowLongGaps() {
  input_.link.options.fillGaps = true;
  link_.reset();
}

void DocumentHost::importLabels(const Path& path, Progress& progress) {
  const auto scan = std::make_shared<Scan>(*document_->scan());
  addLabels(*scan, path, input_.link.files, progress);
  link_.reset();
  document_->replaceScan(scan, progress, "Import labels");
}

void DocumentHost::setGeometry(const std::optional<glm::dvec3>& spacing,
                               const std::optional<glm::dmat3>& direction, Progress& progress) {
  const auto scan = std::make_shared<Scan>(*document_->scan());
  vxs::setGeometry(*scan, spacing, direction);
  document_->replaceScan(scan, progress, "Spacing and orientation");
}

void DocumentHost::showTimePoint(std::size_t number, Progress& progress) {
  if (number >= timePoints_.size() || timePoints_[number] == volume()) return;
  showVoxels(timePoints_[number], document_->scan()->roi,
             "Time point " + std::to_string(number + 1), progress);
}

void DocumentHost::showRegion(const std::optional<Box>& box, Progress& progress) {
  if (!input_.catalogue) throw Error(kNoFiles);
  const Scan& present = *document_->scan();
  const Grid whole = gridAsLoaded(input_.catalogue->volume(volume()).header());
  std::optional<RegionOfInterest> roi =
      box && *box != wholeBox(whole.size)
          ? memoryPolicy_.regionOf(whole, *box)
          : memoryPolicy_.overviewFor(whole, present.labels.voxels != nullptr);
  if (roi != present.roi)
    showVoxels(volume(), roi, box ? "Open a region" : "Leave the region", progress);
}

void DocumentHost::showVoxels(std::size_t volume, const std::optional<RegionOfInterest>& roi,
                              std::string name, Progress& progress) {
  const Scan& present = *document_->scan();
  const Grid set = present.wholeGrid();
  if (gridAsLoaded(input_.catalogue->volume(volume).header()).size != set.size)
    throw Error("That volume has another size; open it with File, Other volumes.");
  const auto scan = std::make_shared<Scan>(loaded(volume, roi, progress));
  if (const auto& inFile = present.gridInFile) {
    const bool isSpaced =
        present.grid.spacing != inFile->spacing || set.spacingKnown != inFile->spacingKnown;
    vxs::setGeometry(*scan, isSpaced ? std::optional(set.spacing) : std::nullopt,
                     set.oriented ? std::optional(set.direction) : std::nullopt);
  }
  std::tie(scan->labels, scan->savedLabels) = std::tie(present.labels, present.savedLabels);
  if (present.labels.voxels && roi != present.roi) {
    if (present.labels.file.empty()) throw Error(kNoLabelFile);
    addLabels(*scan, present.labels.file, input_.link.files, progress);
    link_.reset();
  }
  document_->replaceScan(scan, progress, std::move(name));
}

const Scan& DocumentHost::loaded(std::size_t volume, const std::optional<RegionOfInterest>& roi,
                                 Progress& progress) {
  for (const auto& [index, scan] : loaded_) {
    if (index == volume && scan.roi == roi) return scan;
  }
  input_.catalogue->requireUnchanged(volume);
  VolumeReader& reader = input_.catalogue->volume(volume);
  const InputOptions options{.fillGaps = input_.link.options.fillGaps};
  requireLoadable(reader.header(), options);
  const Int3 size = roi ? roi->size() : reader.header().grid.size;
  if (const std::size_t bytes = voxelCount(size) * sizeof(Level);
      bytes > cpu::availableMemory() / 2) {
    throw OutOfMemory(
        fmt::format("There is not enough memory for {} more beside the undo history. Save the "
                    "workspace, and open it again.",
                    formatBytes(bytes)));
  }
  Scan scan = roi ? loadRegionOfInterest(reader, *roi, options, progress)
                  : loadScan(reader, options, progress);
  if (!loaded_.contains(volume))
    std::ranges::copy(reader.header().files, std::back_inserter(input_.link.files));
  return loaded_.emplace(volume, std::move(scan))->second;
}

std::size_t DocumentHost::volume() const {
  for (const auto& [index, scan] : loaded_) {
    if (scan.voxels == document_->scan()->voxels) return index;
  }
  return input_.volume;
}

Snapshot DocumentHost::snapshot() {
  if (std::exchange(linked_, volume()) != volume() || !link_) {
    SourceLink link = input_.link;
    if (input_.catalogue) link.identity = input_.catalogue->identityOf(volume());
    link_ = std::make_shared<const SourceLink>(std::move(link));
  }
  const Document& open = *document_;
  return {
      .scan = open.scan(),
      .opening = opening_,
      .path = input_.link.path,
      .link = link_,
      .patient = patient_,
      .values = values_,
      .derivation = state().derivation,
      .notices = state().notices,
      .measures = state().measures,
      .choices = choicesByPosition(open.shownSteps(), state()),
      .measurements = open.notes(),
      .steps = open.steps(),
      .preview = open.preview(),
      .shownSteps = open.shownSteps(),
      .stepSeconds = open.stepSeconds(),
      .canUndo = open.canUndo(),
      .canRedo = open.canRedo(),
      .undoName = open.undoName(),
      .redoName = open.redoName(),
      .shown = shown_,
      .catalogue = input_.catalogue && input_.catalogue->size() > 1 ? input_.catalogue : nullptr,
      .timePoint =
          static_cast<std::size_t>(std::ranges::find(timePoints_, volume()) - timePoints_.begin()),
      .timePoints = timePoints_.size(),
      .volumeInFiles = input_.catalogue ? std::optional(volume()) : std::nullopt};
}

Provenance DocumentHost::provenance(bool anonymize) const {
  const Scan& scan = *document_->scan();
  Provenance next(scan, anonymize);
  if (exported_ && exported_->anonymous == anonymize && exportedVoxels_ == scan.voxels &&
      exportedGrid_ == scan.grid)
    next.study = *exported_;
  next.steps = linesOf(document_->shownSteps());
  return next;
}

void DocumentHost::rememberExport(const Provenance& provenance) {
  exported_ = provenance.study;
  exportedVoxels_ = document_->scan()->voxels;
  exportedGrid_ = document_->scan()->grid;
}

void DocumentHost::show(const State& state, int opening) {
  // Filters and time points keep the intensity summary, so that the display contrast stays fixed.
  const std::pair quantity{opening, state.derivation};
  const bool another = quantity != summarizedQuantity_ || state.source->roi != summarizedRoi_;
  Progress unwatched;
  const IntensitySummary next = another ? intensitySummaryOf(engine(), state, unwatched) : values_;
  shown_ = backend_.presenter->present(state);
  values_ = next;
  summarizedQuantity_ = quantity;
  summarizedRoi_ = state.source->roi;
  quantityIsNew_ = quantityIsNew_ || another;
}

}  // namespace vxs::ui
