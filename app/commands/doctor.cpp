#include <fmt/core.h>

#include "app/commands/commands.hpp"
#include "cuda/engine/cuda.hpp"
#include "gl/core/context.hpp"
#include "gl/core/egl_context.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"

namespace vxs::app {
namespace {

void line(std::string_view name, std::string_view text) { fmt::print("{:<13}{}\n", name, text); }

std::string cudaVersion(cuda::Version version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

void reportCuda(const cuda::Probe& probe) {
  line("Build", fmt::format("Voxelsmith {}, {}", VOXELSMITH_VERSION,
                            probe.runtime != 0 ? cudaVersion(probe.runtime) : "WITHOUT CUDA"));
  line("CPU", fmt::format("{}; {} of memory available", cpu::describeProcessor(),
                          formatBytes(cpu::availableMemory())));
  if (probe.driver != 0) {
    line("Driver", fmt::format("{}, for up to {}", trim("NVIDIA " + probe.driverRelease),
                               cudaVersion(probe.driver)));
  }
  if (const auto& device = probe.device) {
    line("GPU", fmt::format("{}, sm_{}, {}", device->name, device->capability,
                            formatBytes(device->memory)));
  } else {
    line("GPU", fmt::format("none in use. {}", probe.problem));
  }
}

void reportEngine(std::string_view use, const gl::Backend& backend) {
  line(use, backend.summary);
  line("", backend.reason);
}

}  // namespace

void runDoctor(const Request& request, Progress& /*progress*/) {
  const cuda::Probe probe = cuda::probe();
  reportCuda(probe);

  std::optional<gl::EglContext> context;
  try {
    context.emplace();
  } catch (const Error& error) {
    line("OpenGL", fmt::format("{}. Only process works without it.", error.what()));
  }
  if (context) {
    const gl::ContextInfo info = gl::describeContext();
    line("OpenGL", fmt::format("{}; {}; volumes of up to {} voxels a side", info.renderer,
                               info.version, info.maxTextureSide));
    if (info.software)
      line("",
           "This draws in software, which is slow. A GPU with its OpenGL driver draws at once.");
    reportEngine("Drawing", chooseDrawingEngine(request.engine));
  }
  reportEngine("Processing", chooseEngine(request.engine));

  if (probe.device) {
    line("Window",
         "It draws with the display's GPU, and its status bar names its engine. On a hybrid "
         "laptop, start it");
    line("",
         "with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia to spare it the copy.");
  }
}

}  // namespace vxs::app
