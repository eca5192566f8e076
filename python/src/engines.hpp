#pragma once

#include <future>
#include <mutex>

#include "volume/compute/execution_context.hpp"
#include "volume/core/worker.hpp"

namespace vxs::python {

/// An engine that any Python thread may use, one at a time. Whatever holds its volumes holds it
/// too.
class SharedEngine {
 public:
  /// `gpu` is the index of its device, or nothing for the CPU.
  SharedEngine(std::unique_ptr<Engine> engine, std::optional<int> gpu)
      : engine_(std::move(engine)),
        gpu_(gpu),
        thread_(gpu ? std::make_unique<Worker>() : nullptr) {}

  const std::optional<int>& gpu() const { return gpu_; }
  std::size_t capacity() const { return engine_->capacity(); }
  /// The CUDA stream that producers of arrays must order their work before.
  std::optional<std::uintptr_t> stream() const;
  /// Whether it can read the volumes of `other`.
  bool sharesMemoryWith(const SharedEngine& other) const { return gpu_ == other.gpu_; }

  /// Runs `work` on another thread without the GIL, and waits until the engine has finished it.
  /// Meanwhile the caller, which must hold the GIL, reports progress under `title` and handles
  /// signals. If either raises an exception, the work is cancelled and that exception is thrown.
  void run(const std::string& title, const std::function<void(const ExecutionContext&)>& work);

 private:
  std::future<void> start(std::function<void()> call);

  std::unique_ptr<Engine> engine_;
  std::optional<int> gpu_;
  std::mutex inUse_;
  /// A GPU keeps one thread, as CUDA takes longer to set up a new one than to run most steps.
  std::unique_ptr<Worker> thread_;
};

using EnginePtr = std::shared_ptr<SharedEngine>;

/// A new CPU engine, so that documents work side by side.
EnginePtr makeCpuEngine();
/// The process's one engine on a GPU: that of this index, or else the first usable one. Throws an
/// `Error` that says why there is none.
EnginePtr gpuEngine(std::optional<int> index);
/// Returns the memory that the GPU engines keep for later work.
void trimGpuEngines();

}  // namespace vxs::python
