#include "ui/session/document_host.hpp"

#include <fmt/core.h>
#include "gl/core/context.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/tag_list.hpp"
#include "volume/pipeline/time_curves.hpp"

namespace vxs::ui {
namespace {

MemoryPolicy policyFor(const gl::Backend& backend) {
  const gl::ContextInfo context = gl::describeContext();
  return {*backend.engine,
          backend.memory,
          {context.maxTextureSide, backend.sharesTextures, context.software}};
}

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

DocumentHost::DocumentHost(QOffscreenSurface& surface, const BackendFactory& makeBackend)
    : context_(surface), backend_(makeBackend()), memoryPolicy_(policyFor(backend_)) {}

void DocumentHost::adopt(DocumentSource source, std::string measurements) {
  const auto scan = std::make_shared<const Scan>(source.firstScan());
  document_ = std::make_unique<Document>(
      engine(), scan, memoryPolicy_.checkpointBytes(),
      [this, opening = opening_ + 1](const State& state) { show(state, opening); },
      std::move(measurements));
  ++opening_;
  source_ = std::move(source);
  patient_ = scan->dicom ? dicom::describePatient(*scan->dicom) : "";
  exported_.reset();
  exportedVoxels_.reset();
}

void DocumentHost::replaceScan(Scan scan, std::string name, Progress& progress) {
  document_->replaceScan(std::make_shared<Scan>(std::move(scan)), progress, std::move(name));
}

Snapshot DocumentHost::snapshot() {
  const auto link = source_.linkTo(*document_->scan());
  const auto& catalogue = source_.catalogue();
  const std::size_t volume = source_.volumeOf(*document_->scan());
  const std::vector<std::size_t>& timePoints = source_.timePoints();
  const Document& open = *document_;
  return {.scan = open.scan(),
          .opening = opening_,
          .path = link->path,
          .link = link,
          .patient = patient_,
          .values = values_,
          .derivation = state().derivation,
          .otherValues = otherValues_,
          .channels = source_.channelsIn(*open.scan()),
          .notices = state().notices,
          .measures = state().measures,
          .lackOfInput = state().lackOfInput,
          .hasClassifier = state().classifier != nullptr,
          .labels = state().labels.all(),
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
          .catalogue = catalogue && catalogue->size() > 1 ? catalogue : nullptr,
          .timePoint =
              static_cast<std::size_t>(std::ranges::find(timePoints, volume) - timePoints.begin()),
          .timePoints = timePoints.size(),
          .volumeInFiles = catalogue ? std::optional(volume) : std::nullopt};
}

std::vector<TimePoint> DocumentHost::timeCurves(const std::string& image, const Extras& extras,
                                                Progress& progress) {
  const Scan& scan = *document_->scan();
  return measureCurves(
      engine(), findTimeSeries(*source_.linkTo(scan), scan, image, progress),
      document_->shownSteps(),
      [&](std::size_t count) { return document_->stateBefore(count, progress); }, image, extras,
      progress);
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
  summarizeOtherImages(state, opening);
  shown_ = backend_.presenter->present(state);
  values_ = next;
  summarizedQuantity_ = quantity;
  summarizedRoi_ = state.source->roi;
  quantityIsNew_ = quantityIsNew_ || another;
}

void DocumentHost::summarizeOtherImages(const State& state, int opening) {
  std::erase_if(otherValues_,
                [&](const auto& entry) { return !state.otherImages.contains(entry.first); });
  for (const auto& [name, image] : state.otherImages) {
    // A derived map follows its labels, whereas a source keeps its contrast through filters.
    const bool followsLabels = isAmong(image.unit, "mm,vox");
    const std::string quantity =
        fmt::format("{} {} {}", opening, followsLabels ? image.intensities->version.number() : 0,
                    image.derivation);
    if (otherValues_.contains(name) && otherQuantities_[name] == quantity) continue;
    Progress unwatched;
    otherValues_[name] = intensitySummaryOf(engine(), state.focusedOn(name), unwatched);
    otherQuantities_[name] = quantity;
  }
}

}  // namespace vxs::ui
