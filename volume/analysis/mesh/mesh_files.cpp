#include "volume/analysis/mesh/mesh_files.hpp"

#include <glm/geometric.hpp>
#include "volume/analysis/mesh/mesh_output.hpp"

namespace vxs {
namespace {

void writeStl(const PatientSurfaces& meshes, BufferedOutput& out) {
  out.print("{:80}", meshes.note());
  out.binary(static_cast<std::uint32_t>(meshes.surfaces.total().triangles));
  for (const auto& [label, counts] : meshes.surfaces.labels) {
    meshes.surfaces.forEachPart(label, [&](const Mesh& part, std::size_t /*repeated*/) {
      for (const Triangle& corners : part.triangles) {
        const auto at = [&](int i) {
          return meshes.positionOf(part.vertices[meshes.oriented(corners).at(i)]);
        };
        const std::array points{at(0), at(1), at(2)};
        const glm::dvec3 normal = glm::cross(points[1] - points[0], points[2] - points[0]);
        out.binary(
            std::array<glm::vec3, 4>{glm::length(normal) > 0 ? glm::normalize(normal) : normal,
                                     points[0], points[1], points[2]},
            std::uint16_t{0});
      }
    });
  }
}

void writePly(const PatientSurfaces& meshes, BufferedOutput& out) {
  const Surfaces::Counts total = meshes.surfaces.total();
  out.print(
      "ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\n"
      "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
      meshes.note(), total.vertices, total.triangles);
  for (const auto& [label, counts] : meshes.surfaces.labels) {
    const Colour colour = colourOf(label, meshes.styles);
    meshes.forEachVertex(label, [&](const glm::vec3& vertex) { out.binary(vertex, colour); });
  }
  for (std::uint32_t next = 0; const auto& [label, counts] : meshes.surfaces.labels)
    next = meshes.forEachTriangle(
        label, next, [&](auto... corners) { out.binary(std::uint8_t{3}, corners...); });
}

void writeObj(const PatientSurfaces& meshes, BufferedOutput& out) {
  out.print("# {}\n", meshes.note());
  for (std::uint32_t next = 1; const auto& [label, counts] : meshes.surfaces.labels) {
    std::string name = nameOf(label, meshes.styles);
    std::ranges::replace_if(
        name, [](char letter) { return letter == ' ' || letter == '\\'; }, '_');
    out.print("o {}\n", name);
    meshes.forEachVertex(label, [&](const glm::vec3& vertex) {
      out.print("v {} {} {}\n", vertex.x, vertex.y, vertex.z);
    });
    next = meshes.forEachTriangle(label, next,
                                  [&](auto... corners) { out.print("f {} {} {}\n", corners...); });
  }
}

}  // namespace

Surfaces::Counts Surfaces::total() const {
  Counts sum;
  for (const auto& [label, counts] : labels)
    sum = {sum.vertices + counts.vertices, sum.triangles + counts.triangles};
  return sum;
}

const MeshFormat& meshFormatOf(const Path& path) {
  for (const MeshFormat& format : kMeshFormats) {
    if (hasSuffix(path, format.suffix)) return format;
  }
  throw UsageError(fmt::format("{}: a mesh's name must end in .stl, .3mf, .ply, .obj or .glb",
                               displayName(path)));
}

void writeMeshes(const Surfaces& surfaces, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file) {
  if (const auto [vertices, triangles] = surfaces.total();
      std::max(vertices, triangles) >= UINT32_MAX) {
    throw FileError(path, fmt::format("the surfaces have {} triangles, and a file can number {}; "
                                      "crop or resample first",
                                      triangles, UINT32_MAX - 1));
  }
  const PatientSurfaces meshes{surfaces, grid, styles};
  BufferedOutput out(file);
  if (hasSuffix(path, ".stl")) writeStl(meshes, out);
  if (hasSuffix(path, ".3mf")) write3mf(meshes, path, file);
  if (hasSuffix(path, ".ply")) writePly(meshes, out);
  if (hasSuffix(path, ".obj")) writeObj(meshes, out);
  if (hasSuffix(path, ".glb")) writeGlb(meshes, path, out);
  out.flush();
}

}  // namespace vxs
