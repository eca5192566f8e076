#include "volume/pipeline/job_plan.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/ops/out_of_core.hpp"

namespace vxs {
namespace {

MemoryRequirement peakOf(const JobPlan& plan, const MemoryBudget& budget) {
  MemoryRequirement peak;
  for (const PlannedPass& pass : plan.passes) peak = budget.greater(peak, pass.requirement);
  return peak;
}

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

}  // namespace

JobPlan planOf(const JobInput& job, JobExport& outputs, Engine& engine, const MemoryBudget& budget,
               ScratchFolder& scratch, const JobSpec& spec) {
  const StreamedScan outline = job.outline();
  const Steps& steps = job.workspace().steps;
  validateSteps(steps, *outline.scan);
  JobPlan plan{budget.greater(
      MemoryRequirement{job.bytesToLoad(), 0},
      inCoreRequirement(engine, steps, *outline.scan, static_cast<bool>(outline.labels),
                        [&](Int3 size) { return outputs.requirementFor(size, false); }))};
  if (budget.holds(plan.whole)) return plan;
  if (isWorkspaceName(spec.input) || isWorkspaceName(spec.outputs.volume)) {
    if (!spec.engine.memory) return plan;  // the estimate is an upper bound, so try anyway
    throw OutOfMemory(fmt::format(
        "a workspace is not run in slabs, and this one {}.\nRun its steps on its scan as a recipe.",
        budget.shortfall(plan.whole)));
  }
  if (const MemoryRequirement loading{job.bytesToStream(), 0}; !budget.holds(loading)) {
    throw OutOfMemory(fmt::format(
        "{}: tilted or uneven slices, and labels on another grid, are resampled whole, which {}.",
        displayName(spec.input), budget.shortfall(loading)));
  }

  Progress unwatched;
  StreamRun dryRun{engine, budget, scratch, unwatched, true};
  try {
    Streamer streamer(dryRun, outline);
    applySteps(streamer, steps);
    Provenance provenance(*outline.scan);
    outputs.stream(streamer, provenance);
  } catch (const OutOfMemory& error) {
    if (!dryRun.gridIsUpperBound) throw;
    plan.errorIfUncropped = split(error.what(), "\n").front();
  }
  plan.passes = std::move(dryRun.passes);
  plan.scratchBytes = dryRun.gridIsUpperBound ? 0 : scratch.peakBytes();
  return plan;
}

std::vector<std::string> noticesOf(const JobPlan& plan, const MemoryBudget& budget,
                                   const JobSpec& spec) {
  if (plan.passes.empty()) return {};
  std::vector<std::string> notices{
      fmt::format("The whole volume {}, so it runs in slabs.", budget.shortfall(plan.whole))};
  if (!plan.errorIfUncropped.empty())
    notices.push_back("The crop must cut off enough, or this will fail: " + plan.errorIfUncropped);
  if (spec.outputs.meshSmoothing > 0 || spec.outputs.meshShare < 1) {
    notices.emplace_back(
        "To be smoothed or decimated, each label's surface must fit in memory whole, which shows "
        "only once it is made.");
  }
  return notices;
}

std::string describe(const JobPlan& plan, const MemoryBudget& budget,
                     const ScratchFolder& scratch) {
  if (plan.passes.empty())
    return fmt::format("It runs at once, in {}.\n", budget.describe(plan.whole));
  std::string text =
      fmt::format("At once it {}.\nAfter one reading for its range of values, it runs in {}:\n",
                  budget.shortfall(plan.whole), counted(plan.passes.size(), "pass", "passes"));
  for (int number = 1; const PlannedPass& pass : plan.passes) {
    text += fmt::format(
        "{:3}. {}\n     {} thick, in {}\n", number++, printable(pass.purpose),
        counted(pass.slabs, "slab", "slabs") + ", " + counted(pass.slices, "voxel", "voxels"),
        budget.describe(pass.requirement));
  }
  text += fmt::format("That takes {}. {} gets {} of intensities, and any labels as runs.\n",
                      budget.describe(peakOf(plan, budget)), displayName(scratch.path()),
                      formatBytes(scratch.peakBytes()));
  if (!plan.errorIfUncropped.empty())
    text += fmt::format("Unless the crop cuts off enough: {}\n", plan.errorIfUncropped);
  return text;
}

}  // namespace vxs
