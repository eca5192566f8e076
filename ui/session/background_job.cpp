#include "ui/session/background_job.hpp"
#include "ui/widgets/text.hpp"
#include "volume/pipeline/document_source.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

JobSpec jobWithShownSteps(const Session& session) {
  JobSpec job;
  job.steps = session.snapshot().shownSteps;
  if (session.memoryPolicy().isOnHost()) job.engine.choice = EngineOptions::Choice::Cpu;
  job.engine.memory = session.memoryPolicy().limit();
  return job;
}

void setInput(JobSpec& job, const Snapshot& document, bool withLabels) {
  if (!document.volumeInFiles) throw Error(kNoFiles);
  job.input = std::filesystem::absolute(document.path);
  InputOptions& options = job.inputOptions;
  options = {.volume = *document.volumeInFiles + 1,
             .raw = document.link->options.raw,
             .fillGaps = document.link->options.fillGaps};
  const Scan& scan = *document.scan;
  const Grid inFile = scan.gridInFile.value_or(scan.grid);
  if (scan.grid.spacing != inFile.spacing || scan.grid.spacingKnown != inFile.spacingKnown)
    options.spacing = scan.wholeGrid().spacing;
  if (scan.grid.direction != inFile.direction || scan.grid.oriented != inFile.oriented)
    options.direction = scan.grid.direction;
  if (!scan.labels.voxels || !withLabels) return;
  if (scan.labels.file.empty()) throw Error(kNoLabelFile);
  options.labels = scan.labels.file;
}

QStringList argumentsFor(const JobSpec& job, const QTemporaryDir& folder) {
  if (!folder.isValid())
    throw Error("The job cannot be written, as the temporary folder is not usable.");
  const QString path = folder.filePath("job.json");
  OutputFiles files;
  files.create(toPath(path)).writeText(toJsonText(job));
  files.commit();
  return {"run", path};
}

}  // namespace vxs::ui
