#include "app/commands/plan.hpp"

#include <fmt/core.h>

#include "volume/core/text.hpp"

namespace vxs::app {
namespace {

Memory peakOf(const Plan& plan, const Budget& budget) {
  Memory peak;
  for (const PlannedPass& pass : plan.passes) peak = budget.greater(peak, pass.need);
  return peak;
}

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

}  // namespace

Plan planOf(const Job& job, Outputs& outputs, Engine& engine, const Budget& budget,
            ScratchFolder& scratch, const Request& request) {
  const StreamedScan outline = job.outline();
  const Steps& steps = job.work().steps;
  review(steps, *outline.scan);
  Plan plan{
      budget.greater(Memory{job.bytesToLoad(), 0},
                     wholeNeed(engine, steps, *outline.scan, static_cast<bool>(outline.labels),
                               [&](Int3 size) { return outputs.needFor(size, false); }))};
  if (budget.holds(plan.whole)) return plan;
  if (isWorkspaceName(request.input) || isWorkspaceName(request.outputs.volume)) {
    if (!request.engine.memory) return plan;  // the estimate is only an upper bound, so try
    throw OutOfMemory(fmt::format(
        "a workspace is not run in slabs, and this one {}.\nRun its steps on its scan as a recipe.",
        budget.shortfall(plan.whole)));
  }
  if (const Memory loading{job.bytesToStream(), 0}; !budget.holds(loading)) {
    throw OutOfMemory(fmt::format(
        "{}: tilted or uneven slices, and labels on another grid, are resampled whole, which {}.",
        displayName(request.input), budget.shortfall(loading)));
  }

  Progress unwatched;
  StreamRun rehearsal{engine, budget, scratch, unwatched, true};
  try {
    Streamer streamer(rehearsal, outline);
    for (const Step& step : steps) streamer.apply(step);
    Provenance provenance(*outline.scan);
    outputs.stream(streamer, provenance);
  } catch (const OutOfMemory& error) {
    if (!rehearsal.gridIsABound) throw;
    plan.doubt = split(error.what(), "\n").front();
  }
  plan.passes = std::move(rehearsal.passes);
  plan.scratchBytes = rehearsal.gridIsABound ? 0 : scratch.peakBytes();
  return plan;
}

std::vector<std::string> noticesOf(const Plan& plan, const Budget& budget, const Request& request) {
  if (plan.passes.empty()) return {};
  std::vector<std::string> notices{
      fmt::format("The whole volume {}, so it runs in slabs.", budget.shortfall(plan.whole))};
  if (!plan.doubt.empty())
    notices.push_back("The crop must cut off enough, or this will fail: " + plan.doubt);
  if (request.outputs.meshSmoothing > 0 || request.outputs.meshShare < 1) {
    notices.emplace_back(
        "To be smoothed or decimated, each label's surface must fit in memory whole, which shows "
        "only once it is made.");
  }
  return notices;
}

void print(const Plan& plan, const Budget& budget, const ScratchFolder& scratch) {
  if (plan.passes.empty())
    return fmt::print("It runs at once, in {}.\n", budget.describe(plan.whole));
  fmt::print("At once it {}.\nAfter one reading for its range of values, it runs in {}:\n",
             budget.shortfall(plan.whole), counted(plan.passes.size(), "pass", "passes"));
  for (int number = 1; const PlannedPass& pass : plan.passes) {
    fmt::print(
        "{:3}. {}\n     {} thick, in {}\n", number++, printable(pass.purpose),
        counted(pass.slabs, "slab", "slabs") + ", " + counted(pass.slices, "voxel", "voxels"),
        budget.describe(pass.need));
  }
  fmt::print("That takes {}. {} gets {} of intensities, and any labels as runs.\n",
             budget.describe(peakOf(plan, budget)), displayName(scratch.path()),
             formatBytes(scratch.peakBytes()));
  if (!plan.doubt.empty()) fmt::print("Unless the crop cuts off enough: {}\n", plan.doubt);
}

}  // namespace vxs::app
