#include "volume/algorithms/threshold.hpp"

#include "volume/compute/kernels/floats.hpp"
#include "volume/compute/kernels/threshold.hpp"

namespace vxs {

VoxelsPtr threshold(const ExecutionContext& context, const MaskedImage& in, StoredRange range,
                    LabelAssignment assignment) {
  const LabelSet within(context.engine, in.within);
  if (in.intensities.isFloat()) {
    return context.make(
        {in.intensities.size(), Role::Labels},
        kernels::ThresholdFloats{intersection(range, kFiniteFloats), within.filter(), assignment},
        &in.intensities, in.labels);
  }
  return context.make(
      {in.intensities.size(), Role::Labels},
      kernels::Threshold{intersection(range.levels(), in.valid), within.filter(), assignment},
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
