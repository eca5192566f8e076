#pragma once

#include "volume/compute/kernels/distance_transform.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/compute/kernels/statistics.hpp"

// Vectorised CPU versions of the portable kernels that take the most time. Each gives the same
// result as its portable kernel, bit for bit. `tile` must be whole rows of items in one slice.
namespace vxs::cpu {

using kernels::Volumes;

void runByRows(const kernels::Select<kernels::HasLabel>& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::Select<kernels::HasLevel>& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::Select<kernels::IsAtMost>& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::DilateByChords& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::AssignLabel& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::LoadComplement& kernel, const Volumes& v, const Box& tile);

void runByRows(const kernels::CountComponentVoxels& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::LabelComponents& kernel, const Volumes& v, const Box& tile);

void runByRows(const kernels::DistanceInRows& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::DistanceInLines& kernel, const Volumes& v, const Box& tile);

void runByRows(const kernels::StoreField& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::CorrelateAxis& kernel, const Volumes& v, const Box& tile);

void runByRows(const kernels::MinMaxOfThree& kernel, const Volumes& v, const Box& tile);
void runByRows(const kernels::AccumulateLabelSums& kernel, const Volumes& v, const Box& tile);
/// Adds to `kernel.counts` without atomics, so no other thread may use that histogram.
void runByRows(const kernels::CountLevels& kernel, const Volumes& v, const Box& tile);

}  // namespace vxs::cpu
