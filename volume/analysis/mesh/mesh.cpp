#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {

std::map<Level, MeshPart> splitByLabel(MeshPart whole) {
  const Mesh& mesh = whole.mesh;
  std::map<Level, MeshPart> parts;
  if (mesh.triangles.empty()) return parts;
  const Level first = mesh.sources.front().label;
  if (std::ranges::all_of(mesh.sources,
                          [&](const VertexSource& source) { return source.label == first; })) {
    parts[first] = std::move(whole);
    return parts;
  }
  std::vector<MeshPart*> partOf(kMaxLevel + 1);
  std::vector<kernels::Index> numbers(mesh.vertices.size());
  for (std::size_t vertex = 0; vertex < numbers.size(); ++vertex) {
    const VertexSource& source = mesh.sources[vertex];
    MeshPart*& part = partOf[source.label];
    if (part == nullptr) part = &parts[source.label];
    numbers[vertex] = static_cast<kernels::Index>(part->mesh.vertices.size());
    part->mesh.vertices.push_back(mesh.vertices[vertex]);
    part->mesh.sources.push_back(source);
    part->repeated += vertex < whole.repeated ? 1 : 0;
  }
  for (const auto& [a, b, c] : mesh.triangles)
    partOf[mesh.sources[a].label]->mesh.triangles.push_back({numbers[a], numbers[b], numbers[c]});
  std::erase_if(parts, [](const auto& entry) { return entry.second.mesh.triangles.empty(); });
  return parts;
}

void append(Mesh& whole, const Mesh& part, std::size_t repeated) {
  const auto first = static_cast<kernels::Index>(whole.vertices.size() - repeated);
  const auto skipped = static_cast<std::ptrdiff_t>(repeated);
  whole.vertices.insert(whole.vertices.end(), part.vertices.begin() + skipped, part.vertices.end());
  whole.sources.insert(whole.sources.end(), part.sources.begin() + skipped, part.sources.end());
  for (const auto& [a, b, c] : part.triangles)
    whole.triangles.push_back({first + a, first + b, first + c});
}

Scratch<Vec3> copyOf(const ExecutionContext& context, const Scratch<Vec3>& points) {
  Scratch<Vec3> copy(context.engine, points.count());
  runOnEach(context, points.count(), kernels::CopyElement<Vec3>{points.address(), copy.address()});
  return copy;
}

}  // namespace vxs
