#include "volume/algorithms/registration/linear.hpp"

#include <glm/gtc/quaternion.hpp>
#include <valarray>

#include "volume/model/transform.hpp"

namespace vxs::registration {
namespace {

/// Each parameter is scaled so that a change of 1 moves the points by about a millimetre.
using Parameters = std::valarray<double>;

double dot(const Parameters& a, const Parameters& b) { return (a * b).sum(); }
double lengthOf(const Parameters& vector) { return std::sqrt(dot(vector, vector)); }

class LinearObjective {
 public:
  struct Evaluation {
    Parameters at;
    LinearFit fit;
    double value = -HUGE_VAL;  ///< It stays so if the images hardly overlap.
    Parameters gradient;
  };

  LinearObjective(SampledSimilarity& similarity, Metric metric, LinearModel model,
                  const glm::dmat4& start)
      : similarity_(similarity), metric_(metric), model_(model), start_(start) {}

  std::size_t size() const { return model_ == LinearModel::Rigid ? 6 : 12; }

  Evaluation operator()(const Parameters& at) const {
    constexpr double kFewestSamples = 64;
    constexpr double kProbe = 1e-3;
    const glm::dmat4 transform = transformAt(at);
    Evaluation result{at, {transform, similarity_.compare(transform)}, -HUGE_VAL, at};
    if (result.fit.statistics.samples < kFewestSamples) return result;
    result.value = result.fit.statistics.objective(metric_);
    const glm::dmat4 byEntry = similarity_.gradient(metric_);
    for (std::size_t i = 0; i < size(); ++i) {
      Parameters probe(size());
      probe[i] = kProbe * similarity_.level().spacing;
      const glm::dmat4 slope = (transformAt(at + probe) - transformAt(at - probe)) / (2 * probe[i]);
      result.gradient[i] = 0;
      for (int column = 0; column < 4; ++column)
        result.gradient[i] += glm::dot(byEntry[column], slope[column]);
    }
    return result;
  }

 private:
  glm::dmat4 transformAt(const Parameters& at) const {
    const glm::dvec3& spread = similarity_.spread();
    const auto triple = [&](int i) { return glm::dvec3(at[3 * i], at[3 * i + 1], at[3 * i + 2]); };
    glm::dmat3 linear(1);
    if (model_ == LinearModel::Rigid) {
      const glm::dvec3 radii = glm::sqrt(glm::dot(spread, spread) - spread * spread);
      linear = glm::mat3_cast(glm::normalize(glm::dquat(1, triple(1) / radii / 2.0)));
    } else {
      for (int axis = 0; axis < 3; ++axis) linear[axis] += triple(axis + 1) / spread[axis];
    }
    return start_ * affineAbout(similarity_.centre(), linear, triple(0));
  }

  SampledSimilarity& similarity_;
  Metric metric_;
  LinearModel model_;
  glm::dmat4 start_;
};

/// The BFGS estimate of the inverse Hessian, applied by the two-loop recursion.
class InverseHessian {
 public:
  /// `drop` is how much the gradient fell over `step`.
  void update(const Parameters& step, const Parameters& drop) {
    if (dot(step, drop) > 1e-3 * lengthOf(step) * lengthOf(drop)) pairs_.emplace_back(step, drop);
  }
  bool isKnown() const { return !pairs_.empty(); }

  Parameters times(Parameters vector) const {
    std::vector<double> shares(pairs_.size());
    for (std::size_t i = pairs_.size(); i-- > 0;) {
      const auto& [step, drop] = pairs_[i];
      shares[i] = dot(step, vector) / dot(step, drop);
      vector -= shares[i] * drop;
    }
    const auto& [lastStep, lastDrop] = pairs_.back();
    vector *= dot(lastStep, lastDrop) / dot(lastDrop, lastDrop);
    for (std::size_t i = 0; const auto& [step, drop] : pairs_)
      vector += (shares[i++] - dot(drop, vector) / dot(step, drop)) * step;
    return vector;
  }

 private:
  std::vector<std::pair<Parameters, Parameters>> pairs_;
};

/// Samples that enter or leave the overlap make small jumps in the value, which the gradient does
/// not see. A step therefore also counts as progress if the slopes at its ends say so.
bool isProgress(const LinearObjective::Evaluation& from, const LinearObjective::Evaluation& to) {
  constexpr double kMostLoss = 2e-3;
  if (to.value > from.value) return true;
  return to.value >= from.value - kMostLoss * std::abs(from.value) &&
         dot(from.gradient + to.gradient, to.at - from.at) > 0;
}

}  // namespace

LinearFit optimiseLinear(SampledSimilarity& similarity, Metric metric, LinearModel model,
                         const glm::dmat4& start, double tolerance) {
  constexpr int kMostEvaluations = 100;
  const double voxel = similarity.level().spacing;
  const LinearObjective objective(similarity, metric, model, start);
  LinearObjective::Evaluation best = objective(Parameters(objective.size()));
  InverseHessian curvature;
  double longest = voxel / 2;
  int shortSteps = 0;
  for (int i = 0; i < kMostEvaluations && std::isfinite(best.value) && shortSteps < 2; ++i) {
    Parameters step = curvature.isKnown() ? curvature.times(best.gradient) : best.gradient;
    const double proposed = lengthOf(step);
    if (!(proposed > 0)) break;
    const double length = curvature.isKnown() ? std::min(proposed, longest) : longest;
    step *= length / proposed;
    LinearObjective::Evaluation next = objective(best.at + step);
    if (std::isfinite(next.value)) curvature.update(step, best.gradient - next.gradient);
    shortSteps = length < tolerance * voxel ? shortSteps + 1 : 0;
    // The longest step is a trust region, which grows while steps succeed.
    if (isProgress(best, next)) {
      best = std::move(next);
      longest = std::clamp(2 * length, longest, 2 * voxel);
    } else {
      longest = length / 3;
    }
  }
  return best.fit;
}

}  // namespace vxs::registration
