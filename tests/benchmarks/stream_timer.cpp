// Times an out-of-core chain of filters against its transfers alone, and fails if the GPU misses
// its target. No file is read or written, as the disk would dominate both times: slabs go from
// pinned memory to the GPU and back.
//
//   stream-timer [SIZE [MEMORY]]

#include <fmt/core.h>

#include "app/common/engine_choice.hpp"
#include "app/common/option_values.hpp"
#include "app/common/report.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {
namespace {

constexpr double kTarget = 1.5;
constexpr int kRepetitions = 5;
constexpr const char* kChain = "median radius=1vox\ngaussian sigma=1vox\nminimum radius=1vox";

struct Timing {
  double seconds = 0;
  PlannedPass pass;
};

/// The median time from reading the first slab into pinned memory to receiving the last result.
Timing timeOf(Engine& engine, Int3 size, std::uint64_t memory, const Steps& steps) {
  const auto scan = std::make_shared<Scan>();
  scan->grid.size = size;
  scan->range = {0, kMaxLevel};
  ScratchFolder scratch;
  Progress progress;
  std::vector<Timing> all;
  for (int repetition = 0; repetition <= kRepetitions; ++repetition) {
    std::optional<Progress::Clock::time_point> start;
    Progress::Clock::time_point end;
    StreamRun run{engine, MemoryBudget(engine, memory), scratch, progress};
    // The slabs are left unfilled, as these filters' times do not depend on the voxel values.
    Streamer streamer(run, {scan, [&](Slices /*slices*/, std::span<std::byte> /*out*/) {
                              if (!start) start = Progress::Clock::now();
                            }});
    applySteps(streamer, steps);
    streamer.run({.purpose = {},
                  .outputs = {{{kScanName,
                                [&](std::span<const std::byte> /*voxels*/) {
                                  end = Progress::Clock::now();
                                }}}},
                  .keeps = {false, false}});
    if (run.passes.size() != 1) throw Error("the chain takes several passes in so little memory");
    const std::chrono::duration<double> taken = end - start.value();
    if (repetition > 0) all.push_back({taken.count(), run.passes.front()});
  }
  std::ranges::sort(all, {}, &Timing::seconds);
  return all[kRepetitions / 2];
}

int run(const std::vector<std::string>& arguments) {
  const Int3 size = app::parseVolumeSize(arguments.empty() ? "2048x2048x1024" : arguments[0]);
  const std::uint64_t memory = app::parseMemorySize(arguments.size() > 1 ? arguments[1] : "4G");
  const gl::Backend backend = app::chooseEngine({});
  fmt::print(
      "{}, {}, in {}\n\n| Work | Slabs | Seconds | GB/s each way |\n| --- | --- | --- | --- |\n",
      backend.summary, formatSize(size), formatBytes(memory));
  const auto row = [&](const char* name, const Steps& steps) {
    const auto [seconds, pass] = timeOf(*backend.engine, size, memory, steps);
    fmt::print("| {} | {} of {} slices | {:.3f} | {:.1f} |\n", name, pass.slabs, pass.slices,
               seconds, static_cast<double>(voxelCount(size)) * sizeof(Level) / 1e9 / seconds);
    return seconds;
  };
  const double transfers = row("Transfers alone", {});
  const double ratio =
      row("Median, Gaussian, minimum", parseRecipe(kChain, "the chain")) / transfers;
  fmt::print("\nThe chain takes {:.2f} times as long.\n", ratio);
  if (!backend.engine->isOnHost() && ratio > kTarget)
    throw Error(fmt::format("that is over the target of {}", kTarget));
  return 0;
}

}  // namespace
}  // namespace vxs

int main(int count, char** arguments) {
  return vxs::app::reportFailures([&] { return vxs::run({arguments + 1, arguments + count}); });
}
