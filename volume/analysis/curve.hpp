#pragma once

#include <glm/vec3.hpp>
#include <vector>

namespace vxs {

/// A natural cubic spline through some points, parametrised by its arc length.
class Curve {
 public:
  /// A place on the curve, with right-handed unit axes. The frames along the curve are
  /// rotation-minimising: they do not twist about the tangent.
  struct Frame {
    glm::dvec3 position;
    glm::dvec3 tangent;
    glm::dvec3 normal;
    glm::dvec3 binormal;
  };

  /// Throws a `UsageError` unless there are two different points. The first frame's binormal is as
  /// near to `viewNormal` as it can be, so a curve drawn in a slice keeps its normal in that slice.
  explicit Curve(std::vector<glm::dvec3> points, const glm::dvec3& viewNormal = {0, 0, 1});

  double length() const { return distances_.back(); }
  /// The frame at `distance` from the first point, which is clamped to the curve.
  Frame at(double distance) const;
  /// Closely spaced frames from the first point to the last.
  const std::vector<Frame>& frames() const { return frames_; }

 private:
  std::vector<Frame> frames_;
  std::vector<double> distances_;
};

}  // namespace vxs
