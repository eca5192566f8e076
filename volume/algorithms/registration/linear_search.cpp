#include "volume/algorithms/registration/linear_search.hpp"

#include <glm/matrix.hpp>
#include <utility>

namespace vxs::registration {
namespace {

constexpr int kSamplesAtCoarser = 1 << 15;
// The tolerances of the optimiser, in voxels of a level.
constexpr double kRoughly = 0.03;
constexpr double kClosely = 0.004;

struct Candidate {
  LinearFit fit;
  double handicap = 1;

  /// A small overlap can match well by chance, and so counts for less.
  double score() const {
    constexpr double kChanceMatches = 200;
    const JointStatistics& joint = fit.statistics;
    if (joint.overlap < kLeastOverlap) return -HUGE_VAL;
    return (joint.mutualInformation - kChanceMatches / joint.samples) * std::sqrt(joint.overlap) /
           handicap;
  }
};

/// Whether one image's values are about a rising linear function of the other's.
bool areLinearlyRelated(const JointStatistics& joint) {
  return joint.correlation > 0.7 &&
         joint.correlation * joint.correlation > 0.95 * joint.correlationRatio;
}

/// Whether a position matches too well for chance, however little of it overlaps, and better than
/// the `other`.
bool isClearlyBetter(const JointStatistics& one, const JointStatistics& other, Metric metric) {
  constexpr double kFewestSamples = 1000;
  constexpr double kBeyondChance = 0.95;
  constexpr double kMargin = 0.01;
  return one.samples >= kFewestSamples &&
         one.similarity(metric) > std::max(kBeyondChance, other.similarity(metric) + kMargin);
}

LinearFit bestStart(const ExecutionContext& context, std::span<const LevelPair> levels,
                    const LinearSearch& search) {
  constexpr std::size_t kFinalists = 3;
  std::vector<Candidate> field;
  field.reserve(search.starts.size());
  for (const auto& [transform, handicap] : search.starts) field.push_back({{transform}, handicap});
  for (const LevelPair& level : levels.first(std::min<std::size_t>(levels.size(), 2))) {
    SampledSimilarity similarity(context, level, kSamplesAtCoarser);
    const auto improved = [&](const Candidate& from, Metric metric) {
      return Candidate{
          optimiseLinear(similarity, metric, LinearModel::Rigid, from.fit.transform, kRoughly),
          from.handicap};
    };
    for (Candidate& one : field) {
      const Candidate given =
          std::exchange(one, improved(one, search.metric.value_or(Metric::MutualInformation)));
      // Correlation pulls from further away, where it applies at all.
      if (!search.metric && search.mayCorrelate && &level == &levels.front())
        one = std::ranges::max(one, improved(given, Metric::Correlation), {}, &Candidate::score);
    }
    // The first start always stays in, as coarse levels can mislead.
    std::ranges::stable_sort(field.begin() + 1, field.end(), std::greater(), &Candidate::score);
    field.resize(std::min(field.size(), kFinalists));
  }
  return std::ranges::max(field, {}, &Candidate::score).fit;
}

}  // namespace

LinearResult searchLinear(const ExecutionContext& context, std::vector<LevelPair> levels,
                          LinearSearch search, Progress& progress, double share) {
  // Samples that enter and leave the overlap bias the fit, so they are drawn in the smaller image.
  const bool isReversed = !levels.back().mask && levels.back().moving.coveredVolume() <
                                                     0.9 * levels.back().fixed.coveredVolume();
  if (isReversed) {
    for (LevelPair& level : levels) std::swap(level.fixed, level.moving);
    for (Start& start : search.starts) start.transform = glm::inverse(start.transform);
  }
  const auto startingAt = [&](const LinearFit& fit) {
    const bool correlates = search.mayCorrelate && areLinearlyRelated(fit.statistics);
    return LinearResult{
        fit,
        search.metric.value_or(correlates ? Metric::Correlation : Metric::MutualInformation),
        {}};
  };
  LinearResult result = startingAt(bestStart(context, levels, search));
  for (const LevelPair& level : levels) {
    const bool isFinest = &level == &levels.back();
    SampledSimilarity similarity(context, level, isFinest ? kSamplesAtFinest : kSamplesAtCoarser);
    const auto refine = [&] {
      result.fit = optimiseLinear(similarity, result.metric, search.model, result.fit.transform,
                                  isFinest && !search.isPreliminary ? kClosely : kRoughly);
    };
    refine();
    progress.advance(share / static_cast<double>(levels.size()));
    if (!isFinest) continue;
    const glm::dmat4& placed = search.starts.front().transform;
    const JointStatistics before = similarity.compare(placed);
    // The coarse levels lose a thin overlap, such as that of two stations of one scan.
    if (isClearlyBetter(before, result.fit.statistics, result.metric)) {
      result = startingAt({placed, before});
      refine();
    }
    result.before = before;
  }
  if (isReversed) result.fit.transform = glm::inverse(result.fit.transform);
  return result;
}

}  // namespace vxs::registration
