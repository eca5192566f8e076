// The `batch` command. Rank 0 plans, dispatches tasks and writes results.csv; all ranks run tasks.

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <thread>

#include "app/batch/folder_names.hpp"
#include "app/batch/inputs.hpp"
#include "app/batch/output_names.hpp"
#include "app/batch/resource_share.hpp"
#include "app/batch/results_table.hpp"
#include "app/batch/task_queue.hpp"
#include "app/batch/worker.hpp"
#include "app/commands/commands.hpp"
#include "app/common/report.hpp"
#include "volume/document/workspace.hpp"

namespace vxs::app {
namespace batch {
namespace {

/// Lists the tasks. Usage errors are thrown before the output folder is touched.
std::vector<Task> plan(const Request& request, OutFolder& out) {
  const std::vector<Case> cases = filterInputs(givenInputs(request), request, out);
  checkOutputNames(request, cases);
  // A workspace brings steps of its own.
  if (std::ranges::none_of(cases, isWorkspaceName, &Case::scan)) checkResultColumns(request);
  for (const Path& shared : companionPaths(request, {})) {
    if (!std::filesystem::exists(shared)) throw FileError(shared, "cannot open", ENOENT);
  }
  std::vector<Path> spared = companionPaths(request, cases);
  spared.insert(spared.end(), {request.recipe, request.file});
  std::vector<Path> inputs;
  std::ranges::transform(cases, std::back_inserter(inputs), &Case::scan);
  out.claim();
  if (!request.outputs.report.empty()) out.table(request.outputs.report).requireReplaceable();
  std::vector<Task> tasks = assignFolders(inputs, spared, out);
  for (Task& task : tasks) task.companions = cases[task.row].companions;
  return tasks;
}

void conclude(const std::vector<Task>& tasks, const Request& request, const OutFolder& out) {
  if (out.isAnonymous()) {
    out.key().write(keyTable(out.records()));
    report({.kind = JobEvent::Kind::Key, .path = out.key().path()});
  }
  out.table().write(resultsTable(tasks, request));
  if (const Path& name = request.outputs.report; !name.empty())
    out.table(name).write(resultsReport(tasks, request));
  const auto failed = std::ranges::count(tasks, Record::Status::Failed,
                                         [](const Task& task) { return task.record.status; });
  if (failed > 0) {
    throw Error(fmt::format("{} of {} inputs failed; {} has the reasons", failed, tasks.size(),
                            displayName((out.isAnonymous() ? out.key() : out.table()).path())));
  }
  report({.kind = JobEvent::Kind::Table, .path = out.table().path()});
}

void dispatchAndRun(Ranks& ranks, TaskQueue& queue, Worker& worker, Progress& progress) {
  const auto exchange = [&](const Report& report) {
    if (progress.isCancelled()) queue.close();
    return queue.exchange(report);
  };
  std::optional<Task> task = exchange({});
  // Rank 0 serves requests on a separate thread, so that no rank waits for rank 0's own task.
  std::jthread dispatcher([&](const std::stop_token& stop) {
    ranks.serve(
        [&](const std::string& question) {
          const std::optional<Task> next = exchange(decodeReport(question));
          return next ? encode(*next) : "";
        },
        stop);
  });
  while (task) task = exchange(worker.run(*task, progress));
  dispatcher.join();
}

/// Runs rank 0. Only rank 0 reports a failure, and only once the other ranks are free to exit.
void lead(Ranks& ranks, const Request& request, OutFolder& out, Worker& worker,
          Progress& progress) {
  std::exception_ptr failure;
  const auto unlessFailed = [&](const auto& action) {
    try {
      if (!failure) action();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  };
  std::vector<Task> tasks;
  unlessFailed([&] { tasks = plan(request, out); });
  TaskQueue queue(std::move(tasks));
  dispatchAndRun(ranks, queue, worker, progress);
  unlessFailed([&] { conclude(queue.results(), request, out); });
  ranks.finish();
  if (failure) std::rethrow_exception(failure);
}

void follow(Ranks& ranks, Worker& worker, Progress& progress) {
  Report report;
  for (std::string task; !(task = ranks.ask(encode(report))).empty();)
    report = worker.run(decodeTask(task), progress);
  if (!report.stopReason.empty() && !progress.isCancelled())
    printNotice(fmt::format("Rank {} takes no more inputs: {}", ranks.rank(), report.stopReason));
  ranks.finish();
}

}  // namespace
}  // namespace batch

void runBatch(const Request& request, Progress& progress) {
  const Path keyFolder = batch::keyFolderOf(request);
  const auto ranks = batch::joinRanks();
  Request own = request;
  const int threads = batch::acquireResourceShare(*ranks, own.engine);
  // The global limit caps TBB's threads; the arena also sets the concurrency that loops plan for.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] {
    batch::OutFolder out(request.batch.folder, keyFolder);
    batch::Worker worker(
        own, out, ranks->size() > 1 ? fmt::format("started on rank {}", ranks->rank()) : "started");
    if (ranks->rank() == 0) return batch::lead(*ranks, request, out, worker, progress);
    batch::follow(*ranks, worker, progress);
  });
}

}  // namespace vxs::app
