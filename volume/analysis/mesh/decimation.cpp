// Mesh decimation by quadric edge collapse. It uses OpenMesh, which collapses an edge only if the
// surface stays manifold; meshoptimizer does not check that.

#include <OpenMesh/Core/Mesh/TriMesh_ArrayKernelT.hh>
#include <OpenMesh/Tools/Decimater/DecimaterT.hh>
#include <OpenMesh/Tools/Decimater/ModNormalFlippingT.hh>
#include <OpenMesh/Tools/Decimater/ModQuadricT.hh>
#include <OpenMesh/Tools/Decimater/Observer.hh>

#include "volume/analysis/mesh/shells.hpp"

namespace vxs {
namespace {

using Surface = OpenMesh::TriMesh_ArrayKernelT<OpenMesh::DefaultTraitsDouble>;

/// Reports progress. A cancellation is thrown from here, and propagates through the decimater.
class ProgressObserver final : public OpenMesh::Decimater::Observer {
 public:
  static constexpr std::size_t kCollapses = 1000;

  explicit ProgressObserver(Progress& progress) : Observer(kCollapses), progress_(progress) {}
  void notify(std::size_t /*step*/) override { progress_.advance(2 * kCollapses); }

 private:
  Progress& progress_;
};

Surface surfaceOf(const Mesh& mesh) {
  Surface surface;
  for (const glm::dvec3& vertex : mesh.vertices) surface.add_vertex({vertex.x, vertex.y, vertex.z});
  const auto handle = [](std::uint32_t vertex) {
    return Surface::VertexHandle(static_cast<int>(vertex));
  };
  for (const auto& [a, b, c] : mesh.triangles) surface.add_face(handle(a), handle(b), handle(c));
  return surface;
}

/// Forbids collapses that leave a shell too few triangles, or fold two triangles into a fin.
class ShapeConstraint final : public OpenMesh::Decimater::ModBaseT<Surface> {
 public:
  using Handle = OpenMesh::Decimater::ModHandleT<ShapeConstraint>;
  using CollapseInfo = OpenMesh::Decimater::CollapseInfoT<Surface>;

  explicit ShapeConstraint(Surface& surface) : ModBaseT(surface, true) {}

  void watch(const vxs::Mesh& original, const MeshShells& shells) {
    shells_ = &shells;
    triangles_.resize(original.vertices.size());
    for (const auto& corners : original.triangles) ++triangles_[shells.of(corners[0])];
  }
  float collapse_priority(const CollapseInfo& collapse) override {
    constexpr int kFewestTriangles = 48;
    const bool allowed = trianglesAt(collapse) > kFewestTriangles &&
                         mesh().valence(collapse.vl) > 3 && mesh().valence(collapse.vr) > 3;
    return allowed ? LEGAL_COLLAPSE : ILLEGAL_COLLAPSE;
  }
  void postprocess_collapse(const CollapseInfo& collapse) override { trianglesAt(collapse) -= 2; }

 private:
  int& trianglesAt(const CollapseInfo& collapse) {
    return triangles_[shells_->of(collapse.v1.idx())];
  }

  const MeshShells* shells_ = nullptr;
  std::vector<int> triangles_;
};

void dropUnusedVertices(Mesh& mesh) {
  constexpr std::uint32_t kUnused = ~0U;
  std::vector<std::uint32_t> numbers(mesh.vertices.size(), kUnused);
  std::vector<glm::dvec3> used;
  for (auto& corners : mesh.triangles) {
    for (std::uint32_t& vertex : corners) {
      if (numbers[vertex] == kUnused) {
        numbers[vertex] = static_cast<std::uint32_t>(used.size());
        used.push_back(mesh.vertices[vertex]);
      }
      vertex = numbers[vertex];
    }
  }
  mesh.vertices = std::move(used);
}

}  // namespace

void decimate(Mesh& mesh, double share, Progress& progress) {
  if (share >= 1) return;
  const auto triangles = static_cast<double>(mesh.triangles.size());
  progress.restart((1 - share) * triangles);
  Surface surface = surfaceOf(mesh);
  surface.request_face_normals();
  surface.update_face_normals();
  const MeshShells shells(mesh);
  OpenMesh::Decimater::DecimaterT<Surface> decimater(surface);
  OpenMesh::Decimater::ModQuadricT<Surface>::Handle error;
  OpenMesh::Decimater::ModNormalFlippingT<Surface>::Handle flipping;
  ShapeConstraint::Handle shape;
  decimater.add(error);
  decimater.add(shape);
  decimater.add(flipping);
  decimater.module(error).unset_max_err();
  decimater.module(shape).watch(mesh, shells);
  decimater.module(flipping).set_max_normal_deviation(60);
  ProgressObserver watcher(progress);
  decimater.set_observer(&watcher);
  decimater.initialize();
  decimater.decimate_to_faces(0, static_cast<std::size_t>(share * triangles));

  mesh.triangles.clear();
  for (const auto face : surface.faces()) {
    auto& corners = mesh.triangles.emplace_back();
    for (auto* next = corners.begin(); const auto vertex : face.vertices()) *next++ = vertex.idx();
  }
  shells.restoreVolumes(mesh, 5);
  dropUnusedVertices(mesh);
}

}  // namespace vxs
