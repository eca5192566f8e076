#include "volume/algorithms/threshold.hpp"

#include "volume/compute/kernels/threshold.hpp"

namespace vxs {

std::shared_ptr<const Voxels> threshold(const ExecutionContext& context, const MaskedImage& in,
                                        LevelRange range, LabelAssignment assignment) {
  const LabelSet within(context.engine, in.within);
  return context.make(
      {in.intensities.size(), Role::Labels},
      kernels::Threshold{intersection(range, in.valid), within.filter(), assignment},
      &in.intensities, in.labels, ExecutionContext::kPointwiseCost);
}

LevelRange levelRange(const ExecutionContext& context, const MaskedImage& in, const Box& box) {
  const LabelSet within(context.engine, in.within);
  const Scratch<LevelRange> range(context.engine, std::vector{LevelRange{kMaxLevel, -1}});
  context.engine.launch(kernels::WidenLevelRange{within.filter(), range.address()},
                        {&in.intensities, in.labels}, box, ExecutionContext::kPointwiseCost,
                        context.progress);
  return range.read().front();
}

}  // namespace vxs
