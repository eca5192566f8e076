#include "volume/compute/kernels/watershed.hpp"
#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"

namespace vxs::cpu {
namespace {

/// Visits only the mask's set bits, as most words are empty after the first round.
template <typename Kernel>
void runOnSetBits(const kernels::OnMask<Kernel>& masked, const Volumes& volumes, const Box& tile) {
  const Kernel kernel = masked.kernel;
  forEachWord(tile, tile.size.x, [&](Int3 word, int /*width*/) {
    for (Word rest = masked.mask.words[word]; rest != 0; rest &= rest - 1)
      kernel(kernels::voxelOf(word, kernels::lowestBit(rest)), volumes);
  });
}

template <typename... Kernels>
void addOnSetBits(KernelTable& table) {
  (table.specialise<kernels::OnMask<Kernels>>(runOnSetBits<Kernels>), ...);
}

}  // namespace

void addWatershedKernels(KernelTable& table) {
  using namespace kernels;
  addOnSetBits<JoinSteepestAscent, FindBasinPeaks, FindSaddles, JoinShallowBasins,
               KeepWatershedLines>(table);
}

}  // namespace vxs::cpu
