#include "volume/algorithms/registration/similarity.hpp"

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/matrix.hpp>

#include "volume/algorithms/fields.hpp"
#include "volume/model/transform.hpp"

namespace vxs::registration {
namespace {

using kernels::FixedSample;
using kernels::kJointBins;
using kernels::kSamplesInARun;
using JointRow = kernels::JointRow<kernels::OrderlessSum>;

constexpr double kRunCost = 6 * ExecutionContext::kVoxelCost * kSamplesInARun;

/// Maps the cube from -1 to 1 to the box of a grid's voxel centres.
glm::dmat4 cubeToIndex(const Grid& grid) {
  const glm::dvec3 half = (toVector(grid.size) - 1.0) / 2.0;
  return {{half.x, 0, 0, 0}, {0, half.y, 0, 0}, {0, 0, half.z, 0}, {half, 1}};
}

/// One random point in each of about `count` equal cells of that cube.
std::vector<FixedSample> stratifiedPoints(Int3 size, double count) {
  const double axes =
      std::max((size.x > 1 ? 1 : 0) + (size.y > 1 ? 1 : 0) + (size.z > 1 ? 1 : 0), 1);
  const double thinning = std::pow(count / static_cast<double>(voxelCount(size)), 1 / axes);
  const auto cellsAlong = [&](int axis) {
    return size[axis] > 1 ? std::max(static_cast<int>(std::lround(size[axis] * thinning)), 1) : 1;
  };
  const Int3 cells{cellsAlong(0), cellsAlong(1), cellsAlong(2)};
  std::vector<FixedSample> points(voxelCount(cells));
  for (int i = 0; i < std::ssize(points); ++i) {
    constexpr int kBits = 20;
    const Int3 cell{i % cells.x, i / cells.x % cells.y, i / cells.x / cells.y};
    const kernels::Count random = kernels::scrambled(i + 1);
    const auto along = [&](int axis) {
      const auto jitter = static_cast<double>(random >> kBits * axis & ((1 << kBits) - 1));
      return static_cast<float>(2 * (cell[axis] + jitter / (1 << kBits)) / cells[axis] - 1);
    };
    points[i].point = {along(0), along(1), along(2)};
  }
  return points;
}

std::vector<FixedSample> inRunsOfOneBin(const std::vector<FixedSample>& samples) {
  std::array<int, kJointBins + 1> starts{};
  for (const FixedSample& sample : samples) ++starts.at(kernels::fixedBinOf(sample.value) + 1);
  for (int bin = 1; bin <= kJointBins; ++bin)
    starts.at(bin) = starts.at(bin - 1) + ceilDiv(starts.at(bin), kSamplesInARun) * kSamplesInARun;
  std::vector<FixedSample> sorted(starts.back());
  for (const FixedSample& sample : samples)
    sorted[starts.at(kernels::fixedBinOf(sample.value))++] = sample;
  return sorted;
}

std::array<double, kJointBins> movingHistogramOf(const std::vector<JointRow>& rows) {
  std::array<double, kJointBins> counts{};
  for (const JointRow& row : rows) {
    for (int bin = 0; bin < kJointBins; ++bin) counts.at(bin) += row.bins.at(bin).value();
  }
  return counts;
}

JointStatistics jointStatisticsOf(const std::vector<JointRow>& rows) {
  const auto sumOf = [&](JointRow::Moment moment) {
    double sum = 0;
    for (const JointRow& row : rows) sum += row.moments.at(moment).value();
    return sum;
  };
  JointStatistics joint;
  joint.samples = sumOf(JointRow::Samples);
  const auto mean = [&](JointRow::Moment moment) { return sumOf(moment) / joint.samples; };
  if (joint.samples == 0) return joint;
  joint.means = {mean(JointRow::Fixed), mean(JointRow::Moving)};
  const glm::dvec2 squares(mean(JointRow::FixedSquared), mean(JointRow::MovingSquared));
  constexpr double kLeastVariance = 1e-9;
  joint.variances = glm::max(squares - joint.means * joint.means, kLeastVariance);
  const double product = mean(JointRow::Product);
  joint.correlation =
      (product - joint.means.x * joint.means.y) / std::sqrt(joint.variances.x * joint.variances.y);
  joint.meanSquare = squares.x + squares.y - 2 * product;

  const std::array<double, kJointBins> ofMoving = movingHistogramOf(rows);
  for (const JointRow& row : rows) {
    const double count = row.moments[JointRow::Samples].value();
    if (count == 0) continue;
    const double offset = row.moments[JointRow::Moving].value() / count - joint.means.y;
    joint.correlationRatio += count / joint.samples * offset * offset / joint.variances.y;
    for (int bin = 0; bin < kJointBins; ++bin) {
      if (const double both = row.bins.at(bin).value(); both > 0)
        joint.mutualInformation +=
            both / joint.samples * std::log(both * joint.samples / (count * ofMoving.at(bin)));
    }
  }
  return joint;
}

}  // namespace

double JointStatistics::objective(Metric metric) const {
  if (metric == Metric::MutualInformation) return mutualInformation;
  return metric == Metric::Correlation ? correlation : -meanSquare;
}

double JointStatistics::similarity(Metric metric) const {
  // Linfoot's informational coefficient is the correlation of Gaussians with this information.
  if (metric == Metric::MutualInformation)
    return std::sqrt(1 - std::exp(-2 * std::max(mutualInformation, 0.0)));
  if (metric == Metric::Correlation) return correlation;
  return samples > 0 ? 1 - meanSquare / (variances.x + variances.y) : 0;
}

SampledSimilarity::SampledSimilarity(const ExecutionContext& context, const LevelPair& level,
                                     int mostSamples)
    : context_(context),
      level_(level),
      toPatient_(level.fixed.grid.indexToPatient() * cubeToIndex(level.fixed.grid)),
      samples_(context.engine, drawSamples(mostSamples)),
      matches_(context.engine, samples_.count()),
      rows_(context.engine, kJointBins) {}

std::vector<FixedSample> SampledSimilarity::drawSamples(int mostSamples) {
  constexpr double kFewest = 8192;
  constexpr double kMostRaise = 4;
  const Grid& grid = level_.fixed.grid;
  const double excess = level_.fixed.coveredVolume() / level_.moving.coveredVolume();
  const double count =
      std::clamp(static_cast<double>(voxelCount(grid.size)), kFewest,
                 mostSamples * std::min(std::max(excess, 1.0) / level_.fixed.coverage, kMostRaise));
  const Scratch<FixedSample> points(context_.engine, stratifiedPoints(grid.size, count));
  const kernels::List list{points.count()};
  context_.run(kernels::SampleField{list, points.address(), floatAffine(cubeToIndex(grid)),
                                    level_.fixed.values.view(), level_.maskView()},
               list.items(), 4 * ExecutionContext::kVoxelCost);
  std::vector<FixedSample> samples = points.read();
  std::erase_if(samples, [](const FixedSample& sample) { return std::isnan(sample.value); });

  const auto kept = static_cast<double>(samples.size());
  fullOverlap_ =
      std::min(kept, static_cast<double>(points.count()) * level_.fixed.coverage / excess);
  glm::dvec3 squares(0);
  for (const auto& [point, value] : samples) {
    const glm::dvec3 offset = toPatient_ * glm::dvec4(point.x, point.y, point.z, 0);
    centre_ += offset / kept;
    squares += offset * offset / kept;
  }
  spread_ = glm::sqrt(glm::max(squares - centre_ * centre_, level_.spacing * level_.spacing));
  centre_ += grid.centre();
  return inRunsOfOneBin(samples);
}

Int3 SampledSimilarity::runs() const {
  return {1, static_cast<int>(samples_.count() / kSamplesInARun), 1};
}

JointStatistics SampledSimilarity::compare(const glm::dmat4& transform,
                                           const PyramidLevel& moving) {
  rows_.clear();
  const glm::dmat4 toMoving = glm::inverse(moving.grid.indexToPatient()) * transform * toPatient_;
  context_.run(kernels::MatchSamples{samples_.address(), matches_.address(), rows_.address(),
                                     floatAffine(toMoving), moving.values.view()},
               runs(), kRunCost);
  lastRows_ = rows_.read();
  last_ = jointStatisticsOf(lastRows_);
  last_.overlap = last_.samples > 0 ? std::min(last_.samples / fullOverlap_, 1.0) : 0;
  return last_;
}

PyramidLevel SampledSimilarity::fixedLikeMoving() const {
  // A bin borrows a little from those near it, so that a rare one is neither noisy nor undefined.
  constexpr double kBorrowed = 0.02;
  std::vector<float> means;
  for (int bin = 0; bin < kJointBins; ++bin) {
    glm::dvec2 sumAndCount(0);
    for (int other = 0; other < kJointBins; ++other) {
      const auto& moments = lastRows_[other].moments;
      sumAndCount += std::pow(kBorrowed, std::abs(other - bin)) *
                     glm::dvec2(moments[Row::Moving].value(), moments[Row::Samples].value());
    }
    means.push_back(sumAndCount.y > 0 ? static_cast<float>(sumAndCount.x / sumAndCount.y) : 0);
  }
  const Scratch<float> table(context_.engine, means);
  const PyramidLevel& fixed = level_.fixed;
  PyramidLevel mapped{fixed.grid, Field<float>(context_.engine, fixed.grid.size), fixed.coverage};
  context_.run(kernels::MapThroughBins{fixed.values.view(), mapped.values.view(), table.address()},
               fixed.grid.size, ExecutionContext::kVoxelCost);
  return mapped;
}

std::vector<float> SampledSimilarity::logRatios() const {
  constexpr double kFloor = 1e-6;
  const std::array<double, kJointBins> ofMoving = movingHistogramOf(lastRows_);
  std::vector<float> ratios;
  for (const Row& row : lastRows_) {
    for (int bin = 0; bin < kJointBins; ++bin) {
      const double both = row.bins.at(bin).value();
      ratios.push_back(static_cast<float>(std::log(both > 0 ? both / ofMoving.at(bin) : kFloor)));
    }
  }
  return ratios;
}

glm::dmat4 SampledSimilarity::gradient(Metric metric) {
  using Kernel = kernels::SumMetricGradient;
  const bool isInformation = metric == Metric::MutualInformation;
  // A sample's derivative is `factor` times what the kernel finds, which stays near 1.
  double factor = isInformation ? kernels::ParzenWindow::kBinsPerUnit : 2;
  glm::dvec3 linear(isInformation ? 0 : 1, isInformation ? 0 : -1, 0);
  if (metric == Metric::Correlation) {
    const glm::dvec2 slopes(1 / std::sqrt(last_.variances.x * last_.variances.y),
                            -last_.correlation / last_.variances.y);
    factor = glm::length(slopes);
    linear = glm::dvec3(slopes, -glm::dot(slopes, last_.means)) / factor;
  }
  const Scratch<float> ratios(context_.engine, isInformation ? logRatios() : std::vector<float>());
  const auto rows = Scratch<Kernel::Row>::zeroed(context_.engine, kJointBins);
  context_.run(Kernel{samples_.address(), matches_.address(), rows.address(), ratios.address(),
                      toTriple<float>(linear)},
               runs(), kRunCost);
  glm::dmat4 byMap(0);
  for (const Kernel::Row& row : rows.read()) {
    for (int k = 0; k < 12; ++k) byMap[k % 4][k / 4] += row.at(k).value() * factor / last_.samples;
  }
  return glm::transpose(glm::inverse(level_.moving.grid.indexToPatient())) * byMap *
         glm::transpose(toPatient_);
}

}  // namespace vxs::registration
