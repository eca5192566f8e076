#include <fmt/core.h>
#include "app/commands/commands.hpp"
#include "app/common/report.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/pipeline/run_job.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::app {
namespace {

/// Prefers the CPU for a plain conversion, which takes less time than starting a GPU.
gl::Backend backendFor(const Request& request, const Steps& steps) {
  EngineOptions options = request.engine;
  const bool measures = !request.outputs.table.empty() || !request.outputs.components.empty() ||
                        !request.outputs.curves.empty();
  if (steps.empty() && !measures && options.choice == EngineOptions::Choice::Auto)
    options.choice = EngineOptions::Choice::Cpu;
  return chooseEngine(options);
}

}  // namespace

void runProcess(const Request& request, Progress& progress) {
  gl::Backend backend;
  const auto engineFor = [&](const Steps& steps) -> Engine& {
    backend = backendFor(request, steps);
    return *backend.engine;
  };
  if (request.plan) return fmt::print("{}", planJob(request, engineFor, progress, printNotice));
  runJob(request, engineFor, progress, printNotice);
}

void runPhantom(const Request& request, Progress& progress) {
  OutputFiles files;
  VolumeExport volume(request.outputs.volume, files);
  const Scan scan = makePhantom(request.phantomSize, progress);
  const auto engine = cpu::makeEngine();
  Provenance provenance(scan);
  notifyAll(printNotice, volume.write(*engine, sourceState(*engine, scan), provenance,
                                      request.outputs.type, progress));
  files.commit();
}

}  // namespace vxs::app
