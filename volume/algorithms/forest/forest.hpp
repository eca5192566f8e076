#pragma once

#include "volume/algorithms/forest/scale_space.hpp"
#include "volume/algorithms/masks.hpp"
#include "volume/model/classifier.hpp"

// A random forest on the features of a `ScaleSpace`. The host trains it, and the engine applies it.
namespace vxs {

/// A labelled voxel with its features.
struct TrainingSample {
  Level label = 0;
  std::uint32_t lot = 0;   ///< Each label's samples are its voxels with the lowest lots.
  std::int64_t index = 0;  ///< The voxel's linear index in the whole volume.
  std::vector<float> features;
};

/// Draws up to a fixed number of the voxels of each label in `labels`, sorted by label and lot. Out
/// of core this is a reduction with the same result. Throws an `Error` if there are too many
/// labels.
std::vector<TrainingSample> drawSamples(const ExecutionContext& context, ScaleSpace& space,
                                        const Voxels& labels);
/// The bytes that `drawSamples` needs beside the scale space.
std::size_t samplingBytes(Int3 size);

/// The labels of the samples in ascending order, which are the classes of their forest.
LabelList labelsIn(const std::vector<TrainingSample>& samples);
std::vector<DecisionTree> trainForest(const std::vector<TrainingSample>& samples,
                                      Progress& progress);

struct Prediction {
  const std::vector<DecisionTree>& trees;
  LabelList labels;                  ///< The label of each class.
  Mask domain;                       ///< The voxels to classify.
  const Voxels* given = nullptr;     ///< Labels that stay as they are.
  Slices slices;                     ///< The other slices are left unlabelled.
  kernels::Floats uncertainty = {};  ///< See `kernels::PredictClasses`.
};
VoxelsPtr predictClasses(const ExecutionContext& context, ScaleSpace& space,
                         const Prediction& prediction);

}  // namespace vxs
