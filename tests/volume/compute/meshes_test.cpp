// Tests the CPU's optimised mesh kernels against their references, which the GPU runs too.

#include "tests/support/volumes.hpp"
#include "volume/analysis/mesh/intersections.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/mesh/smoothing.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::test {
namespace {

std::vector<float> coordinatesOf(const Scratch<Vec3>& points) {
  std::vector<float> coordinates;
  for (const auto& [x, y, z] : points.read()) coordinates.insert(coordinates.end(), {x, y, z});
  return coordinates;
}

struct CpuMeshKernels : testing::Test {
  /// Returns the surfaces of two labels with many small shells and thin walls.
  Mesh spongeOf(Int3 size) {
    const Volume labels = noise(size, 1, {0, 2});
    State state = sourceState(*fastest, *scanOf(labels));
    setLabels(*fastest, state, labels);
    Mesh whole;
    MarchingCubes({*fastest, progress}, state, state.labels.layers.front(), false)
        .forEachPart(INT64_MAX, [&](const EngineMesh& mesh, std::size_t /*repeated*/) {
          whole = mesh.read();
        });
    return whole;
  }

  std::vector<std::uint8_t> flagsOf(const Mesh& mesh, float cell, Engine& engine) {
    const EngineMesh held(engine, mesh);
    return IntersectionFinder({engine, progress}, held, held.vertices, {cell, cell, cell})
        .find()
        .read();
  }

  std::vector<float> smoothed(const Mesh& mesh, Engine& engine) {
    const EngineMesh held(engine, mesh);
    smooth({engine, progress}, held, {.smoothing = 6});
    return coordinatesOf(held.vertices);
  }

  /// Shrinks the mesh unevenly, and restores its volumes with every seventh vertex pinned.
  std::vector<float> restored(const Mesh& mesh, float tolerance, Engine& engine) {
    const ExecutionContext context{engine, progress};
    const EngineMesh held(engine, mesh);
    const Rings rings(context, held);
    std::vector<Vec3> shrunk = mesh.vertices;
    for (Vec3& vertex : shrunk) vertex.x -= 0.01F * vertex.x * vertex.x;
    std::vector<std::uint8_t> pinned(shrunk.size());
    for (std::size_t vertex = 0; vertex < pinned.size(); vertex += 7) pinned[vertex] = 1;
    const Scratch positions(engine, shrunk);
    Shells(context, rings, held.vertices).restoreVolumes(positions, {engine, pinned}, tolerance);
    return coordinatesOf(positions);
  }

  std::unique_ptr<Engine> fastest = cpu::makeEngine();
  std::unique_ptr<Engine> reference = cpu::makeReferenceEngine();
  Progress progress;
};

}  // namespace

TEST_F(CpuMeshKernels, FlagTheSameIntersections) {
  // Steps of half a voxel give coplanar triangles and ones without area.
  for (const float step : {0.01F, 0.5F}) {
    Mesh mesh = spongeOf({19, 14, 9});
    const int count = static_cast<int>(mesh.vertices.size());
    const Volume random = noise({3, count, 1}, 2);
    for (int vertex = 0; vertex < count; vertex += 3) {
      const auto shift = [&](int axis) {
        const float share = static_cast<float>(voxel(random, {axis, vertex, 0})) / kMaxLevel;
        return step * std::round((share - 0.5F) / step);
      };
      mesh.vertices[vertex] = mesh.vertices[vertex] + Vec3{shift(0), shift(1), shift(2)};
    }
    const std::vector<std::uint8_t> expected = flagsOf(mesh, 1, *reference);
    ASSERT_GT(std::ranges::count(expected, 1), 100);
    ASSERT_GT(std::ranges::count(expected, 0), 100);
    for (const float cell : {0.4F, 1.5F, 5.F})
      EXPECT_EQ(flagsOf(mesh, cell, *fastest), expected) << step << ' ' << cell;
  }
}

TEST_F(CpuMeshKernels, FlagALonePairOfCrossingTriangles) {
  const Mesh mesh{{{0, 0, 1}, {4, 0, 1}, {0, 4, 1}, {1, 1, 0}, {1, 1, 2}, {2, 1, 2}, {9, 9, 9}},
                  {{0, 1, 2}, {3, 4, 5}},
                  std::vector<VertexSource>(7)};
  EXPECT_EQ(flagsOf(mesh, 9, *fastest), (std::vector<std::uint8_t>{1, 1, 1, 1, 1, 1, 0}));
}

TEST_F(CpuMeshKernels, RestoreVolumesAroundPinnedVerticesToTheSameBits) {
  const Mesh mesh = spongeOf({24, 17, 11});
  for (const float tolerance : {0.F, 0.2F})
    EXPECT_EQ(restored(mesh, tolerance, *fastest), restored(mesh, tolerance, *reference));
}

TEST_F(CpuMeshKernels, SmoothToTheSameBits) {
  for (const Int3 size : {Int3{3, 2, 2}, {24, 17, 11}}) {
    const Mesh mesh = spongeOf(size);
    EXPECT_EQ(smoothed(mesh, *fastest), smoothed(mesh, *reference)) << size;
  }
}

}  // namespace vxs::test
