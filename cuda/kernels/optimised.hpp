#pragma once

#include "cuda/runtime/array.hpp"
#include "cuda/runtime/stream.hpp"
#include "volume/compute/kernels/distance_transform.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/compute/kernels/shortest_paths.hpp"
#include "volume/compute/kernels/statistics.hpp"

// Optimised CUDA versions of the portable kernels that take the most time. Most handle eight voxels
// per thread, to reach the memory bandwidth. Each gives the same result as its portable kernel on
// `items`, which must be whole rows.
namespace vxs::cuda {

/// The CUDA arrays that a kernel reads and writes. Any of them may be null.
struct Arrays {
  const Array* values = nullptr;
  const Array* labels = nullptr;
  const Array* out = nullptr;

  kernels::Volumes volumes() const {
    const auto viewOf = [](const Array* array) {
      return array != nullptr ? kernels::VoxelView{array->size(), nullptr, array->surface().object}
                              : kernels::VoxelView{};
    };
    return {viewOf(values), viewOf(labels), viewOf(out)};
  }
};

void launchOptimised(const kernels::Select<kernels::HasLabel>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);
void launchOptimised(const kernels::Select<kernels::HasLevel>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);
void launchOptimised(const kernels::AssignLabel& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::LabelComponents& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::MapLevels& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::DilateByChords& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::LoadField& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::StoreField& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::DistanceInRows& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::DistanceInLines& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::CorrelateAxis& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::CountComponentVoxels& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);
void launchOptimised(const kernels::RelaxPathCosts& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::CountLevels& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::CountResiduals& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::CountSizes& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream);
void launchOptimised(const kernels::AccumulateLabelSums& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);
template <typename Test>
void launchOptimised(const kernels::ChooseRuns<Test>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);
template <typename Terms>
void launchOptimised(const kernels::PrefixSumChunks<Terms>& kernel, const Arrays& arrays,
                     const Box& items, const Stream& stream);

}  // namespace vxs::cuda
