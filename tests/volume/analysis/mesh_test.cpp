#include <glm/geometric.hpp>
#include "tests/support/volumes.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/mesh/preview.hpp"
#include "volume/analysis/mesh/shells.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"

namespace vxs::test {
namespace {

struct MeshTest : testing::Test {
  /// A box of 10 x 8 x 6 voxels with a cavity of one voxel, and a speck of another label.
  MeshTest() {
    const Volume labels = volumeFrom({14, 10, 8}, [](Int3 at) {
      if (at == Int3{13, 4, 4}) return 2;
      return isInside(at - Int3{1, 1, 1}, {10, 8, 6}) && at != Int3{4, 4, 4} ? 1 : 0;
    });
    state = sourceState(
        *engine, *scanOf(labels, {{}, {1, 2, 3}, {5, 6, 7}, {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}}));
    setLabels(*engine, state, labels);
  }

  std::unique_ptr<Engine> engine = cpu::makeEngine();
  Progress progress;
  ExecutionContext context{*engine, progress};
  State state;
};

}  // namespace

TEST_F(MeshTest, TheReportHasTheFiguresOfTheShapes) {
  const MeshReport report = previewMeshes(context, state, {}).report;
  EXPECT_EQ(report.shells, 3);
  EXPECT_TRUE(report.isWatertight);
  // The box loses a prism of 1/8 along each edge, and keeps 1/48 of each corner's 1/8. The cavity
  // and the speck are equal octahedra.
  const double voxels = 10 * 8 * 6 - 4 * (9 + 7 + 5) / 8.0 - 8 * (1 / 8.0 - 1 / 48.0);
  EXPECT_NEAR(report.volume, 6 * voxels, 0.01);
  EXPECT_LT(glm::distance(report.low, {5 - 17, 6 + 0.5, 7 + 1.5}), 1e-4);
  EXPECT_LT(glm::distance(report.high, {5 - 1, 6 + 13.5, 7 + 19.5}), 1e-4);

  const MeshReport reduced = previewMeshes(context, state, {.smoothing = 5, .share = 0.3}).report;
  EXPECT_LT(reduced.triangles, report.triangles / 3);
  EXPECT_EQ(reduced.shells, 3);
  EXPECT_NEAR(reduced.volume, report.volume, 0.05);
}

TEST_F(MeshTest, AHoleOrAFlippedTriangleIsNotWatertight) {
  Mesh whole;
  MarchingCubes(context, state, state.labels.layers.front(), false)
      .forEachPart(INT64_MAX,
                   [&](const EngineMesh& mesh, std::size_t /*repeated*/) { whole = mesh.read(); });
  EXPECT_TRUE(Rings(context, {*engine, whole}).isWatertight());
  std::swap(whole.triangles.back()[0], whole.triangles.back()[1]);
  EXPECT_FALSE(Rings(context, {*engine, whole}).isWatertight());
  whole.triangles.pop_back();
  EXPECT_FALSE(Rings(context, {*engine, whole}).isWatertight());
}

}  // namespace vxs::test
