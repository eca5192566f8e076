#include "app/commands/commands.hpp"
#include "app/commands/job.hpp"
#include "app/commands/outputs.hpp"
#include "app/report.hpp"
#include "volume/cpu/cpu_engine.hpp"
#include "volume/io/output/export.hpp"

namespace vxs::app {
namespace {

/// Starting a GPU takes longer than converting a file does.
gl::Backend engineFor(const Request& request, const Steps& steps) {
  EngineOptions options = request.engine;
  const bool measures = !request.outputs.table.empty() || !request.outputs.components.empty();
  if (steps.empty() && !measures && options.choice == EngineOptions::Choice::Auto)
    options.choice = EngineOptions::Choice::Cpu;
  return chooseEngine(options);
}

}  // namespace

void runProcess(const Request& request, Progress& progress) {
  checkOutputs(request);
  Job job(request, progress);
  Outputs outputs(request.outputs, job.files());
  const gl::Backend backend = engineFor(request, job.work().steps);
  Engine& engine = *backend.engine;
  const auto scan = job.load();
  const State state = job.runSteps(engine, scan);
  Provenance provenance(*scan, request.outputs.anonymize);
  provenance.steps = linesOf(job.work().steps);
  outputs.write(engine, state, job.work(), provenance, progress);
  job.commit();
}

void runPhantom(const Request& request, Progress& progress) {
  OutputFiles files;
  VolumeExport volume(request.outputs.volume, Role::Intensities, files);
  const Scan scan = makePhantom(request.phantomSize, progress);
  const auto engine = cpu::makeEngine();
  Provenance provenance(scan);
  printNotices(volume.write(*engine, sourceState(*engine, scan), provenance, request.outputs.type,
                            progress));
  files.commit();
}

}  // namespace vxs::app
