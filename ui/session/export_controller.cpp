#include "ui/session/export_controller.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/job_export.hpp"

namespace vxs::ui {

void ExportController::exportVolume(const Path& path, Role role) {
  exportOutputs(
      path, role == Role::Labels ? OutputOptions{.labels = path} : OutputOptions{.volume = path});
}

void ExportController::exportMesh(const Path& path, const MeshOptions& options) {
  exportOutputs(path,
                {.mesh = path, .meshSmoothing = options.smoothing, .meshShare = options.share},
                options.leftOut);
}

void ExportController::exportTable(const Path& path, Table table) {
  OutputOptions outputs{.touchByCorners = table == Table::ComponentsByCorners};
  (table == Table::Measures ? outputs.measures
                            : (table == Table::Labels ? outputs.table : outputs.components)) = path;
  exportOutputs(path, outputs);
}

void ExportController::saveRecipe(const Path& path) {
  write(path, [path](DocumentHost& host, OutputFiles& files, Provenance& /*provenance*/,
                     Progress& /*progress*/, const NoticeSink& /*notify*/) {
    files.create(path).writeText(formatRecipe(host.document().shownSteps()));
  });
}

void ExportController::exportOutputs(const Path& path, const OutputOptions& outputs,
                                     const LabelList& leftOut) {
  write(path, [=](DocumentHost& host, OutputFiles& files, Provenance& provenance,
                  Progress& progress, const NoticeSink& notify) {
    const bool isTable = outputs.volume.empty() && outputs.labels.empty() && outputs.mesh.empty();
    if (isTable && host.snapshot().isDownsampled()) throw Error(kApproximateStatistics);
    exportState(host.engine(), withoutLabels(leftOut, host.state(), host.engine(), progress),
                outputs, provenance, host.memoryPolicy().budget(), files, progress, notify);
  });
}

void ExportController::write(const Path& path, const Writer& writer) {
  session_.post(tr("Writing"), [this, path, writer, running = markExporting(),
                                anonymize = anonymizing_](DocumentHost& host, Progress& progress) {
    if (!host.hasDocument()) return;
    const std::scoped_lock lock(session_.tagLock());
    OutputFiles files(host.source().files());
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
      notices << tr("The export includes '%1', which is shown but not yet kept.")
                     .arg(toQt(unkept->text()));
    session_.onGuiThread([this, path, notices] {
      Q_EMIT exported(tr("Wrote %1").arg(toQt(displayName(path))), notices);
    });
  });
}

}  // namespace vxs::ui
