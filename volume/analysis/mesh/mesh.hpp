#pragma once

#include <map>
#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/mesh/mesh.hpp"

namespace vxs {

using kernels::Triangle;
using kernels::Vec3;
using kernels::VertexSource;

/// Closed, manifold surfaces in host memory. Positions are continuous voxel indices.
struct Mesh {
  std::vector<Vec3> vertices = {};
  std::vector<Triangle> triangles = {};
  std::vector<VertexSource> sources = {};  ///< One for each vertex.
};

/// A `Mesh` in an engine's memory. Copies share that memory.
struct EngineMesh {
  EngineMesh(Engine& engine, std::int64_t vertexCount, std::int64_t triangleCount)
      : vertices(engine, vertexCount),
        triangles(engine, triangleCount),
        sources(engine, vertexCount) {}
  EngineMesh(Engine& engine, const Mesh& mesh)
      : vertices(engine, mesh.vertices),
        triangles(engine, mesh.triangles),
        sources(engine, mesh.sources) {}

  Mesh read() const { return {vertices.read(), triangles.read(), sources.read()}; }

  Scratch<Vec3> vertices;
  Scratch<Triangle> triangles;
  Scratch<VertexSource> sources;
};

/// One chunk of a label's surface. Its first `repeated` vertices repeat the previous chunk's last.
struct MeshPart {
  Mesh mesh;
  std::size_t repeated = 0;
};

/// Divides a mesh among its labels, and keeps the order within each. It leaves out a label that has
/// only repeated vertices.
std::map<Level, MeshPart> splitByLabel(MeshPart whole);
/// Appends `part` to `whole`, whose last vertices are the first `repeated` of the part.
void append(Mesh& whole, const Mesh& part, std::size_t repeated = 0);

/// Runs a kernel on each of `count` elements of a list.
template <typename Kernel>
void runOnEach(const ExecutionContext& context, std::int64_t count, const Kernel& kernel,
               const Operands& operands = {}, double cost = 5 * ExecutionContext::kVoxelCost) {
  context.run(kernels::ForEach<Kernel>{{count}, kernel}, kernels::List{count}.items(), cost,
              operands);
}

Scratch<Vec3> copyOf(const ExecutionContext& context, const Scratch<Vec3>& points);

}  // namespace vxs
