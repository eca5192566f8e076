// Marching cubes on labels. A cube's corners are numbered by the bits x, y, z. The surface crosses
// each edge between a corner inside the label and one outside. The case table is derived from one
// rule for faces, so two cubes always agree on the face between them.

#include <algorithm>
#include <glm/matrix.hpp>
#include <unordered_map>

#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {
namespace {

/// A cube edge that the surface crosses, given by its inside corner and its axis.
struct Crossing {
  int corner = 0;
  int axis = 0;

  friend auto operator<=>(const Crossing&, const Crossing&) = default;
};

struct Loop {
  std::vector<Crossing> crossings;
  /// Whether the loop needs a centre vertex, as every fan would put an edge in a cube face.
  bool needsCentre = false;
};

bool shareAFace(const Crossing& a, const Crossing& b) {
  const int fixed = 7 & ~(1 << a.axis) & ~(1 << b.axis);
  return (fixed & ~(a.corner ^ b.corner)) != 0;
}

Loop startedForAFan(std::vector<Crossing> crossings) {
  for (std::size_t turn = 0; turn < crossings.size(); ++turn) {
    const auto inAFace = [&](const Crossing& other) {
      return shareAFace(crossings.front(), other);
    };
    if (std::none_of(crossings.begin() + 2, crossings.end() - 1, inAFace))
      return {std::move(crossings), false};
    std::ranges::rotate(crossings, crossings.begin() + 1);
  }
  return {std::move(crossings), true};
}

/// Builds one case: on each face a segment cuts off each run of inside corners, forming loops.
std::vector<Loop> loopsFor(int inside) {
  const auto isInside = [&](int corner) { return (inside >> corner & 1) != 0; };
  const auto crossing = [](int from, int to) { return Crossing{from, (from ^ to) / 2}; };
  std::map<Crossing, Crossing> next;
  for (int face = 0; face < 6; ++face) {
    const int base = face % 2 << face / 2;
    const int u = 1 << (face / 2 + 1 + face % 2) % 3;
    const int v = 1 << (face / 2 + 2 - face % 2) % 3;
    const std::array ring{base, base | v, base | u | v, base | u};  // anticlockwise from outside
    const auto corner = [&](int place) { return ring.at(place % 4); };
    for (int before = 0; before < 4; ++before) {
      if (isInside(corner(before)) || !isInside(corner(before + 1))) continue;
      int last = before + 1;
      while (isInside(corner(last + 1))) ++last;
      next[crossing(corner(before + 1), corner(before))] = crossing(corner(last), corner(last + 1));
    }
  }
  std::vector<Loop> loops;
  while (!next.empty()) {
    std::vector<Crossing> crossings;
    for (Crossing at = next.begin()->first; next.contains(at); at = next.extract(at).mapped())
      crossings.push_back(at);
    loops.push_back(startedForAFan(std::move(crossings)));
  }
  return loops;
}

/// Slices are padded with zeros, which closes the surface at the edge of the volume.
class SlicewiseMarchingCubes final : public MarchingCubes {
 public:
  explicit SlicewiseMarchingCubes(const Grid& grid)
      : grid_(grid), width_(grid.size.x + 2), mirrored_(glm::determinant(grid.direction) < 0) {
    for (int inside = 0; inside < 256; ++inside) cases_.push_back(loopsFor(inside));
    for (Slice& slice : slices_)
      slice.labels.resize(static_cast<std::size_t>(width_) * (grid.size.y + 2));
  }

  void add(std::span<const Level> labels) override {
    for (auto& [label, builder] : meshes_) builder.firstOfSlice = builder.part.mesh.vertices.size();
    std::swap(slices_[0], slices_[1]);
    Slice& upper = slices_[1];
    upper.vertices.clear();
    std::ranges::fill(upper.labels, 0);
    for (int y = 0; y < grid_.size.y && !labels.empty(); ++y)
      std::ranges::copy(labels.subspan(std::int64_t{y} * grid_.size.x, grid_.size.x),
                        &upper.labels[(y + 1) * width_ + 1]);
    for (int y = 0; y <= grid_.size.y; ++y) {
      for (int x = 0; x <= grid_.size.x; ++x) march(x, y);
    }
    ++z_;
  }

  std::size_t bytes() const override {
    std::size_t sum = 0;
    for (const auto& [label, builder] : meshes_) {
      const Mesh& mesh = builder.part.mesh;
      sum += std::span(mesh.vertices).size_bytes() + std::span(mesh.triangles).size_bytes();
    }
    return sum;
  }

  std::map<Level, MeshPart> take() override {
    std::map<Level, MeshPart> parts;
    for (auto& [label, builder] : meshes_) {
      if (builder.part.mesh.triangles.empty()) continue;
      // Keep only the last slice's vertices, as the next slice can share no others.
      const auto& all = (parts[label] = std::move(builder.part)).mesh.vertices;
      const std::span needed = std::span(all).subspan(builder.firstOfSlice);
      builder = {{{{needed.begin(), needed.end()}, {}}, needed.size()},
                 builder.handedOver + builder.firstOfSlice};
    }
    return parts;
  }

