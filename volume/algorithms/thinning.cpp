#include "volume/algorithms/thinning.hpp"

#include "volume/compute/kernels/thinning.hpp"

namespace vxs {

void thin(const ExecutionContext& context, Mask& mask) {
  const Mask peel(context.engine, mask.size);
  const Int3 words = mask.words.size;
  const Int3 ofSubfield{words.x, ceilDiv(words.y, 2), ceilDiv(words.z, 2)};
  Scratch<std::uint32_t> hasChanged(context.engine, 1);
  context.progress.restart();
  do {
    hasChanged.clear();
    for (int side = 0; side < 6; ++side) {
      context.run(
          kernels::MarkPeel{mask.view(), alongAxis(side / 2, side % 2 * 2 - 1), peel.view()}, words,
          ExecutionContext::kWordCost / 8);
      for (int i = 0; i < 8; ++i) {
        context.run(
            kernels::RemovePeel{
                mask.view(), peel.view(), {i % 2, i / 2 % 2, i / 4}, hasChanged.address()},
            ofSubfield, ExecutionContext::kWordCost / 16);
      }
    }
  } while (hasChanged.read().front() != 0);
}

}  // namespace vxs
