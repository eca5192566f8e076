#pragma once

#include <glm/vec3.hpp>
#include <map>

#include "volume/compute/state.hpp"
#include "volume/io/files/new_file.hpp"

namespace vxs {

/// A closed, manifold surface in LPS millimetres. Seen from outside, corners run anticlockwise.
struct Mesh {
  std::vector<glm::dvec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

using LabelMeshes = std::map<Level, Mesh>;

/// Extracts each label's surface by marching cubes, halfway between its voxels and the others.
/// Voxels that touch only by an edge or corner are not joined, and no two labels share a vertex.
LabelMeshes meshesOf(Engine& engine, const State& state, Progress& progress);

/// One chunk of a label's surface. Its first `repeated` vertices repeat the previous chunk's last.
struct MeshPart {
  Mesh mesh;
  std::size_t repeated = 0;
};

/// Incremental marching cubes: builds the surfaces of `meshesOf` one slice at a time.
class MarchingCubes {
 public:
  virtual ~MarchingCubes() = default;

  /// Adds the next slice. An empty span after the last slice closes the surfaces.
  virtual void add(std::span<const Level> labels) = 0;
  /// Returns the size of the vertices and triangles that `take` would return.
  virtual std::size_t bytes() const = 0;
  /// Moves out the mesh parts that were built since the last call.
  virtual std::map<Level, MeshPart> take() = 0;
};
std::unique_ptr<MarchingCubes> makeMarchingCubes(const Grid& grid);

/// The surfaces of several labels, visited in parts so that they need not fit in memory.
struct Surfaces {
  using PartVisitor = std::function<void(const Mesh& part, std::size_t repeated)>;

  std::vector<Level> labels;  ///< The labels that have a surface, in ascending order.
  std::uint64_t vertices = 0;
  std::uint64_t triangles = 0;
  std::function<void(Level label, const PartVisitor& visit)> forEachPart;
};

/// Taubin smoothing: removes the voxel staircase. Each connected shell keeps its volume.
void smooth(Mesh& mesh, int rounds, Progress& progress);

/// Quadric decimation: keeps about `share` of the triangles, or as few as leave the surface closed
/// and manifold. Each connected shell keeps its volume.
void decimate(Mesh& mesh, double share, Progress& progress);

/// Throws a `UsageError` unless the name ends in `.stl`, `.ply` or `.obj`.
void checkMeshName(const Path& path);
/// Writes the surfaces in the format that the extension of `path` names.
void writeMeshes(const Surfaces& surfaces, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file);

}  // namespace vxs
