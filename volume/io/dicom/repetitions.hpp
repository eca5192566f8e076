#pragma once

#include "volume/io/dicom/stacks.hpp"

namespace vxs::dicom {

struct SeparatedStacks {
  std::vector<Stack> stacks;
  /// Whether some positions lack slices, and the files do not say which volume lacks them.
  bool isAmbiguous = false;
};

/// Sorts slices that share a stack into volumes: one for each echo, b-value, phase or time point.
SeparatedStacks separateRepetitions(Stack slices);

}  // namespace vxs::dicom
