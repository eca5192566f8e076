#include "volume/pipeline/run_job.hpp"
#include <cstdio>
#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/job_plan.hpp"
#include "volume/pipeline/job_summary.hpp"

namespace vxs {

namespace {

JobInput checkedInput(const JobSpec& spec, Progress& progress, const NoticeSink& notify) {
  checkOutputs(spec, notify);
  return {spec, progress, notify};
}

Engine& trimmed(Engine& engine) {
  engine.trim();
  return engine;
}

/// A job whose headers are read, whose outputs are reserved and whose memory is planned. The
/// members are made in that order, so that each kind of error comes as early as it can.
struct PlannedJob {
  PlannedJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
             const NoticeSink& notify)
      : input(checkedInput(spec, progress, notify)),
        scratch(spec.engine.scratch),
        outputs(spec.outputs, input.files(), scratch, notify),
        summary(spec.outputs.summary.empty() || spec.outputs.summary == "-"
                    ? nullptr
                    : &input.files().create(spec.outputs.summary)),
        engine(trimmed(engineFor(input.workspace().steps))),
        budget(engine, spec.engine.memory),
        plan(planOf(input, outputs, engine, budget, scratch, spec)) {
    if (!plan.passes.empty() || !spec.engine.scratch.empty()) scratch.check(plan.scratchBytes);
  }

  JobInput input;
  ScratchFolder scratch;
  JobExport outputs;
  ByteSink* summary;  ///< Null unless a summary goes to a file.
  Engine& engine;
  MemoryBudget budget;
  JobPlan plan;
};

Provenance provenanceOf(const PlannedJob& job, const Scan& scan, bool anonymize) {
  Provenance provenance(scan, anonymize);
  provenance.steps = linesOf(job.input.workspace().steps);
  return provenance;
}

State runInCore(PlannedJob& job, bool anonymize, Progress& progress) {
  const auto scan = job.input.load();
  const State state = job.input.runSteps(job.engine, scan);
  Provenance provenance = provenanceOf(job, *scan, anonymize);
  job.outputs.write(job.engine, state, job.input.workspace(), provenance, job.budget,
                    job.budget.spareBeside(job.plan.whole), progress);
  return stateToExport(state, provenance);
}

State runOutOfCore(PlannedJob& job, bool anonymize, Progress& progress) {
  const StreamedScan source = job.input.stream();
  StreamRun run{.engine = job.engine,
                .budget = job.budget,
                .scratch = job.scratch,
                .progress = progress,
                .expectedPasses = job.plan.passes.size()};
  Streamer streamer(run, source);
  progress.restart();
  applySteps(streamer, job.input.workspace().steps);
  Provenance provenance = provenanceOf(job, *source.scan, anonymize);
  job.outputs.stream(streamer, provenance);
  return stateToExport(streamer.state(), provenance);
}

}  // namespace

std::vector<Measure> runJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                            const NoticeSink& notify) {
  std::vector<std::string> notices;
  const NoticeSink logged = [&](const std::string& notice) {
    notify(notices.emplace_back(notice));
  };
  PlannedJob job(spec, engineFor, progress, logged);
  notifyAll(logged, noticesOf(job.plan, job.budget, spec));
  const State result =
      (job.plan.passes.empty() ? runInCore : runOutOfCore)(job, spec.outputs.anonymize, progress);
  const std::string summary = spec.outputs.summary.empty()
                                  ? ""
                                  : summaryOf(spec, job.input.workspace().steps, result, notices);
  if (job.summary != nullptr) job.summary->writeText(summary);
  job.input.commit();
  if (spec.outputs.summary == "-") std::fputs(summary.c_str(), stdout);
  return result.measures;
}

std::string planJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                    const NoticeSink& notify) {
  const PlannedJob job(spec, engineFor, progress, notify);
  return describe(job.plan, job.budget, job.scratch);
}

}  // namespace vxs
