#pragma once

#include "volume/algorithms/registration/pyramid.hpp"
#include "volume/compute/kernels/registration/similarity.hpp"

namespace vxs::registration {

enum class Metric { MutualInformation, Correlation, MeanSquares };

/// How alike two images are where they overlap.
struct JointStatistics {
  double samples = 0;
  /// The share of the smaller of the two regions that the other covers.
  double overlap = 0;
  double mutualInformation = 0;  ///< In nats.
  double correlation = 0;        ///< Pearson's coefficient.
  /// The share of the moving image's variance that some function of the fixed one explains.
  double correlationRatio = 0;
  double meanSquare = 0;
  glm::dvec2 means{0};  ///< Of the fixed and of the moving values.
  glm::dvec2 variances{0};

  /// What registration maximises.
  double objective(Metric metric) const;
  /// The metric on the scale of a correlation coefficient, on which 0 is unrelated and 1 perfect.
  double similarity(Metric metric) const;
};

/// Compares the images of a level at stratified random points of the fixed one. The points are the
/// same on every run, and lie between voxels so that no alignment of the grids is favoured.
class SampledSimilarity {
 public:
  /// `mostSamples` is raised for the points that will be missing, or outside a smaller moving
  /// image.
  SampledSimilarity(const ExecutionContext& context, const LevelPair& level, int mostSamples);

  /// `transform` leads from the fixed image to the moving one, in the patient.
  JointStatistics compare(const glm::dmat4& transform) { return compare(transform, level_.moving); }
  /// Compares the fixed image with another than the level's moving one.
  JointStatistics compare(const glm::dmat4& transform, const PyramidLevel& moving);
  /// The derivatives of the objective by the entries of the transform that was last compared.
  glm::dmat4 gradient(Metric metric);

  /// The fixed image with the contrast of the moving one that was last compared: each value becomes
  /// the mean of the moving values that it met.
  PyramidLevel fixedLikeMoving() const;

  const LevelPair& level() const { return level_; }
  /// The mean of the points, and their standard deviation along L, P and S.
  const glm::dvec3& centre() const { return centre_; }
  const glm::dvec3& spread() const { return spread_; }

 private:
  using Row = kernels::JointRow<kernels::OrderlessSum>;

  std::vector<kernels::FixedSample> drawSamples(int mostSamples);
  std::vector<float> logRatios() const;
  Int3 runs() const;

  const ExecutionContext& context_;
  const LevelPair& level_;
  glm::dmat4 toPatient_;  ///< From the points' coordinates, which lie between -1 and 1.
  glm::dvec3 centre_{0};
  glm::dvec3 spread_{0};
  double fullOverlap_ = 0;  ///< The number of samples at an overlap of 1.
  Scratch<kernels::FixedSample> samples_;
  Scratch<kernels::Interpolant> matches_;
  Scratch<Row> rows_;
  std::vector<Row> lastRows_;
  JointStatistics last_;
};

}  // namespace vxs::registration
