#include "volume/ops/landmark_pairs.hpp"

#include <glm/geometric.hpp>

#include "volume/algorithms/registration/landmarks.hpp"

namespace vxs {

LandmarkPairs::LandmarkPairs(const Step& step, const Grid& source)
    : fixed(step.find<Points>("fixed").value_or(Points())),
      moving(step.find<Points>("moving").value_or(Points())),
      type(step.get<std::string>("type")) {
  const std::size_t pairs = std::min(fixed.size(), moving.size());
  for (Points* points : {&fixed, &moving}) {
    points->resize(pairs);
    for (glm::dvec3& point : *points) point = source.position(point);
  }
}

glm::dmat4 LandmarkPairs::fit() const {
  if (fixed.empty()) return glm::dmat4(1);
  const LandmarkModel scaled = type == "affine" ? LandmarkModel::Affine : LandmarkModel::Similarity;
  return fitLandmarks(fixed, moving, type == "rigid" ? LandmarkModel::Rigid : scaled);
}

double LandmarkPairs::rmsError() const {
  const glm::dmat4 back = glm::inverse(fit());
  double squares = 0;
  for (std::size_t i = 0; i < fixed.size(); ++i)
    squares += std::pow(glm::distance(glm::dvec3(back * glm::dvec4(moving[i], 1)), fixed[i]), 2);
  return std::sqrt(squares / static_cast<double>(fixed.size()));
}

}  // namespace vxs
