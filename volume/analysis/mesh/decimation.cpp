#include "volume/analysis/mesh/decimation.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_sort.h>
#include <numeric>
#include <utility>
#include "volume/analysis/mesh/edge_collapse.hpp"
#include "volume/analysis/mesh/intersections.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs {
namespace {

using kernels::Index;

/// A shell keeps at least this many triangles, so that a small particle keeps a shape.
constexpr std::int64_t kFewestTriangles = 24;
/// The vertices that one thread takes at a time.
constexpr std::size_t kPatchVertices = 8192;

/// Renumbers the vertices along a Morton curve, so that any run of them is a compact patch, and
/// sorts the triangles to match, so that neighbours lie together in memory.
Mesh inMortonOrder(Mesh mesh) {
  const auto spread = [](float coordinate) {
    auto bits = static_cast<std::uint32_t>(std::max(coordinate, 0.F) / 4) & 0x3FF;
    for (const auto& [shift, mask] :
         {std::pair{16, 0x30000FFU}, {8, 0x300F00FU}, {4, 0x30C30C3U}, {2, 0x9249249U}})
      bits = (bits | bits << shift) & mask;
    return std::uint64_t{bits};
  };
  std::vector<std::uint64_t> keys(mesh.vertices.size());
  tbb::parallel_for(std::size_t{0}, keys.size(), [&](std::size_t vertex) {
    const Vec3 at = mesh.vertices[vertex];
    keys[vertex] = (spread(at.x) | spread(at.y) << 1 | spread(at.z) << 2) << 32 | vertex;
  });
  tbb::parallel_sort(keys);
  Mesh sorted{std::vector<Vec3>(keys.size()), std::vector<Triangle>(mesh.triangles.size()),
              std::move(mesh.sources)};
  std::vector<Index> numbers(keys.size());
  for (Index place = 0; place < keys.size(); ++place) {
    numbers[static_cast<Index>(keys[place])] = place;
    sorted.vertices[place] = mesh.vertices[static_cast<Index>(keys[place])];
  }
  std::vector<Index> starts(keys.size() + 1);
  for (const Triangle& corners : mesh.triangles) ++starts[numbers[corners[0]] + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto& [a, b, c] : mesh.triangles)
    sorted.triangles[starts[numbers[a]]++] = {numbers[a], numbers[b], numbers[c]};
  return sorted;
}

/// Returns the shell of each vertex, numbered from 0, and each shell's triangles.
std::pair<std::vector<Index>, std::vector<std::int64_t>> shellsOf(const Mesh& mesh) {
  std::vector<Index> shells(mesh.vertices.size());
  std::iota(shells.begin(), shells.end(), 0);
  const kernels::UnionFind forest{shells.data()};
  tbb::parallel_for(std::size_t{0}, mesh.triangles.size(), [&](std::size_t triangle) {
    const auto& [a, b, c] = mesh.triangles[triangle];
    forest.join(a, b);  // the other triangles join each vertex to the rest
    forest.join(a, c);
  });
  Index count = 0;  // a parent comes before its children, so it has its number by then
  for (Index vertex = 0; vertex < shells.size(); ++vertex)
    shells[vertex] = shells[vertex] == vertex ? count++ : shells[shells[vertex]];
  std::vector<std::int64_t> triangles(count);
  for (const Triangle& corners : mesh.triangles) ++triangles[shells[corners[0]]];
  return {std::move(shells), std::move(triangles)};
}

/// Collapses edges in passes. Each pass ranks the vertices by their cheapest edge, and takes the
/// cheaper half. Patches of vertices run in parallel, and the edges between patches run last.
class Decimator {
 public:
  Decimator(Mesh mesh, const glm::dvec3& spacing)
      : Decimator(shellsOf(mesh), std::move(mesh), spacing) {}

  /// Collapses up to `wanted` edges, each of which removes two triangles, and reports each pass's.
  void collapse(std::int64_t wanted, const std::function<void(std::int64_t)>& report) {
    std::vector<Index> living(vertices_.size());
    std::iota(living.begin(), living.end(), 0);
    for (bool isStalling = false; wanted > 0;) {
      std::erase_if(living, [&](Index vertex) { return !mesh_.isAlive(vertex); });
      ++pass_;
      const std::vector<Candidate> ranked = rank(living);
      const Cut cut = cutFor(ranked, isStalling ? 1 : 0.5, isStalling ? INT64_MAX : 3 * wanted);
      const std::int64_t done = runPass(ranked, cut, wanted);
      wanted -= done;
      report(done);
      if (isStalling && done <= std::ssize(living) / 1000) return;
      isStalling = done <= cut.count / 32;
    }
  }

