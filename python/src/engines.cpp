#include "python/src/engines.hpp"

#include <nanobind/nanobind.h>

#include "cuda/engine/cuda.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace nb = nanobind;

namespace vxs::python {
namespace {

/// The GIL guards this. It is never destroyed, as CUDA may have shut down by then.
std::map<int, EnginePtr>& gpuEngines() {
  static auto* const engines = new std::map<int, EnginePtr>;
  return *engines;
}

/// It spins for `spin` before it sleeps, as waking a thread takes as long as a GPU takes to copy.
bool isReadySoon(const std::future<void>& done, std::chrono::milliseconds spin = {}) {
  constexpr std::chrono::milliseconds kBetweenChecks(50);
  const nb::gil_scoped_release released;
  for (const auto end = Progress::Clock::now() + spin; Progress::Clock::now() < end;) {
    if (done.wait_for(std::chrono::seconds(0)) == std::future_status::ready) return true;
  }
  return done.wait_for(kBetweenChecks) == std::future_status::ready;
}

/// Makes a call on a thread of its own, so that the caller's current CUDA device stays as it is.
template <typename Call>
auto apart(const Call& call) {
  return std::async(std::launch::async, call);
}

}  // namespace

std::optional<std::uintptr_t> SharedEngine::stream() const {
  return gpu_ ? std::optional(cuda::streamOf(*engine_)) : std::nullopt;
}

std::future<void> SharedEngine::start(std::function<void()> call) {
  if (!thread_) return apart(call);
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(call));
  std::future<void> done = task->get_future();
  thread_->post([task](Progress& /*progress*/) { (*task)(); });
  return done;
}

void SharedEngine::run(const std::string& title,
                       const std::function<void(const ExecutionContext&)>& work) {
  Progress progress;
  std::future<void> done = start([&] {
    const std::scoped_lock lock(inUse_);
    if (gpu_) cuda::makeCurrent(*gpu_);
    try {
      work({*engine_, progress});
    } catch (...) {
      engine_->finish();  // queued kernels may still use the caller's arrays
      throw;
    }
    engine_->finish();
  });
  if (!isReadySoon(done, std::chrono::milliseconds(gpu_ ? 5 : 0))) {
    const nb::object report =
        nb::module_::import_("voxelsmith._progress").attr("Report")(title.c_str());
    try {
      do {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        report.attr("update")(progress.fraction());
      } while (!isReadySoon(done));
    } catch (const nb::python_error&) {
      progress.cancel();
      while (!isReadySoon(done)) {
      }
      report.attr("close")();
      throw;
    }
    report.attr("close")();
  }
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  done.get();
}

EnginePtr makeCpuEngine() {
  return std::make_shared<SharedEngine>(cpu::makeEngine(), std::nullopt);
}

EnginePtr gpuEngine(std::optional<int> index) {
  if (!index) {
    static const cuda::Probe found = apart([] { return cuda::probe(); }).get();
    if (!found.device) throw Error(found.problem);
    index = found.device->index;
  }
  if (!gpuEngines().contains(*index)) {
    gpuEngines()[*index] = std::make_shared<SharedEngine>(
        apart([&] { return cuda::makeEngine(cuda::deviceAt(*index)); }).get(), index);
  }
  return gpuEngines().at(*index);
}

void trimGpuEngines() {
  for (const auto& [index, engine] : std::map(gpuEngines()))
    engine->run("Freeing memory", [](const ExecutionContext& context) { context.engine.trim(); });
}

}  // namespace vxs::python
