#include "volume/analysis/mesh/half_edges.hpp"

#include <tbb/parallel_for.h>
#include <utility>

namespace vxs {

HalfEdgeMesh::HalfEdgeMesh(Mesh mesh)
    : positions_(std::move(mesh.vertices)),
      triangles_(std::move(mesh.triangles)),
      source_{mesh.sources.front().label},
      twins_(3 * triangles_.size()),
      outgoing_(positions_.size(), kNone),
      lastMerged_(positions_.size(), kNone),
      removals_(positions_.size()) {
  std::vector<Index> earlier(twins_.size());  // links the half-edges of each vertex into a list
  for (Index edge = 0; edge < twins_.size(); ++edge)
    earlier[edge] = std::exchange(outgoing_[origin(edge)], edge);
  tbb::parallel_for(std::size_t{0}, triangles_.size(), [&](std::size_t triangle) {
    for (auto edge = static_cast<Index>(3 * triangle); edge < 3 * triangle + 3; ++edge) {
      Index back = outgoing_[target(edge)];
      while (target(back) != origin(edge)) back = earlier[back];
      twins_[edge] = back;
    }
  });
}

int HalfEdgeMesh::valence(Index vertex) const {
  int count = 0;
  forEachEdge(vertex, [&](Index /*edge*/) { ++count; });
  return count;
}

void HalfEdgeMesh::link(Index a, Index b) {
  twins_[a] = b;
  twins_[b] = a;
}

// The two triangles of a collapsed edge keep their corners and their twins, from which `split`
// finds the way back.
void HalfEdgeMesh::collapse(Index edge, Vec3 position, std::uint64_t time) {
  const Index removed = origin(edge);
  const Index kept = target(edge);
  const Index back = twin(edge);
  forEachEdge(removed, [&](Index own) {
    if (own != edge && own != next(back)) triangles_[own / 3][own % 3] = kept;
  });
  for (const Index side : {edge, back}) {
    const Index inward = twin(next(side));
    link(inward, twin(previous(side)));
    outgoing_[origin(inward)] = inward;
    outgoing_[kept] = twin(inward);
  }
  outgoing_[removed] = kNone;
  removals_[removed] = {time, edge, lastMerged_[kept], positions_[kept]};
  lastMerged_[kept] = removed;
  positions_[kept] = position;
}

void HalfEdgeMesh::split(Index vertex) {
  const Index removed = lastMerged_[vertex];
  const Removal& removal = removals_[removed];
  const Index back = twin(removal.edge);
  for (const Index side : {next(removal.edge), previous(removal.edge), next(back), previous(back)})
    link(side, twin(side));
  outgoing_[removed] = removal.edge;
  outgoing_[vertex] = back;
  forEachEdge(removed, [&](Index own) { triangles_[own / 3][own % 3] = removed; });
  positions_[vertex] = removal.targetPosition;
  lastMerged_[vertex] = removal.earlier;
}

std::uint64_t HalfEdgeMesh::timeOfLastCollapse(Index vertex) const {
  return lastMerged_[vertex] != kNone ? removals_[lastMerged_[vertex]].time : 0;
}

void HalfEdgeMesh::undoCollapseInto(Index vertex, const std::function<void(Index)>& restored) {
  if (lastMerged_[vertex] == kNone) return;
  for (std::vector<Index> waiting{vertex}; !waiting.empty();) {
    const Index own = waiting.back();
    Index latest = own;
    forEachEdge(own, [&](Index edge) {
      if (timeOfLastCollapse(target(edge)) > timeOfLastCollapse(latest)) latest = target(edge);
    });
    if (latest != own) {
      waiting.push_back(latest);
      continue;
    }
    restored(own);
    restored(lastMerged_[own]);
    split(own);
    waiting.pop_back();
  }
}

Mesh HalfEdgeMesh::compacted(std::vector<Index>& numbers) const {
  Mesh mesh;
  numbers.clear();
  std::vector<Index> places(positions_.size(), kNone);
  for (Index vertex = 0; vertex < vertexCount(); ++vertex) {
    if (!isAlive(vertex)) continue;
    places[vertex] = static_cast<Index>(numbers.size());
    numbers.push_back(vertex);
    mesh.vertices.push_back(positions_[vertex]);
  }
  mesh.sources.assign(numbers.size(), source_);
  for (const auto& [a, b, c] : triangles_) {
    // A collapsed triangle still has the removed vertex as a corner.
    if (const Triangle own{places[a], places[b], places[c]}; std::ranges::max(own) != kNone)
      mesh.triangles.push_back(own);
  }
  return mesh;
}

}  // namespace vxs
