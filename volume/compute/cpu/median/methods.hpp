#pragma once

#include "volume/core/progress.hpp"
#include "volume/model/host_volume.hpp"

// Median filter algorithms. All give the same result; `median` picks the fastest for a radius.
namespace vxs::cpu {

bool hasMedianNetwork(Int3 radius);
/// Uses a sorting network. Requires `hasMedianNetwork(radius)`.
void medianByNetwork(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                     Progress& progress);
/// Uses radix selection on many windows at once. The cost grows with the window's volume.
void medianByRadixSelect(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                         Progress& progress);
/// Uses a sliding histogram of grey levels, one window at a time. The cost grows with the window's
/// y-z area.
void medianBySlidingHistogram(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                              Progress& progress);

}  // namespace vxs::cpu
