#include "volume/pipeline/run_job.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "volume/core/text.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/job_input.hpp"
#include "volume/pipeline/report.hpp"
#include "volume/pipeline/time_curves.hpp"
#include "volume/pipeline/transform_export.hpp"

namespace vxs {
namespace {

Engine& trimmed(Engine& engine) {
  engine.trim();
  return engine;
}

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

/// A job whose headers are read, whose outputs are reserved and whose memory is planned. The
/// constructor works in that order, so that each kind of error comes as early as it can.
class PlannedJob {
 public:
  PlannedJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
             const NoticeSink& notify)
      : spec_(spec),
        progress_(progress),
        input_(spec, progress, notify),
        scratch_(spec.engine.scratch),
        outputs_(spec.outputs, input_.files(), scratch_, notify),
        summary_(spec.outputs.summary.empty() || spec.outputs.summary == "-"
                     ? nullptr
                     : &input_.files().create(spec.outputs.summary)),
        report_(spec.outputs.report.empty() ? nullptr
                                            : &input_.files().create(spec.outputs.report)),
        engine_(trimmed(engineFor(steps()))),
        budget_(engine_, spec.engine.memory) {
    const std::uint64_t scratchBytes = plan();
    if (!passes_.empty() || !spec.engine.scratch.empty()) scratch_.check(scratchBytes);
  }

  std::string describe() const {
    if (passes_.empty()) return fmt::format("It runs at once, in {}.\n", budget_.describe(whole_));
    std::string text =
        fmt::format("At once it {}.\nAfter one reading for its range of values, it runs in {}:\n",
                    budget_.shortfall(whole_), counted(passes_.size(), "pass", "passes"));
    MemoryRequirement peak;
    for (int number = 1; const PlannedPass& pass : passes_) {
      text += fmt::format(
          "{:3}. {}\n     {} thick, in {}\n", number++, printable(pass.purpose),
          counted(pass.slabs, "slab", "slabs") + ", " + counted(pass.slices, "voxel", "voxels"),
          budget_.describe(pass.requirement));
      peak = budget_.greater(peak, pass.requirement);
    }
    text += fmt::format("That takes {}. {} gets {} of intensities, and any labels as runs.\n",
                        budget_.describe(peak), displayName(scratch_.path()),
                        formatBytes(scratch_.peakBytes()));
    if (!errorIfUncropped_.empty())
      text += fmt::format("Unless the crop cuts off enough: {}\n", errorIfUncropped_);
    return text;
  }

  /// Runs the steps and writes all outputs but the summary and the report. Returns the result as it
  /// was exported.
  State run(const NoticeSink& notify) {
    if (passes_.empty()) return runInCore();
    notify(fmt::format("The whole volume {}, so it runs in slabs.", budget_.shortfall(whole_)));
    if (!errorIfUncropped_.empty())
      notify("The crop must cut off enough, or this will fail: " + errorIfUncropped_);
    if (spec_.outputs.surfaces.needsWholeSurfaces()) {
      notify(
          "To be smoothed or decimated, each label's surface must fit in memory whole, which shows "
          "only once it is made.");
    }
    return runOutOfCore();
  }

  /// Writes the summary and the report, and moves all outputs into place.
  void commit(const State& result, const std::vector<std::string>& notices) {
    const std::string summary =
        spec_.outputs.summary.empty() ? "" : summaryOf(spec_, steps(), result, notices);
    if (summary_ != nullptr) summary_->writeText(summary);
    if (report_ != nullptr) {
      const Path input = std::filesystem::absolute(spec_.input).lexically_normal();
      const Path name = (input.has_filename() ? input : input.parent_path()).filename();
      report_->writeText(report::reportOf({engine_, progress_}, result,
                                          {displayName(name), steps(), notices}, spec_.outputs,
                                          provenanceOf(*result.source)));
    }
    input_.commit();
    if (spec_.outputs.summary == "-") std::fputs(summary.c_str(), stdout);
  }

 private:
  const Steps& steps() const { return input_.workspace().steps; }