  /// Undoes collapses until no triangles intersect, and returns the mesh. The vertices of
  /// intersecting triangles take part in no more collapses.
  Mesh untangled(const ExecutionContext& context) {
    std::vector<Index> numbers;
    std::vector<std::uint8_t> restored;
    for (;;) {
      Mesh mesh = mesh_.compacted(numbers);
      const std::vector<std::uint8_t> flagged = intersecting(context, mesh, numbers, restored);
      restored.assign(vertices_.size(), 0);
      bool any = false;
      for (std::size_t i = 0; i < flagged.size(); ++i) {
        if (flagged[i] == 0) continue;
        vertices_[numbers[i]].isFrozen = true;
        if (restored[numbers[i]] != 0) continue;
        mesh_.undoCollapseInto(numbers[i], [&](Index vertex) {
          restored[vertex] = 1;
          any = true;
        });
      }

      if (!any) return mesh;
    }
  }

 private:
  struct Vertex {
    /// The sum of the outer products of its triangles' normals, which are twice their areas long.
    Vec3 squares;
    Vec3 products;
    float refusedUpTo = -1;  ///< Its edges up to this cost were tried, and may not collapse.
    Index patch = 0;
    std::uint16_t mergedInPass = 0;
    bool isFrozen = false;
  };
  struct Candidate {
    std::uint64_t key = 0;  ///< The cost's bits, and a hash that scatters equal costs.
    Index vertex = 0;
  };
  /// The candidates of a pass are the `count` with keys up to `limit`.
  struct Cut {
    std::uint64_t limit = 0;
    std::int64_t count = 0;
  };
  static constexpr std::uint64_t kNoEdge = ~std::uint64_t{0};
  static constexpr Index kAnyPatch = ~Index{0};
  enum class Outcome { Collapsed, Skipped, Deferred };

  Decimator(std::pair<std::vector<Index>, std::vector<std::int64_t>> shells, Mesh&& mesh,
            const glm::dvec3& spacing)
      : mesh_(std::move(mesh)),
        spacing_(spacing / smallestOf(spacing)),
        vertices_(mesh_.vertexCount()),
        shells_(std::move(shells.first)),
        spareTriangles_(std::move(shells.second)),
        shellVertices_(spareTriangles_.size()) {
    for (std::int64_t& triangles : spareTriangles_) triangles -= kFewestTriangles;
    for (const Index shell : shells_) spareTriangles_[shell] -= 2;
  }

  Vec3 along(Index from, Index to) const {
    const Vec3 step = mesh_.position(to) - mesh_.position(from);
    const glm::vec3 scale(spacing_);
    return {scale.x * step.x, scale.y * step.y, scale.z * step.z};
  }

  /// Estimates the squared volume that a collapse sweeps, at the best point of the edge. A small
  /// term for the length makes flat faces collapse evenly.
  float costOf(Index from, Index to) const {
    const Vec3 d = along(from, to);
    const auto swept = [&](const Vertex& end) {
      return std::max(dot(end.squares, {d.x * d.x, d.y * d.y, d.z * d.z}) +
                          2 * dot(end.products, {d.y * d.z, d.x * d.z, d.x * d.y}),
                      0.F);
    };
    const float a = swept(vertices_[from]);
    const float b = swept(vertices_[to]);
    const float length = dot(d, d);
    return a * (b / (a + b + 1e-20F)) + 1e-5F * length * length * length;
  }

  void updateQuadric(Index vertex) {
    Vec3 squares;
    Vec3 products;
    mesh_.forEachEdge(vertex, [&](Index edge) {
      const Vec3 n = cross(along(vertex, mesh_.target(edge)),
                           along(vertex, mesh_.origin(HalfEdgeMesh::previous(edge))));
      squares = squares + Vec3{n.x * n.x, n.y * n.y, n.z * n.z};
      products = products + Vec3{n.y * n.z, n.x * n.z, n.x * n.y};
    });
    vertices_[vertex].squares = squares;
    vertices_[vertex].products = products;
  }

  /// The cheapest untried edge of a vertex, and its cost, which is infinite if there is none.
  /// Neighbours that are frozen, or that fail `isFree`, are left out.
  template <typename IsFree>
  std::pair<Index, float> cheapestEdge(Index vertex, const IsFree& isFree) const {
    std::pair<Index, float> best{0, HUGE_VALF};
    mesh_.forEachEdge(vertex, [&](Index edge) {
      const Index other = mesh_.target(edge);
      if (vertices_[other].isFrozen || !isFree(other)) return;
      const float cost = costOf(vertex, other);
      if (cost > vertices_[vertex].refusedUpTo && cost < best.second) best = {edge, cost};
    });
    return best;
  }

  /// The triangles that a vertex's shell may still lose. Each living vertex accounts for two.
  std::int64_t spareAt(Index vertex) const {
    return spareTriangles_[shells_[vertex]] + 2 * shellVertices_[shells_[vertex]];
  }

