#include <tbb/enumerable_thread_specific.h>

#include "volume/compute/cpu/by_rows.hpp"
#include "volume/compute/cpu/primitives.hpp"
#include "volume/compute/kernels/kernel.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

template <typename Kernel, typename... Listed>
constexpr bool kIsAmong = (std::is_same_v<Kernel, Listed> || ...);

/// Kernels that gain from AVX2 or AVX-512 as written, because they vectorise or count bits.
template <typename Kernel>
constexpr bool kBenefitsFromAvx =
    kIsAmong<Kernel, kernels::LoadField, kernels::Subtract, kernels::CombineMasks,
             kernels::FindRuns, kernels::PrefixSumChunks<kernels::RunStartTerms>, kernels::JoinRuns,
             kernels::ChooseRuns<kernels::HasMarkedRoot>,
             kernels::ChooseRuns<kernels::CountsAtLeast>>;

template <typename Kernel>
constexpr bool kFillsHistogram = kIsAmong<Kernel, kernels::CountLevels, kernels::CountResiduals>;

/// Takes its arguments by value, so the compiler knows that the kernel's writes cannot alias them.
template <typename Kernel>
void runItems(const Kernel kernel, const Volumes volumes,
              const Box tile) {  // NOLINT(performance-*)
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    for (int x = 0; x < tile.size.x; ++x) kernel(Int3{x, y, tile.origin.z}, volumes);
  }
}

template <typename Kernel>
VXS_VECTORISED void runItemsVectorised(const Kernel& kernel, const Volumes& volumes,
                                       const Box& tile) {
  runItems(kernel, volumes, tile);
}

template <typename Kernel>
void runFastest(const Kernel& kernel, const Volumes& volumes, const Box& tile) {
  if constexpr (requires { runByRows(kernel, volumes, tile); }) {
    runByRows(kernel, volumes, tile);
  } else if constexpr (kBenefitsFromAvx<Kernel>) {
    runItemsVectorised(kernel, volumes, tile);
  } else {
    runItems(kernel, volumes, tile);
  }
}

}  // namespace

void launch(const kernels::Kernel& kernel, Form form, const Volumes& volumes, const Box& items,
            double cost, Progress& progress) {
  constexpr double kCostOfATile = 2e6;  // instructions: enough to hide the cost of scheduling
  const int rows =
      static_cast<int>(std::clamp<double>(kCostOfATile / cost / items.size.x, 1, items.size.y));
  const auto inTiles = [&](const std::function<void(const Box&)>& body) {
    forEachTile(items, rows, 1, progress, body);
  };
  const auto run = [&]<typename Kernel>(const Kernel& which) {
    if (form == Form::Portable) {
      inTiles([&](const Box& tile) { runItems(which, volumes, tile); });
    } else if constexpr (kFillsHistogram<Kernel>) {
      // Each thread fills its own histogram, or all would contend for the commonest bin.
      tbb::enumerable_thread_specific<std::vector<kernels::Count>> parts(kMaxLevel + 1);
      inTiles([&](const Box& tile) {
        Kernel own = which;
        own.counts = parts.local().data();
        runFastest(own, volumes, tile);
      });
      for (const auto& part : parts)
        std::transform(part.begin(), part.end(), which.counts, which.counts, std::plus{});
    } else {
      inTiles([&](const Box& tile) { runFastest(which, volumes, tile); });
    }
  };
  std::visit(run, kernel.which);
}

}  // namespace vxs::cpu
