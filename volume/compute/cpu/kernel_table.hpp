#pragma once

#include <tuple>
#include "volume/compute/kernel_call.hpp"
#include "volume/compute/kernels/access.hpp"
#include "volume/core/progress.hpp"
#include "volume/core/vectorised.hpp"
#include "volume/model/host_volume.hpp"

namespace vxs::cpu {

using kernels::Volumes;

/// One launch of a kernel on the CPU. Any of its volumes may be null.
struct Launch {
  const HostVolume* values;
  const HostVolume* labels;
  HostVolume* out;
  Box items;
  double cost;
  Progress& progress;

  Volumes volumes() const;
  /// Calls `run` on all cores, with tiles of the items that are whole rows of one slice.
  void inTiles(const std::function<void(const Volumes&, const Box& tile)>& run) const;
};

/// Runs a kernel's reference implementation on each item of a tile. The copies tell the compiler
/// that no write of the kernel changes the arguments.
template <typename Kernel>
void runItems(const Kernel& kernel, const Volumes& volumes, const Box& tile) {
  const auto [ownKernel, ownVolumes, box] = std::tuple<Kernel, Volumes, Box>(kernel, volumes, tile);
  for (int y = box.origin.y; y < box.end().y; ++y) {
    for (int x = box.origin.x; x < box.end().x; ++x)
      ownKernel(Int3{x, y, box.origin.z}, ownVolumes);
  }
}

/// Runs a kernel's unchanged code, compiled with the CPU's vector and bit-count instructions.
template <typename Kernel>
VXS_VECTORISED static void runItemsVectorised(const Kernel& kernel, const Volumes& volumes,
                                              const Box& tile) {
  runItems(kernel, volumes, tile);
}

/// The kernels that the CPU engine can run. An optimised version (specialisation) gives the same
/// bits as the kernel's portable reference implementation, unless the kernel states a tolerance.
struct KernelTable {
  template <typename Kernel>
  using TileFunction = void (*)(const Kernel&, const Volumes&, const Box& tile);

  /// Declares kernels that run their portable reference implementation, with no optimised version.
  template <typename... Kernels>
  void add() {
    (references.set<Kernels>(byTiles<Kernels>(runItems<Kernels>)), ...);
  }

  /// Registers an optimised CPU version of a kernel, which `run` applies to one tile.
  template <typename Kernel>
  void specialise(TileFunction<Kernel> run) {
    add<Kernel>();
    specialisations.set<Kernel>(byTiles(run));
  }

  /// Registers an optimised CPU version of a kernel that divides the launch among the cores itself.
  template <typename Kernel>
  void specialise(void (*run)(const Kernel&, const Launch&)) {
    add<Kernel>();
    specialisations.set<Kernel>(run);
  }

  KernelDispatch<Launch> references;
  KernelDispatch<Launch> specialisations;

 private:
  template <typename Kernel>
  static auto byTiles(TileFunction<Kernel> run) {
    return [run](const Kernel& kernel, const Launch& launch) {
      launch.inTiles([&](const Volumes& volumes, const Box& tile) { run(kernel, volumes, tile); });
    };
  }
};

const KernelTable& kernelTable();

// Each `add...Kernels` function covers one header, so editing that header recompiles one source.
void addArrayKernels(KernelTable& table);
void addComponentKernels(KernelTable& table);
void addDenoiserKernels(KernelTable& table);
void addDistanceKernels(KernelTable& table);
void addFieldKernels(KernelTable& table);
void addFilterKernels(KernelTable& table);
void addLevelKernels(KernelTable& table);
void addMaskKernels(KernelTable& table);
void addMeasuringKernels(KernelTable& table);
void addMeshKernels(KernelTable& table);
void addRegistrationKernels(KernelTable& table);
void addWatershedKernels(KernelTable& table);
void addForestKernels(KernelTable& table);
void addStatisticsKernels(KernelTable& table);
void addThresholdKernels(KernelTable& table);
/// Declares the kernels of all headers that have no optimised CPU version.
void addUnspecialisedKernels(KernelTable& table);

}  // namespace vxs::cpu
