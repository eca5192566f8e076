#include "volume/pipeline/run_job.hpp"

#include "app/commands/commands.hpp"
#include "volume/pipeline/job_input.hpp"
#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/job_plan.hpp"
#include "volume/pipeline/job_summary.hpp"
#include "app/common/report.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::app {
namespace {

/// Prefers the CPU for a plain conversion, which takes less time than starting a GPU.
gl::Backend backendFor(const Request& request, const Steps& steps) {
  EngineOptions options = request.engine;
  const bool measures = !request.outputs.table.empty() || !request.outputs.components.empty();
  if (steps.empty() && !measures && options.choice == EngineOptions::Choice::Auto)
    options.choice = EngineOptions::Choice::Cpu;
  return chooseEngine(options);
}

}  // namespace

std::vector<Measure> processInput(const Request& request, const EngineSource& engineFor,
                                  Progress& progress) {
  const NoticeLog log;
  checkOutputs(request);
  Job job(request, progress);
  ScratchFolder scratch(request.engine.scratch);
  Outputs outputs(request.outputs, job.files(), scratch);
  const Path& summaryPath = request.outputs.summary;
  ByteSink* summary =
      summaryPath.empty() || summaryPath == "-" ? nullptr : &job.files().create(summaryPath);
  Engine& engine = engineFor(job.workspace().steps);
  engine.trim();
  const MemoryBudget budget(engine, request.engine.memory);
  const Plan plan = planOf(job, outputs, engine, budget, scratch, request);
  if (!plan.passes.empty() || !request.engine.scratch.empty()) scratch.check(plan.scratchBytes);
  if (request.plan) {
    print(plan, budget, scratch);
    return {};
  }
  printNotices(noticesOf(plan, budget, request));

  const auto provenanceOf = [&](const Scan& scan) {
    Provenance provenance(scan, request.outputs.anonymize);
    provenance.steps = linesOf(job.workspace().steps);
    return provenance;
  };
  State state;
  if (plan.passes.empty()) {
    const auto scan = job.load();
    state = job.runSteps(engine, scan);
    Provenance provenance = provenanceOf(*scan);
    outputs.write(engine, state, job.workspace(), provenance, budget,
                  budget.spareBeside(plan.whole), progress);
    state = stateToExport(state, provenance);
  } else {
    const StreamedScan source = job.stream();
    StreamRun run{.engine = engine,
                  .budget = budget,
                  .scratch = scratch,
                  .progress = progress,
                  .expectedPasses = plan.passes.size()};
    Streamer streamer(run, source);
    progress.restart();
    applySteps(streamer, job.workspace().steps);
    Provenance provenance = provenanceOf(*source.scan);
    outputs.stream(streamer, provenance);
    state = stateToExport(streamer.state(), provenance);
  }
  const std::string summarised =
      summaryPath.empty() ? "" : summaryOf(request, job.workspace().steps, state, log.notices());
  if (summary != nullptr) summary->writeText(summarised);
  job.commit();
  if (summaryPath == "-") std::fputs(summarised.c_str(), stdout);
  return state.measures;
}

void runProcess(const Request& request, Progress& progress) {
  gl::Backend backend;
  const auto engineFor = [&](const Steps& steps) -> Engine& {
    backend = backendFor(request, steps);
    return *backend.engine;
  };
  processInput(request, engineFor, progress);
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
