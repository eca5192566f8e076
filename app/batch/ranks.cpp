#include "app/batch/ranks.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

#include "volume/core/text.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::app::batch {
namespace {

/// Returns the rank count that Open MPI, MPICH or srun sets. `SLURM_NTASKS` would not do, as it is
/// also set for the single process of a job script.
std::int64_t launchedCount() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return parseInteger(value).value_or(1);
  }
  return 1;
}

std::unique_ptr<Ranks> startMpi(std::int64_t count) {
  const Path module =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("voxelsmith-mpi.so");
  if (!std::filesystem::exists(module)) {
    throw Error(fmt::format(
        "started as one of {} ranks, but built without MPI: there is no {}\nRun it alone, or "
        "install libopenmpi-dev and build it again.",
        count, displayName(module)));
  }
  // The module is never closed, and its symbols are global, because MPI's plug-ins need both.
  void* handle = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = handle != nullptr ? dlsym(handle, "voxelsmithStartMpi") : nullptr;
  if (entry == nullptr) throw Error(fmt::format("cannot load MPI: {}", dlerror()));
  std::unique_ptr<Ranks> ranks(reinterpret_cast<decltype(&voxelsmithStartMpi)>(entry)());
  if (!ranks) throw Error("this MPI library was built without support for threads");
  return ranks;
}

}  // namespace

std::unique_ptr<Ranks> joinRanks() {
  const std::int64_t count = launchedCount();
  if (count <= 1) return std::make_unique<Ranks>();
  auto ranks = startMpi(count);
  if (ranks->size() == 1) {
    ranks->finish();
    throw Error(fmt::format(
        "started as one of {} ranks, but MPI finds no other\nUse the mpirun of the MPI that this "
        "program was built with, or srun --mpi=pmix.",
        count));
  }
  return ranks;
}

}  // namespace vxs::app::batch
