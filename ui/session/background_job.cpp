#include "ui/session/background_job.hpp"
#include "ui/widgets/text.hpp"
#include "volume/pipeline/document_source.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

namespace {

void setGeometryOptions(const Scan& scan, InputOptions& options) {
  const Grid inFile = scan.gridInFile.value_or(scan.grid);
  if (scan.grid.spacing != inFile.spacing || scan.grid.spacingKnown != inFile.spacingKnown)
    options.spacing = scan.wholeGrid().spacing;
  if (scan.grid.direction != inFile.direction || scan.grid.oriented != inFile.oriented)
    options.direction = scan.grid.direction;
}

}  // namespace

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
  setGeometryOptions(scan, options);
  for (const auto& [name, image] : scan.images) {
    const InputOptions& own = image.link->options;
    job.images.push_back({name,
                          std::filesystem::absolute(image.link->path),
                          {.volume = own.volume, .raw = own.raw, .fillGaps = own.fillGaps}});
    setGeometryOptions(*image.asLoaded, job.images.back().options);
    if (withLabels) job.images.back().options.labels = image.asLoaded->labels.files;
    options.fillGaps = options.fillGaps || own.fillGaps;
  }
  if (scan.labels.layers.empty() || !withLabels) return;
  if (scan.labels.files.empty()) throw Error(kNoLabelFile);
  options.labels = scan.labels.files;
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