  /// Works out from the headers alone how to run within the budget, and returns the scratch bytes
  /// that this needs. Throws `OutOfMemory`, with the amount needed, if there is no way.
  std::uint64_t plan() {
    const StreamedScan outline = input_.outline();
    validateSteps(steps(), *outline.scan);
    const State predicted = predictSteps(steps(), *outline.scan);
    predicted.imageNamed(spec_.outputs.measuredImage);
    for (const auto& [name, path] : spec_.outputs.saved) predicted.imageNamed(name);
    for (const auto& [name, path] : spec_.outputs.transforms) checkTransform(predicted, name, path);
    if (!spec_.outputs.curves.empty())
      series_ = findTimeSeries(input_.workspace().link, *outline.scan, spec_.outputs.measuredImage,
                               progress_);
    whole_ = budget_.greater(MemoryRequirement{input_.bytesToLoad(), 0},
                             inCoreRequirement(engine_, steps(), *outline.scan, [&](Int3 size) {
                               return outputs_.requirementFor(size, false);
                             }));
    if (series_) whole_ = whole_ + whole_;  // a time point is processed beside the chosen one
    if (budget_.holds(whole_)) return 0;
    if (series_) {
      throw OutOfMemory(
          fmt::format("--curves is not run in slabs, and this job {}.\nCrop each time point first.",
                      budget_.shortfall(whole_)));
    }
    if (isWorkspaceName(spec_.input) || isWorkspaceName(spec_.outputs.volume)) {
      if (!spec_.engine.memory) return 0;  // the estimate is an upper bound, so try anyway
      throw OutOfMemory(fmt::format(
          "a workspace is not run in slabs, and this one {}.\nRun its steps on its scan as a "
          "recipe.",
          budget_.shortfall(whole_)));
    }
    if (const std::string option = optionThatNeedsWholeVolume(spec_.outputs); !option.empty()) {
      throw OutOfMemory(
          fmt::format("{} is not run in slabs, and this job {}.\nCrop or resample first.", option,
                      budget_.shortfall(whole_)));
    }
    if (const MemoryRequirement loading{input_.bytesToStream(), 0}; !budget_.holds(loading)) {
      throw OutOfMemory(fmt::format(
          "{}: tilted or uneven slices, and labels on another grid, are resampled whole, which {}.",
          displayName(spec_.input), budget_.shortfall(loading)));
    }

    Progress unwatched;
    StreamRun dryRun{engine_, budget_, scratch_, unwatched, true};
    try {
      Streamer streamer(dryRun, outline);
      applySteps(streamer, steps());
      Provenance provenance(*outline.scan);
      outputs_.stream(streamer, provenance);
    } catch (const OutOfMemory& error) {
      if (!dryRun.gridIsUpperBound) throw;
      errorIfUncropped_ = split(error.what(), "\n").front();
    }
    passes_ = std::move(dryRun.passes);
    return dryRun.gridIsUpperBound ? 0 : scratch_.peakBytes();
  }

  Provenance provenanceOf(const Scan& scan) const {
    Provenance provenance(scan, spec_.outputs.anonymize);
    provenance.steps = linesOf(steps());
    return provenance;
  }

  State runInCore() {
    const auto scan = input_.load();
    const State state = input_.runSteps(engine_, scan);
    Provenance provenance = provenanceOf(*scan);
    outputs_.write(engine_, state, input_.workspace(), provenance, budget_,
                   budget_.spareBeside(whole_), progress_);
    if (series_) {
      Checkpoints runner(engine_, scan, 0);
      const auto stateBefore = [&](std::size_t count) {
        return count == steps().size()
                   ? state
                   : runner.run(
                         {steps().begin(), steps().begin() + static_cast<std::ptrdiff_t>(count)},
                         progress_);
      };
      const OutputOptions& outputs = spec_.outputs;
      outputs_.writeTimeCurves(
          state,
          measureCurves(engine_, *series_, steps(), stateBefore, outputs.measuredImage,
                        extrasFor(outputs.columns), progress_),
          provenance);
    }
    return stateToExport(state, provenance);
  }

  State runOutOfCore() {
    const StreamedScan source = input_.stream(scratch_);
    StreamRun shared{.engine = engine_,
                     .budget = budget_,
                     .scratch = scratch_,
                     .progress = progress_,
                     .expectedPasses = passes_.size()};
    Streamer streamer(shared, source);
    progress_.restart();
    applySteps(streamer, steps());
    Provenance provenance = provenanceOf(*source.scan);
    outputs_.stream(streamer, provenance);
    return stateToExport(streamer.state(), provenance);
  }

  const JobSpec& spec_;
  Progress& progress_;
  JobInput input_;
  ScratchFolder scratch_;
  JobExport outputs_;
  ByteSink* summary_;  ///< Null unless a summary goes to a file.
  ByteSink* report_;
  Engine& engine_;
  MemoryBudget budget_;
  std::optional<TimeSeries> series_;  ///< Set if time curves are asked for.

  MemoryRequirement whole_;          ///< The memory needed to run in core.
  std::vector<PlannedPass> passes_;  ///< The out-of-core passes; empty if `whole_` fits.
  /// The error that a later step would give if a crop to a label removed nothing; or empty.
  std::string errorIfUncropped_;
};

}  // namespace

std::vector<Measure> runJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                            const NoticeSink& notify) {
  std::vector<std::string> notices;
  const NoticeSink logged = [&](const std::string& notice) {
    notify(notices.emplace_back(notice));
  };
  checkOutputs(spec, logged);
  PlannedJob job(spec, engineFor, progress, logged);
  const State result = job.run(logged);
  job.commit(result, notices);
  return result.measures;
}

std::string planJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                    const NoticeSink& notify) {
  checkOutputs(spec, notify);
  return PlannedJob(spec, engineFor, progress, notify).describe();
}

}  // namespace vxs
