#pragma once

#include "app/batch/out_folder.hpp"
#include "app/common/request.hpp"

namespace vxs::app::batch {

/// Runs one MPI rank's tasks, one after the other, on one engine.
///
/// The engine starts when it is first needed, and restarts after each failure that may have left it
/// unusable. A GPU fault lasts as long as the process, so the restart then finds another GPU or the
/// CPU, or fails if CUDA was demanded.
class Worker {
 public:
  using EngineFactory = std::function<gl::Backend(const EngineOptions&)>;

  /// `startWord` begins the line that announces each input.
  Worker(Request request, OutFolder& out, std::string startWord,
         EngineFactory makeEngine = chooseEngine);

  /// Runs a task. A fault in the input is returned in the report's record. If the rank is cancelled
  /// or has no engine, the report declines the task and gives the reason in `stopReason`.
  Report run(Task task, Progress& progress);

 private:
  bool isUpToDate(const Record& record, const std::string& fingerprint,
                  const Progress& progress) const;
  bool isOnGpu() const { return backend_ && backend_->summary.starts_with("CUDA"); }
  /// Starts the engine if it is not running. Returns the error message if that fails.
  std::optional<std::string> startEngine();
  void process(const Request& request, Task& task, Progress& progress);
  /// Whether a failed task removes or keeps the outputs of an earlier run.
  enum class Outputs { Withdraw, Keep };
  Report fail(Task task, std::string_view message, Outputs earlier = Outputs::Withdraw);

  Request request_;  ///< The batch's options, with `input` set to the current task's input.
  OutFolder& out_;
  std::string startWord_;
  EngineFactory makeEngine_;
  std::optional<gl::Backend> backend_;
  bool engineAtWork_ = false;
  bool hadGpu_ = false;
};

}  // namespace vxs::app::batch
