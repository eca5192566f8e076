#pragma once

#include "volume/algorithms/registration/survey.hpp"
#include "volume/compute/kernels/registration/pyramid.hpp"

namespace vxs::registration {

/// An image at one resolution, with values from 0 to 1 and NaN for missing voxels.
struct PyramidLevel {
  Grid grid;
  Field<float> values;
  double coverage = 1;  ///< About the share of the voxels that are not missing.

  double coveredVolume() const {
    return coverage * grid.extent().x * grid.extent().y * grid.extent().z;
  }
};

/// The two images, and the mask of the fixed one, at one resolution.
struct LevelPair {
  double spacing;  ///< No voxel of the level is much finer than this, in millimetres.
  PyramidLevel fixed;
  PyramidLevel moving;
  std::optional<PyramidLevel> mask;

  kernels::Floats maskView() const { return mask ? mask->values.view() : kernels::Floats{}; }
};

/// The part of an image that a pyramid holds. The range of its survey becomes 0 to 1, and the
/// survey's fill becomes missing.
struct PyramidSource {
  const Image& image;
  Box box;
  Survey survey;
};

/// The most voxels in the finest level of the fixed image, unless the user asks for more.
inline constexpr std::int64_t kMostLevelVoxels = 1 << 24;

/// The grid that covers `box` with voxels of about `spacing`, or its own where those are coarser.
Grid levelGrid(const Grid& grid, const Box& box, double spacing);
/// The spacing of the finest level: `wanted` if that is given, and otherwise the finest that both
/// images resolve. It is raised until the levels are of a size that is quick to work on.
double finestSpacing(const Grid& fixed, const Box& box, const Grid& moving,
                     std::optional<double> wanted);

/// Builds the levels from `spacing` up, the coarsest first. `mask` is null, or 1 and 0 on the fixed
/// image's grid.
std::vector<LevelPair> buildPyramid(const ExecutionContext& context, const PyramidSource& fixed,
                                    const PyramidSource& moving, const VoxelsPtr& mask,
                                    double spacing);

kernels::FloatAffine floatAffine(const glm::dmat4& matrix);

}  // namespace vxs::registration
