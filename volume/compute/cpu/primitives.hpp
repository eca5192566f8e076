#pragma once

#include "volume/compute/engine.hpp"
#include "volume/compute/kernels/access.hpp"

// The CPU engine's primitives on plain host volumes. `Engine` states their contracts.
namespace vxs::cpu {

struct HostMaskedImage {
  const HostVolume& intensities;
  const HostVolume* labels = nullptr;
  LabelFilter within;
};

void convolve(const HostVolume& in, HostVolume& out, const SeparableKernel& kernel, const Box& box,
              Progress& progress);
void median(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box, Progress& progress);
void smallMinMaxFilter(const HostVolume& in, HostVolume& out, Int3 radius, bool isMax,
                       const Box& box, Progress& progress);
void threshold(const HostMaskedImage& in, HostVolume& out, LevelRange range,
               LabelAssignment assignment, const Box& box, Progress& progress);
LevelRange levelRange(const HostMaskedImage& in, const Box& box, Progress& progress);

/// Whether a portable kernel runs exactly as written, or in its optimised form if it has one.
enum class Form { Portable, Fastest };

void launch(const kernels::Kernel& kernel, Form form, const kernels::Volumes& volumes,
            const Box& items, double cost, Progress& progress);

}  // namespace vxs::cpu