  std::vector<Candidate> rank(const std::vector<Index>& living) {
    std::ranges::fill(shellVertices_, 0);
    for (const Index vertex : living) ++shellVertices_[shells_[vertex]];
    const std::size_t shift = pass_ % 2 * kPatchVertices / 2;
    tbb::parallel_for(std::size_t{0}, living.size(), [&](std::size_t i) {
      updateQuadric(living[i]);
      vertices_[living[i]].patch = static_cast<Index>((i + shift) / kPatchVertices);
    });
    std::vector<Candidate> ranked(living.size());
    tbb::parallel_for(std::size_t{0}, living.size(), [&](std::size_t i) {
      const Index vertex = living[i];
      const float cost = cheapestEdge(vertex, [](Index /*other*/) { return true; }).second;
      const bool mayGo = std::isfinite(cost) && !vertices_[vertex].isFrozen && spareAt(vertex) > 0;
      ranked[i] = {
          mayGo ? std::uint64_t{kernels::bitsOf(cost)} << 32 | (vertex * 2654435761U) : kNoEdge,
          vertex};
    });
    return ranked;
  }

  /// Takes the cheapest `share` of the vertices that have an edge left, or the `most` cheapest.
  static Cut cutFor(const std::vector<Candidate>& ranked, double share, std::int64_t most) {
    std::vector<std::uint64_t> keys;
    keys.reserve(ranked.size());
    for (const Candidate& candidate : ranked) {
      if (candidate.key != kNoEdge) keys.push_back(candidate.key);
    }
    if (keys.empty()) return {};
    const std::int64_t count =
        std::min<std::int64_t>(std::llround(share * static_cast<double>(keys.size())), most);
    std::ranges::nth_element(keys, keys.begin() + count - 1);
    return {keys[count - 1], count};
  }

  /// Collapses the vertex's cheapest allowed edge of a cost up to `limit`. It defers a collapse
  /// that would touch a vertex outside `patch`.
  Outcome tryVertex(Index vertex, float limit, Index patch, std::uint64_t time) {
    const auto isInPatch = [&](Index other) {
      return patch == kAnyPatch || vertices_[other].patch == patch;
    };
    const auto isFree = [&](Index other) {
      return vertices_[other].mergedInPass != static_cast<std::uint16_t>(pass_);
    };
    if (!mesh_.isAlive(vertex) || !isFree(vertex)) return Outcome::Skipped;
    bool isInside = true;
    mesh_.forEachEdge(vertex, [&](Index edge) { isInside &= isInPatch(mesh_.target(edge)); });
    while (isInside) {
      const auto [edge, cost] = cheapestEdge(vertex, isFree);
      if (cost > limit) return Outcome::Skipped;
      const EdgeCollapse collapse(mesh_, edge);
      if (!std::ranges::all_of(collapse.ring(), isInPatch)) break;
      vertices_[vertex].refusedUpTo = cost;
      const std::optional<Vec3> position = collapse.position(spacing_);
      if (!position) continue;
      Vertex& kept = vertices_[mesh_.target(edge)];
      kept.mergedInPass = static_cast<std::uint16_t>(pass_);
      kept.refusedUpTo = -1;
      for (const Index other : collapse.ring()) vertices_[other].refusedUpTo = -1;
      mesh_.collapse(edge, *position, time);
      return Outcome::Collapsed;
    }
    return Outcome::Deferred;
  }

  std::int64_t runPass(const std::vector<Candidate>& ranked, Cut cut, std::int64_t wanted) {
    if (cut.count == 0) return 0;
    const float cost = kernels::floatOf(static_cast<std::uint32_t>(cut.limit >> 32));
    const std::uint64_t start = std::uint64_t{pass_} << 33;
    std::vector<std::vector<Candidate>> deferred(vertices_[ranked.back().vertex].patch + 1);
    std::atomic<std::int64_t> done = 0;
    tbb::parallel_for(std::size_t{0}, deferred.size(), [&](std::size_t patch) {
      const auto patchOf = [&](const Candidate& candidate) {
        return std::size_t{vertices_[candidate.vertex].patch};
      };
      std::vector<Candidate> own;
      std::ranges::copy_if(std::ranges::equal_range(ranked, patch, {}, patchOf),
                           std::back_inserter(own),
                           [&](const Candidate& candidate) { return candidate.key <= cut.limit; });
      std::ranges::sort(own, {}, &Candidate::key);
      const std::int64_t quota = std::ssize(own) * wanted / cut.count;
      std::int64_t count = 0;
      for (const Candidate& candidate : own) {
        // A pass merges each vertex at most once, so only a small shell can reach its fewest.
        const bool isSmall = spareAt(candidate.vertex) < shellVertices_[shells_[candidate.vertex]];
        const Outcome outcome =
            count == quota || isSmall
                ? Outcome::Deferred
                : tryVertex(candidate.vertex, cost, static_cast<Index>(patch), start + count);
        if (outcome == Outcome::Deferred) deferred[patch].push_back(candidate);
        count += outcome == Outcome::Collapsed ? 1 : 0;
      }
      done += count;
    });
    std::vector<Candidate> rest;
    for (const std::vector<Candidate>& own : deferred)
      rest.insert(rest.end(), own.begin(), own.end());
    std::ranges::sort(rest, {}, &Candidate::key);
    std::int64_t count = done;
    for (const auto& [key, vertex] : rest) {
      if (count == wanted) break;
      if (spareAt(vertex) <= 0 ||
          tryVertex(vertex, cost, kAnyPatch, start + kPatchVertices + count) != Outcome::Collapsed)
        continue;
      --shellVertices_[shells_[vertex]];
      ++count;
    }
    return count;
  }

