#include "ui/session/export_controller.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/label_export.hpp"
#include "volume/pipeline/report.hpp"

namespace vxs::ui {

void ExportController::exportVolume(const Path& path, Role role) {
  exportOutputs(path, role == Role::Labels
                          ? OutputOptions{.labels = path}
                          : OutputOptions{.saved = {{session_.chosenImage(), path}}});
}

void ExportController::exportMesh(const Path& path, const MeshOptions& options) {
  exportOutputs(path, {.mesh = path, .surfaces = options.surfaces}, options.leftOut);
}

void ExportController::exportTable(const Path& path, Table table,
                                   const std::vector<std::string>& columns) {
  if (table == Table::Curves) {
    return write(path, [=, image = session_.chosenImage()](
                           DocumentHost& host, OutputFiles& files, Provenance& provenance,
                           Progress& progress, const NoticeSink& /*notify*/) {
      writeCurves(stateToExport(host.state().focusedOn(image), provenance),
                  host.timeCurves(image, extrasFor(columns), progress), files.create(path),
                  columns);
    });
  }
  OutputOptions outputs{.touchByCorners = table == Table::ComponentsByCorners,
                        .measuredImage = session_.chosenImage(),
                        .columns = columns};
  using enum Table;
  const std::map<Table, Path*> files{{Labels, &outputs.table},
                                     {Components, &outputs.components},
                                     {ComponentsByCorners, &outputs.components},
                                     {Measures, &outputs.measures},
                                     {Branches, &outputs.branches},
                                     {Histogram, &outputs.histogram},
                                     {Profile, &outputs.profile}};
  *files.at(table) = path;
  exportOutputs(path, outputs);
}

void ExportController::exportReport(const Path& path, const std::string& title,
                                    const std::vector<std::string>& columns) {
  write(path, [=, image = session_.chosenImage()](DocumentHost& host, OutputFiles& files,
                                                  Provenance& provenance, Progress& progress,
                                                  const NoticeSink& /*notify*/) {
    if (host.snapshot().isDownsampled()) throw Error(kApproximateStatistics);
    const State& state = host.state();
    report::Subject subject{title, host.document().shownSteps(), noticesOf(*state.source, false)};
    std::ranges::copy(state.notices, std::back_inserter(subject.notices));
    if (const auto& roi = state.source->roi)
      subject.notices.push_back("The report covers only " + roi->describe() + ".");
    files.create(path).writeText(report::reportOf({host.engine(), progress}, state, subject,
                                                  {.measuredImage = image, .columns = columns},
                                                  provenance));
  });
}

void ExportController::saveRecipe(const Path& path) {
  write(path, [path](DocumentHost& host, OutputFiles& files, Provenance& /*provenance*/,
                     Progress& /*progress*/, const NoticeSink& /*notify*/) {
    files.create(path).writeText(formatRecipe(host.document().shownSteps()));
  });
}

// NOLINTNEXTLINE(misc-no-recursion): the second export starts from the event loop
void ExportController::exportOutputs(const Path& path, const OutputOptions& outputs,
                                     const LabelList& leftOut, bool flattens) {
  write(path, [=, this](DocumentHost& host, OutputFiles& files, Provenance& provenance,
                        Progress& progress, const NoticeSink& notify) {
    const bool isTable = outputs.saved.empty() && outputs.labels.empty() && outputs.mesh.empty() &&
                         outputs.classifier.empty() && outputs.transforms.empty();
    if (isTable && host.snapshot().isDownsampled()) throw Error(kApproximateStatistics);
    State state = withoutLabels(leftOut, host.state(), host.engine(), progress);
    if (flattens) {
      const Step flatten(operationWith(Editor::Flatten));
      state = flatten.run(state, host.engine(), progress);
      provenance.steps.push_back(flatten.text());
    }
    try {
      exportState(host.engine(), state, outputs, provenance, host.memoryPolicy().budget(), files,
                  progress, notify);
    } catch (const LabelsOverlap& error) {
      session_.onGuiThread([=, this, cause = toQt(error.cause()).section('\n', 0, 0)] {
        Q_EMIT needsFlattening(cause, [=, this] { exportOutputs(path, outputs, leftOut, true); });
      });
      throw Cancelled();
    }
  });
}

void ExportController::write(const Path& path, const Writer& writer) {
  session_.post(tr("Writing"), [this, path, writer, running = markExporting(),
                                anonymize = anonymizing_](DocumentHost& host, Progress& progress) {
    if (!host.hasDocument()) return;
    const std::scoped_lock lock(session_.tagLock());
    std::vector<Path> inputs = sourceFilesOf({}, *host.document().scan());
    std::ranges::copy(host.source().files(), std::back_inserter(inputs));
    OutputFiles files(inputs);
    QStringList notices;
    Provenance provenance = host.provenance(anonymize);
    writer(host, files, provenance, progress,
           [&](const std::string& notice) { notices << toQt(notice); });
    files.commit();
    host.rememberExport(provenance);
    if (const auto& roi = host.document().scan()->roi)
      notices << tr("The export holds only %1.").arg(toQt(roi->describe()));
    const Steps& shown = host.document().shownSteps();
    if (const auto unkept = std::ranges::mismatch(shown, host.document().steps()).in1;
        unkept != shown.end())
      notices << tr("The export includes '%1', which is shown but not yet applied.")
                     .arg(toQt(unkept->operation().title));
    session_.onGuiThread([this, path, notices] {
      Q_EMIT exported(tr("Wrote %1").arg(toQt(displayName(path))), notices);
    });
  });
}

}  // namespace vxs::ui
