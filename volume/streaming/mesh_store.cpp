#include "volume/streaming/mesh_store.hpp"

namespace vxs {
namespace {

using Triangle = std::array<std::uint32_t, 3>;

}  // namespace

void MeshStore::add(Level label, MeshPart part) {
  const std::size_t vertexBytes = std::span(part.mesh.vertices).size_bytes();
  const std::size_t triangleBytes = std::span(part.mesh.triangles).size_bytes();
  if (vertexBytes + triangleBytes <= bytesLeft_) {
    bytesLeft_ -= vertexBytes + triangleBytes;
    entries_[label].push_back({std::move(part), {0, vertexBytes}, {0, triangleBytes}});
  } else {
    entries_[label].push_back(
        {{{}, part.repeated}, file_.put(part.mesh.vertices), file_.put(part.mesh.triangles)});
  }
}

void MeshStore::forEachPart(Level label, const Surfaces::PartVisitor& visit) const {
  for (const auto& [part, vertices, triangles] : entries_.at(label)) {
    if (part.mesh.triangles.empty()) {
      visit({file_.get<glm::dvec3>(vertices), file_.get<Triangle>(triangles)}, part.repeated);
    } else {
      visit(part.mesh, part.repeated);
    }
  }
}

Surfaces MeshStore::surfaces() const {
  Surfaces all;
  for (const auto& [label, entries] : entries_) {
    all.labels.push_back(label);
    all.triangles += trianglesOf(label);
    for (const Entry& entry : entries)
      all.vertices += entry.vertices.bytes / sizeof(glm::dvec3) - entry.part.repeated;
  }
  all.forEachPart = std::bind_front(&MeshStore::forEachPart, this);
  return all;
}

std::uint64_t MeshStore::trianglesOf(Level label) const {
  std::uint64_t count = 0;
  for (const Entry& entry : entries_.at(label)) count += entry.triangles.bytes / sizeof(Triangle);
  return count;
}

Mesh MeshStore::extract(Level label) {
  Mesh whole;
  whole.triangles.reserve(trianglesOf(label));
  forEachPart(label, [&](const Mesh& part, std::size_t repeated) {
    const auto first = static_cast<std::uint32_t>(whole.vertices.size() - repeated);
    std::ranges::copy(std::span(part.vertices).subspan(repeated),
                      std::back_inserter(whole.vertices));
    for (const auto& [a, b, c] : part.triangles)
      whole.triangles.push_back({first + a, first + b, first + c});
  });
  for (const auto& [part, vertices, triangles] : entries_.at(label))
    bytesLeft_ += part.mesh.triangles.empty() ? 0 : vertices.bytes + triangles.bytes;
  entries_.erase(label);
  return whole;
}

}  // namespace vxs