  /// Flags the corners of intersecting triangles in `mesh`, whose vertices have `numbers` here.
  /// Unless `restored` is empty, only triangles with one of its vertices can be at fault.
  static std::vector<std::uint8_t> intersecting(const ExecutionContext& context, const Mesh& mesh,
                                                const std::vector<Index>& numbers,
                                                const std::vector<std::uint8_t>& restored) {
    glm::dvec3 cubes(0);  // the mean of the cubes gives the large triangles their due
    for (const auto& [a, b, c] : mesh.triangles) {
      const auto [low, high] = kernels::Bounds{mesh.vertices[a], mesh.vertices[a]}
                                   .with(mesh.vertices[b])
                                   .with(mesh.vertices[c]);
      const glm::dvec3 size(high.x - low.x, high.y - low.y, high.z - low.z);
      cubes += size * size * size / static_cast<double>(mesh.triangles.size());
    }
    const auto cell = [&](int axis) {
      return static_cast<float>(1 + 1.5 * std::cbrt(cubes[axis]));
    };
    std::vector<std::uint8_t> moved;
    for (std::size_t i = 0; i < numbers.size() && !restored.empty(); ++i)
      moved.push_back(restored[numbers[i]]);
    const EngineMesh held(context.engine, mesh);
    return IntersectionFinder(context, held, held.vertices, {cell(0), cell(1), cell(2)})
        .find(Scratch(context.engine, moved).address())
        .read();
  }

  HalfEdgeMesh mesh_;
  glm::dvec3 spacing_;

  std::vector<Vertex> vertices_;
  std::vector<Index> shells_;
  std::vector<std::int64_t> spareTriangles_;  ///< For each shell, less two for each first vertex.
  std::vector<std::int64_t> shellVertices_;
  std::uint32_t pass_ = 0;
};

/// Advances `progress` by the number of triangles.
Mesh decimated(Mesh mesh, double share, const glm::dvec3& spacing, Progress& progress) {
  const auto goal = static_cast<std::int64_t>(share * static_cast<double>(mesh.triangles.size()));
  std::int64_t triangles = std::ssize(mesh.triangles);
  const auto engine = cpu::makeEngine();
  Progress checking(&progress);
  Decimator decimator(inMortonOrder(std::move(mesh)), spacing);
  // Intersections are rare, so it is cheapest to find them afterwards and undo their collapses.
  // Other edges then make up the number in smaller strides, as an undo may take back much.
  constexpr int kMostSetbacks = 4;
  std::int64_t stride = triangles;
  Mesh best;
  for (int setbacks = 0; setbacks < kMostSetbacks; stride = triangles / 16) {
    decimator.collapse((std::min(stride, triangles - goal) + 1) / 2, [&](std::int64_t edges) {
      progress.advance(2 * static_cast<double>(edges) / (1 - share));
    });
    Mesh result = decimator.untangled({*engine, checking});
    const std::int64_t before = std::exchange(triangles, std::ssize(result.triangles));
    if (triangles - goal <= goal / 200) return result;
    setbacks += triangles >= before - before / 1000 ? 1 : 0;
    if (best.triangles.empty() || triangles < std::ssize(best.triangles)) best = std::move(result);
  }
  return best;
}

}  // namespace

void decimate(std::map<Level, MeshPart>& meshes, double share, const glm::dvec3& spacing,
              Progress& progress) {
  if (share >= 1) return;
  double triangles = 0;
  for (const auto& [label, part] : meshes)
    triangles += static_cast<double>(part.mesh.triangles.size());
  progress.restart(triangles);
  tbb::parallel_for_each(meshes, [&](auto& entry) {
    entry.second.mesh = decimated(std::move(entry.second.mesh), share, spacing, progress);
  });
}

}  // namespace vxs
