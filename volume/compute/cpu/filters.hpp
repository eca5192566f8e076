#pragma once

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/kernels/filters.hpp"

// The optimised CPU versions of the neighbourhood filters.
namespace vxs::cpu {

void convolve(const kernels::Convolve& filter, const Launch& launch);
void median(const kernels::Median<Level>& filter, const Launch& launch);
void median(const kernels::Median<float>& filter, const Launch& launch);
void smallMinMax(const kernels::SmallMinMax& filter, const Launch& launch);

}  // namespace vxs::cpu
