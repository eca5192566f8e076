#include "app/common/engine_choice.hpp"

#include <fmt/core.h>

#include "cuda/interop/denoiser.hpp"
#include "cuda/interop/interop.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::app {
namespace {

gl::Backend onCpu(std::string reason) {
  return {cpu::makeEngine(), nullptr, fmt::format("CPU ({})", cpu::describeProcessor()),
          std::move(reason)};
}

/// Returns `onGpu(device)` if CUDA is allowed and works, and otherwise the CPU backend.
template <typename OnGpu>
gl::Backend choose(const EngineOptions& options, const OnGpu& onGpu) {
  if (options.choice == EngineOptions::Choice::Cpu)
    return onCpu("It was chosen with --engine cpu.");
  const cuda::Probe probe = cuda::probe(options.gpuTurn);
  std::string problem = probe.problem;
  try {
    if (probe.device) return onGpu(*probe.device);
  } catch (const Error& error) {
    problem = fmt::format("{}.", error.what());
  }
  if (options.choice == EngineOptions::Choice::Cuda)
    throw Error(fmt::format("--engine cuda: {}", problem));
  return onCpu(problem);
}

gl::Backend drawingOnGpu(const cuda::Device& device, bool interop) {
  std::string obstacle = "Interop was switched off with --interop off.";
  try {
    if (interop) {
      auto [shared, engine, presenter] = cuda::makeInterop();
      return {std::move(engine),
              std::move(presenter),
              fmt::format("CUDA on GL textures ({})", shared.name),
              "This GPU also drives OpenGL. Filters write straight into the textures that are "
              "drawn.",
              cuda::denoiserOn(shared),
              true};
    }
  } catch (const Error& error) {
    obstacle = fmt::format("{}.", error.what());
  }
  return {cuda::makeEngine(device), nullptr, fmt::format("CUDA, copied to GL ({})", device.name),
          fmt::format("{} Results reach the screen through pinned host memory.", obstacle)};
}

}  // namespace

gl::Backend chooseEngine(const EngineOptions& options) {
  return choose(options, [](const cuda::Device& device) {
    return gl::Backend{cuda::makeEngine(device), nullptr, fmt::format("CUDA ({})", device.name),
                       "The GPU works, and no OpenGL is needed."};
  });
}

gl::Backend chooseDrawingEngine(const EngineOptions& options) {
  gl::Backend backend = choose(
      options, [&](const cuda::Device& device) { return drawingOnGpu(device, options.interop); });
  if (!backend.presenter) backend.presenter = gl::makeUploadPresenter(*backend.engine);
  backend.memory = options.memory;
  return backend;
}

}  // namespace vxs::app
