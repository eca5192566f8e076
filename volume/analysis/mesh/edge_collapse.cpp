#include "volume/analysis/mesh/edge_collapse.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vxs {
namespace {

/// Whether a triangle of the merged vertex is fit to replace one of `old`. Both have the corners
/// `a` and `b`.
bool isFitTriangle(const glm::dvec3& merged, const glm::dvec3& old, const glm::dvec3& a,
                   const glm::dvec3& b) {
  constexpr double kLeastCosine = 0.5;
  constexpr double kSliver = 0.01;
  const auto squared = [](const glm::dvec3& v) { return glm::dot(v, v); };
  const glm::dvec3 before = glm::cross(a - old, b - old);
  const glm::dvec3 after = glm::cross(a - merged, b - merged);
  // The squared ratio of the area to the squared sides, which is 1 / 12 at best.
  const auto shape = [&](const glm::dvec3& normal, const glm::dvec3& apex) {
    const double sides = squared(a - apex) + squared(b - apex) + squared(a - b);
    return squared(normal) / (sides * sides);
  };
  const double agreement = glm::dot(before, after);
  return agreement > 0 &&
         agreement * agreement > kLeastCosine * kLeastCosine * squared(before) * squared(after) &&
         (shape(after, merged) > kSliver * kSliver || shape(after, merged) > shape(before, old));
}

}  // namespace

EdgeCollapse::EdgeCollapse(const HalfEdgeMesh& mesh, Index edge) : mesh_(mesh), edge_(edge) {
  for (const Index side : {edge, mesh.twin(edge)}) {
    firstOfTarget_ = count_;
    const Index last = HalfEdgeMesh::next(mesh.twin(side));
    for (Index own = mesh.twin(HalfEdgeMesh::previous(side)); own != last;
         own = mesh.twin(HalfEdgeMesh::previous(own))) {
      if (count_ == kMaxValence) {
        count_ = 0;
        return;
      }
      ring_[count_++] = mesh.target(own);
    }
  }
}

bool EdgeCollapse::staysManifold() const {
  const auto ofOrigin = ring().first(firstOfTarget_);
  const auto ofTarget = ring().subspan(firstOfTarget_);
  // A tip of valence 3 would leave two triangles folded into a fin.
  return std::ranges::find_first_of(ofOrigin, ofTarget) == ofOrigin.end() &&
         mesh_.valence(ofOrigin.front()) > 3 && mesh_.valence(ofTarget.front()) > 3;
}

std::optional<Vec3> EdgeCollapse::position(const glm::dvec3& spacing) const {
  if (count_ == 0 || !staysManifold()) return std::nullopt;
  // The target is the origin of the coordinates.
  const Vec3 base = mesh_.position(mesh_.target(edge_));
  const auto pointOf = [&](Index vertex) {
    const Vec3 step = mesh_.position(vertex) - base;
    return spacing * glm::dvec3(step.x, step.y, step.z);
  };
  const glm::dvec3 origin = pointOf(mesh_.origin(edge_));
  std::array<glm::dvec3, kMaxValence + 1> points{};
  glm::dvec3 centroid(0);
  for (int i = 0; i < count_; ++i) centroid += points[i] = pointOf(ring_[i]);
  points[count_] = points[0];
  centroid /= count_;

  // Moving to x sweeps the volume (normal . x - height) / 6 over each old triangle.
  glm::dmat3 quadric(0);
  glm::dvec3 pull(0);
  glm::dvec3 normals(0);
  double heights = 0;
  const auto add = [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    const glm::dvec3 normal = glm::cross(b - a, c - a);
    quadric += glm::outerProduct(normal, normal);
    pull += glm::dot(normal, a) * normal;
    normals += normal;
    heights += glm::dot(normal, a);
  };
  const auto oldApex = [&](int i) { return i < firstOfTarget_ ? origin : glm::dvec3(0); };
  for (int i = 0; i < count_; ++i) add(oldApex(i), points[i], points[i + 1]);
  add(origin, glm::dvec3(0), points[0]);
  add(glm::dvec3(0), origin, points[firstOfTarget_]);

  // A weak pull towards the centroid settles the directions in which the surface is flat. Where
  // that spoils a triangle, a strong pull towards the middle of the edge may not.
  const double trace = quadric[0][0] + quadric[1][1] + quadric[2][2];
  for (const auto& [stiffness, anchor] :
       {std::pair{1e-3 * trace, centroid}, {trace, origin / 2.0}}) {
    const glm::dmat3 inverse = glm::inverse(quadric + glm::dmat3(stiffness));
    const glm::dvec3 best = inverse * (pull + stiffness * anchor);
    const glm::dvec3 easiest = inverse * normals;
    const glm::dvec3 merged =
        best + (heights - glm::dot(normals, best)) / glm::dot(normals, easiest) * easiest;
    int fit = 0;
    while (fit < count_ && isFitTriangle(merged, oldApex(fit), points[fit], points[fit + 1])) ++fit;
    const glm::vec3 step(merged / spacing);
    if (fit == count_) return base + Vec3{step.x, step.y, step.z};
  }
  return std::nullopt;
}

}  // namespace vxs