 private:
  struct Slice {
    std::vector<Level> labels;
    std::unordered_map<std::int64_t, std::size_t> vertices;  ///< Keyed by voxel and direction.
  };
  struct MeshBuilder {
    MeshPart part;
    std::size_t handedOver = 0;  ///< The number of vertices that `take` has already returned.
    std::size_t firstOfSlice = 0;
  };
  using Corners = std::array<Level, 8>;

  std::int64_t placeOf(int x, int y, int corner) const {
    return (y + corner / 2 % 2) * width_ + x + corner % 2;
  }

  void march(int x, int y) {
    Corners labels{};
    for (int corner = 0; corner < 8; ++corner)
      labels[corner] = slices_[corner / 4].labels[placeOf(x, y, corner)];
    if (std::ranges::count(labels, labels[0]) == 8) return;
    for (auto* label = labels.begin(); label != labels.end(); ++label) {
      if (*label == 0 || std::find(labels.begin(), label, *label) != label) continue;
      int inside = 0;
      for (int corner = 0; corner < 8; ++corner)
        inside |= (labels[corner] == *label ? 1 : 0) << corner;
      for (const Loop& loop : cases_[inside]) addLoop(meshes_[*label], loop, x, y, labels);
    }
  }

  void addLoop(MeshBuilder& builder, const Loop& loop, int x, int y, const Corners& labels) {
    Mesh& mesh = builder.part.mesh;
    std::array<std::uint32_t, 12> ring{};
    const std::size_t count = loop.crossings.size();
    glm::dvec3 sum(0);
    for (std::size_t i = 0; i < count; ++i) {
      ring[i] = vertexOf(builder, loop.crossings[i], x, y, labels);
      sum += mesh.vertices[ring[i]];
    }
    const auto addTriangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      mesh.triangles.push_back(mirrored_ ? std::array{a, c, b} : std::array{a, b, c});
    };
    if (!loop.needsCentre) {
      for (std::size_t i = 2; i < count; ++i) addTriangle(ring[0], ring[i - 1], ring[i]);
      return;
    }
    const auto centre = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.push_back(sum / static_cast<double>(count));
    for (std::size_t i = 0; i < count; ++i) addTriangle(centre, ring[i], ring[(i + 1) % count]);
  }

  std::uint32_t vertexOf(MeshBuilder& builder, const Crossing& crossing, int x, int y,
                         const Corners& labels) {
    Mesh& mesh = builder.part.mesh;
    const auto [corner, axis] = crossing;
    const int backwards = corner >> axis & 1;
    const auto [entry, isNew] =
        slices_[corner / 4].vertices.try_emplace(6 * placeOf(x, y, corner) + 2 * axis + backwards,
                                                 builder.handedOver + mesh.vertices.size());
    if (isNew) {
      // STL knows vertices only by their positions, so those of two labels must not coincide.
      const double way = labels[corner ^ 1 << axis] == 0 ? 0.5 : 0.49;
      glm::dvec3 index(x - 1 + corner % 2, y - 1 + corner / 2 % 2, z_ + corner / 4);
      index[axis] += backwards != 0 ? -way : way;
      mesh.vertices.push_back(grid_.position(index));
    }
    return static_cast<std::uint32_t>(entry->second - builder.handedOver);
  }

  Grid grid_;
  std::int64_t width_;
  bool mirrored_;
  std::vector<std::vector<Loop>> cases_;
  std::array<Slice, 2> slices_;
  int z_ = -1;  ///< The z index of the lower of the two slices that the current cubes span.
  std::map<Level, MeshBuilder> meshes_;
};

}  // namespace

std::unique_ptr<MarchingCubes> makeMarchingCubes(const Grid& grid) {
  return std::make_unique<SlicewiseMarchingCubes>(grid);
}

LabelMeshes meshesOf(Engine& engine, const State& state, Progress& progress) {
  const Int3 size = state.grid.size;
  const std::int64_t area = voxelCount({size.x, size.y, 1});
  LabelMeshes meshes;
  for (const Layer& layer : state.labels.layers) {
    SlicewiseMarchingCubes marcher(state.grid);
    progress.restart(size.z);
    engine.download(*layer.voxels, [&](Slices slab, std::span<const std::byte> labels) {
      for (int z = 0; z < slab.count; ++z) {
        marcher.add(spanOf<Level>(labels).subspan(area * z, area));
        progress.advance(1);
      }
    });
    marcher.add({});
    for (auto& [label, part] : marcher.take()) meshes[label] = std::move(part.mesh);
  }
  return meshes;
}

}  // namespace vxs
