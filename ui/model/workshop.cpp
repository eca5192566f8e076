#include "ui/model/workshop.hpp"

#include "volume/io/dicom/tag_list.hpp"
#include "volume/io/labels.hpp"

namespace vxs::ui {

void addLabels(Scan& scan, const Path& path, std::vector<Path>& files, Progress& progress) {
  const auto labels = findLabels(path, scan.grid.size, progress);
  attachLabels(scan, *labels, progress);
  std::ranges::copy(labels->header().files, std::back_inserter(files));
}

Workshop::Workshop(QOffscreenSurface& surface, const BackendFactory& makeBackend)
    : context_(surface), backend_(makeBackend()) {}

void Workshop::adopt(Scan scan, Input input) {
  // The rest is for the step that runs, the textures, and other programs.
  const std::size_t checkpointBudget = engine().capacity() / 3;
  const auto source = std::make_shared<const Scan>(std::move(scan));
  document_ = std::make_unique<Document>(
      engine(), source, checkpointBudget,
      [this, opening = opening_ + 1](const State& state) { show(state, opening); });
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

void Workshop::importLabels(const Path& path, Progress& progress) {
  const auto scan = std::make_shared<Scan>(*document_->scan());
  addLabels(*scan, path, input_.link.files, progress);
  link_.reset();
  document_->replaceScan(scan, progress, "Import labels");
}

void Workshop::setGeometry(const std::optional<glm::dvec3>& spacing,
                           const std::optional<glm::dmat3>& direction, Progress& progress) {
  const auto scan = std::make_shared<Scan>(*document_->scan());
  vxs::setGeometry(*scan, spacing, direction);
  document_->replaceScan(scan, progress, "Spacing and orientation");
}

void Workshop::showTimePoint(std::size_t number, Progress& progress) {
  if (number >= timePoints_.size() || timePoints_[number] == volume()) return;
  const std::size_t wanted = timePoints_[number];
  if (!loaded_.contains(wanted)) {
    VolumeReader& reader = input_.catalogue->volume(wanted);
    loaded_.emplace(wanted, loadScan(reader, {}, progress));
    std::ranges::copy(reader.header().files, std::back_inserter(input_.link.files));
  }
  const Scan& present = *document_->scan();
  const auto scan = std::make_shared<Scan>(loaded_.at(wanted));
  if (scan->grid.size != present.grid.size)
    throw Error("That time point has another size; open it with File, Other volumes.");
  if (const Grid& set = present.grid; present.gridInFile) {
    vxs::setGeometry(*scan, set.spacingKnown ? std::optional(set.spacing) : std::nullopt,
                     set.oriented ? std::optional(set.direction) : std::nullopt);
  }
  std::tie(scan->labels, scan->savedLabels) = std::tie(present.labels, present.savedLabels);
  document_->replaceScan(scan, progress, "Time point " + std::to_string(number + 1));
}

std::size_t Workshop::volume() const {
  for (const auto& [index, scan] : loaded_) {
    if (scan.voxels == document_->scan()->voxels) return index;
  }
  return input_.volume;
}

Snapshot Workshop::snapshot() {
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
      .timePoints = timePoints_.size()};
}

Provenance Workshop::provenance(bool anonymize) const {
  const Scan& scan = *document_->scan();
  Provenance next(scan, anonymize);
  if (exported_ && exported_->anonymous == anonymize && exportedVoxels_ == scan.voxels &&
      exportedGrid_ == scan.grid)
    next.study = *exported_;
  next.steps = linesOf(document_->shownSteps());
  return next;
}

void Workshop::rememberExport(const Provenance& provenance) {
  exported_ = provenance.study;
  exportedVoxels_ = document_->scan()->voxels;
  exportedGrid_ = document_->scan()->grid;
}

void Workshop::show(const State& state, int opening) {
  // Neither a filter nor a time point changes the overview, so that the picture's contrast holds.
  const std::pair quantity{opening, state.derivation};
  const bool another = quantity != overviewed_;
  Progress unwatched;
  const Overview next = another ? overviewOf(engine(), state, unwatched) : values_;
  shown_ = backend_.presenter->present(state);
  values_ = next;
  overviewed_ = quantity;
  quantityIsNew_ = quantityIsNew_ || another;
}

}  // namespace vxs::ui
