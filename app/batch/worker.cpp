#include "app/batch/worker.hpp"

#include <fmt/core.h>

#include "app/batch/fingerprints.hpp"
#include "app/batch/output_names.hpp"
#include "app/common/report.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/core/text.hpp"
#include "volume/pipeline/run_job.hpp"

namespace vxs::app::batch {
namespace {

using Status = Record::Status;

/// Rewrites a message to follow the input's name: on one line, and with outputs under their final
/// names rather than their staging paths.
std::string reworded(std::string_view message, const Task& task, const OutFolder& out) {
  std::string text;
  for (const std::string_view line : split(message, "\n"))
    text += (text.empty() ? "" : text.ends_with('.') ? " " : ". ") + printable(line);
  const std::string draft = displayName(out.draftPath(task.row)) + '/';
  for (std::size_t at = text.find(draft); at != std::string::npos; at = text.find(draft, at))
    text.erase(at, draft.size());
  const std::string own = displayName(task.input) + ": ";
  return text.starts_with(own) ? text.substr(own.size()) : text;
}

}  // namespace

Worker::Worker(Request request, OutFolder& out, std::string startWord, EngineFactory makeEngine)
    : request_(std::move(request)),
      out_(out),
      startWord_(std::move(startWord)),
      makeEngine_(std::move(makeEngine)) {
  request_.batch = {};  // drop the long list of inputs, which each task would copy
}

Report Worker::run(Task task, Progress& progress) {
  try {
    progress.throwIfCancelled();
    out_.join();
    // The fingerprint is taken first, so that a file that changes while it is read is run again.
    const Request request = requestFor(request_, task.input, task.companions);
    const std::string fingerprint = inputFingerprint(request, progress);
    if (isUpToDate(task.record, fingerprint, progress)) return {task, true};
    task.record.notices.clear();
    // Check for a missing input now, before the record of an earlier result is overwritten.
    if (std::error_code error; !std::filesystem::exists(task.input, error))
      throw FileError(task.input, "cannot open", error ? error.value() : ENOENT);
    if (const auto problem = startEngine()) return {.declined = task.row, .stopReason = *problem};
    task.record = {.source = task.record.source,
                   .sourceFromOut = task.record.sourceFromOut,
                   .folder = task.record.folder,
                   .status = Status::Started,
                   .fingerprint = fingerprint,
                   .onGpu = isOnGpu(),
                   .outputs = task.record.outputs};
    out_.save(task.record);
    process(request, task, progress);
    return {task};
  } catch (const Cancelled& cancelled) {
    return {.declined = task.row, .stopReason = cancelled.what()};
  } catch (const FileInTheWay& error) {
    return fail(task, error.what(), Outputs::Keep);
  } catch (const std::bad_alloc&) {
    return fail(task, "out of memory");
  } catch (const std::exception& error) {
    return fail(task, error.what());
  }
}

// CPU and GPU results may differ by a grey level, so demanding the other engine forces a rerun.
bool Worker::isUpToDate(const Record& record, const std::string& fingerprint,
                        const Progress& progress) const {
  using enum EngineOptions::Choice;
  return record.status == Status::Done && record.fingerprint == fingerprint &&
         request_.engine.choice != (record.onGpu ? Cpu : Cuda) &&
         out_.holdsOutputsOf(record, progress);
}

std::optional<std::string> Worker::startEngine() {
  if (backend_) return std::nullopt;
  try {
    backend_ = makeEngine_(request_.engine);
  } catch (const Error& error) {
    return error.what();
  }
  if (std::exchange(hadGpu_, isOnGpu()) && !hadGpu_)
    printNotice("The CPU takes over from the GPU. " + backend_->reason);
  return std::nullopt;
}

void Worker::process(const Request& request, Task& task, Progress& progress) {
  const NoticeSink notify = [&](const std::string& notice) {
    report({JobEvent::Kind::Notice, task.record.notices.emplace_back(reworded(notice, task, out_)),
            task.input});
  };
  const OutFolder::Draft draft(out_, task.row);
  report({JobEvent::Kind::Started, {}, task.input}, startWord_);
  Request own = request;
  own.outputs = outputsIn(draft.path(), request);
  const auto engine = [this](const Steps& /*steps*/) -> Engine& {
    engineAtWork_ = true;
    return *backend_->engine;
  };
  for (const Measure& measure : runJob(own, engine, progress, notify)) {
    task.record.measures.push_back({measure.name, measureCells(measure)});
    for (const auto& [name, value] : measure.figures)
      task.record.measures.back().figures.emplace_back(name, numberCell(value));
  }
  engineAtWork_ = false;
  task.record.status = Status::Done;
  out_.install(draft, task.record);
}

Report Worker::fail(Task task, std::string_view message, Outputs earlier) {
  if (std::exchange(engineAtWork_, false)) backend_.reset();
  Record& record = task.record;
  record.status = Status::Failed;
  record.reason = reworded(message, task, out_);
  record.measures.clear();
  // Keep earlier results if the input is missing, as its disk may only be unmounted.
  if (std::error_code ignored;
      !record.outputs.empty() && !std::filesystem::exists(task.input, ignored)) {
    report(
        {JobEvent::Kind::Notice,
         fmt::format("Its earlier results stay in {}.", displayName(out_.path() / record.folder)),
         task.input});
    return {task};
  }
  try {
    earlier == Outputs::Keep ? out_.save(record) : out_.withdraw(record);
  } catch (const Error& error) {
    report({JobEvent::Kind::Notice, error.what(), task.input});
  }
  return {task};
}

}  // namespace vxs::app::batch
