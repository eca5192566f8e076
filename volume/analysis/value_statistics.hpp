#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/value_sums.hpp"
#include "volume/compute/state.hpp"

// Statistics that work on floats as well as grey levels. Out of core, the functions that take a
// `MaskedImage` cover all slabs: see `Reductions`.
namespace vxs {

namespace kernels {
struct SumOwners;
}

/// The valid voxels of the image in focus that lie in some labels; all of them for an empty list.
/// On another grid than the labels', those are the voxels whose centres lie in the labels or,
/// failing any, the one at their centroid. The result refers to `labels`.
MaskedImage imageWithin(const ExecutionContext& context, const State& state,
                        const LabelList& labels);

/// Sums the stored numbers of `values` for each of `owners`, without the slab's halo.
std::vector<kernels::ValueSums> accumulateValueSums(const ExecutionContext& context,
                                                    const Voxels& values, StoredRange valid,
                                                    const Voxels* labels,
                                                    const kernels::SumOwners& owners);
kernels::ValueSums valueSumsOf(const ExecutionContext& context, const MaskedImage& in);
/// Sets the mean, the deviation and the range of `statistics`.
void setValues(IntensityStatistics& statistics, const kernels::ValueSums& sums,
               const ValueScale& scale);

/// The offsets of the voxels whose centres lie in a ball of 1 ml. Empty if the spacing is unknown,
/// or under about 0.2 mm, where reading the ball for each voxel would take hours.
std::vector<Int3> peakBallOf(const Grid& grid);
/// For each of `owners`, the sort key of the greatest mean of that ball about one of its voxels, or
/// 0 if it has none.
std::vector<std::uint32_t> findPeakKeys(const ExecutionContext& context, const Image& image,
                                        const Voxels& labels, const kernels::SumOwners& owners);
/// The mean of the ball of `peakBallOf` about each of `voxels`, as a stored number.
std::vector<float> ballMeansAt(const ExecutionContext& context, const Image& image,
                               const std::vector<Int3>& voxels);

/// Reads the stored numbers at `voxels`, which must lie inside the volume.
std::vector<float> numbersAt(const ExecutionContext& context, const Voxels& volume,
                             const std::vector<Int3>& voxels);

/// The range of some floats. Both ranges are 0 to 0 if none of them is finite.
struct FloatRange {
  ValueRange all;
  /// `all` without outliers, such as a failed fit or a no-data value of -3.4e38.
  ValueRange bulk;
  bool hasMissing = false;
  bool hasFractions = false;
};
FloatRange floatRangeOf(const ExecutionContext& context, const MaskedImage& in);

/// Returns `state` with grey levels, for histograms. Floats are rounded to levels that cover their
/// bulk `within` some labels, and outliers take the first or last level. Out of core,
/// `floatRangeOf` must have had a reduction phase of its own.
State quantised(const ExecutionContext& context, State state, const LabelList& within = {});

}  // namespace vxs
