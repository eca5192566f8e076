#pragma once

#include <glm/vec3.hpp>
#include <map>

#include "volume/engine/state.hpp"
#include "volume/io/output/new_file.hpp"

namespace vxs {

/// A closed, manifold surface in LPS millimetres. Seen from outside, corners run anticlockwise.
struct Mesh {
  std::vector<glm::dvec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

using LabelMeshes = std::map<Level, Mesh>;

/// The surface of each label, halfway between its voxels and the others. Voxels that touch only by
/// an edge or a corner are not joined, and the surfaces of two labels share no vertex.
LabelMeshes meshesOf(Engine& engine, const State& state, Progress& progress);

/// Some more of a label's surface. It starts with the last few vertices of the part before.
struct MeshPart {
  Mesh mesh;
  std::size_t repeated = 0;
};

/// Makes the surfaces of `meshesOf` from one slice after another.
class Marcher {
 public:
  virtual ~Marcher() = default;

  /// Takes the next slice. An empty one, after the last, closes the surfaces.
  virtual void add(std::span<const Level> labels) = 0;
  /// Of the vertices and triangles that `take` would give.
  virtual std::size_t bytes() const = 0;
  /// Hands over what it has made since the last call.
  virtual std::map<Level, MeshPart> take() = 0;
};
std::unique_ptr<Marcher> makeMarcher(const Grid& grid);

/// Surfaces that need not be in memory at once.
struct Surfaces {
  using PartVisitor = std::function<void(const Mesh& part, std::size_t repeated)>;

  std::vector<Level> labels;  ///< In ascending order.
  std::uint64_t vertices = 0;
  std::uint64_t triangles = 0;
  std::function<void(Level label, const PartVisitor& visit)> forEachPart;
};

/// Takes the steps out of a surface in some `rounds`. Each of its shells keeps its volume.
void smooth(Mesh& mesh, int rounds, Progress& progress);

/// Leaves about `share` of the triangles, or as few as keep the surface closed and manifold.
/// Each of its shells keeps its volume.
void decimate(Mesh& mesh, double share, Progress& progress);

/// Throws a `UsageError` unless the name ends in `.stl`, `.ply` or `.obj`.
void checkMeshName(const Path& path);
/// In the format that `path` ends in.
void writeMeshes(const LabelMeshes& meshes, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file);

void writeMeshes(const Surfaces& surfaces, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file);

}  // namespace vxs
