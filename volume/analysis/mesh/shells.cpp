#include "volume/analysis/mesh/shells.hpp"

#include <glm/geometric.hpp>
#include <numeric>

namespace vxs {

MeshShells::MeshShells(const Mesh& mesh) : roots_(mesh.vertices.size()) {
  std::iota(roots_.begin(), roots_.end(), 0);
  const auto root = [&](std::uint32_t vertex) {
    while (roots_[vertex] != vertex) vertex = roots_[vertex] = roots_[roots_[vertex]];
    return vertex;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    for (const std::uint32_t other : {b, c}) roots_[root(other)] = root(a);
  }
  for (std::uint32_t vertex = 0; vertex < roots_.size(); ++vertex) roots_[vertex] = root(vertex);
  volumes_ = volumesOf(mesh);
}

void MeshShells::restoreVolumes(Mesh& mesh, int steps) const {
  std::vector<glm::dvec3>& at = mesh.vertices;
  for (int step = 0; step < steps; ++step) {
    std::vector<glm::dvec3> gains(at.size());  // gradient of the volume at each vertex
    for (const auto& [a, b, c] : mesh.triangles) {
      const glm::dvec3 gain = glm::cross(at[b] - at[a], at[c] - at[a]) / 6.0;
      for (const std::uint32_t vertex : {a, b, c}) gains[vertex] += gain;
    }
    std::vector<double> areas(at.size());
    for (std::size_t i = 0; i < at.size(); ++i) areas[roots_[i]] += glm::length(gains[i]);
    const std::vector<double> present = volumesOf(mesh);
    for (std::size_t i = 0; i < at.size(); ++i) {
      const std::uint32_t shell = roots_[i];
      if (glm::length(gains[i]) > 0)
        at[i] += (volumes_[shell] - present[shell]) / areas[shell] * glm::normalize(gains[i]);
    }
  }
}

std::vector<double> MeshShells::volumesOf(const Mesh& mesh) const {
  const std::vector<glm::dvec3>& at = mesh.vertices;
  std::vector<double> volumes(at.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const glm::dvec3 apex = at[of(a)];
    volumes[of(a)] += glm::dot(at[a] - apex, glm::cross(at[b] - apex, at[c] - apex)) / 6;
  }
  return volumes;
}

}  // namespace vxs
