#include "volume/streaming/mesh_store.hpp"

namespace vxs {

void MeshStore::add(Level label, MeshPart part) {
  const auto& [vertices, triangles, sources] = part.mesh;
  Entry entry{{{}, part.repeated},
              {0, std::span(vertices).size_bytes()},
              {0, std::span(triangles).size_bytes()},
              {0, std::span(sources).size_bytes()}};
  if (entry.bytes() <= bytesLeft_) {
    bytesLeft_ -= entry.bytes();
    entry.part = std::move(part);
  } else {
    entry = {entry.part, file_.put(vertices), file_.put(triangles), file_.put(sources)};
  }
  entries_[label].push_back(std::move(entry));
}

void MeshStore::forEachPart(Level label, const Surfaces::PartVisitor& visit) const {
  for (const auto& [part, vertices, triangles, sources] : entries_.at(label)) {
    if (part.mesh.triangles.empty()) {
      visit({file_.get<Vec3>(vertices), file_.get<Triangle>(triangles),
             file_.get<VertexSource>(sources)},
            part.repeated);
    } else {
      visit(part.mesh, part.repeated);
    }
  }
}

Surfaces MeshStore::surfaces() const {
  Surfaces all;
  for (const auto& [label, entries] : entries_) {
    for (Surfaces::Counts& counts = all.labels[label]; const Entry& entry : entries) {
      counts.vertices += entry.vertices.bytes / sizeof(Vec3) - entry.part.repeated;
      counts.triangles += entry.triangles.bytes / sizeof(Triangle);
    }
  }
  all.forEachPart = std::bind_front(&MeshStore::forEachPart, this);
  return all;
}

void MeshStore::moveInto(Mesh& whole, Level label) {
  forEachPart(label,
              [&](const Mesh& part, std::size_t repeated) { append(whole, part, repeated); });
  for (const Entry& entry : entries_.at(label))
    bytesLeft_ += entry.part.mesh.triangles.empty() ? 0 : entry.bytes();
  entries_.erase(label);
}

}  // namespace vxs
