#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {
namespace {

/// The coordinate system for a mesh's header. 3D Slicer looks for it, and would otherwise guess.
std::string headerNote(const Grid& grid) {
  return fmt::format("Voxelsmith, in {}. SPACE=LPS", grid.spacingKnown ? "millimetres" : "voxels");
}

/// Buffers small writes into large ones.
class BufferedOutput {
 public:
  explicit BufferedOutput(ByteSink& file) : file_(file) {}

  void text(std::string_view chunk) {
    pending_ += chunk;
    if (pending_.size() > 1 << 20) flush();
  }
  template <typename... Values>
  void binary(const Values&... values) {
    (text({reinterpret_cast<const char*>(&values), sizeof(values)}), ...);
  }
  void flush() {
    file_.writeText(pending_);
    pending_.clear();
  }

 private:
  ByteSink& file_;
  std::string pending_;
};

template <typename Visit>
void forEachVertex(const Surfaces& surfaces, Level label, const Visit& visit) {
  surfaces.forEachPart(label, [&](const Mesh& part, std::size_t repeated) {
    for (const glm::vec3 vertex : std::span(part.vertices).subspan(repeated)) visit(vertex);
  });
}

/// Calls `visit` with the file-wide vertex indices of each triangle of a label. `next` is the index
/// of the label's first vertex, and is advanced past its last.
template <typename Visit>
void forEachTriangle(const Surfaces& surfaces, Level label, std::uint32_t& next,
                     const Visit& visit) {
  surfaces.forEachPart(label, [&](const Mesh& part, std::size_t repeated) {
    const std::uint32_t first = next - static_cast<std::uint32_t>(repeated);
    for (const auto& [a, b, c] : part.triangles) visit(first + a, first + b, first + c);
    next = first + static_cast<std::uint32_t>(part.vertices.size());
  });
}

void writeStl(const Surfaces& surfaces, const std::string& note, BufferedOutput& out) {
  out.text(fmt::format("{:80}", note));
  out.binary(static_cast<std::uint32_t>(surfaces.triangles));
  for (const Level label : surfaces.labels) {
    surfaces.forEachPart(label, [&](const Mesh& part, std::size_t /*repeated*/) {
      for (const auto& [a, b, c] : part.triangles) {
        const auto& at = part.vertices;
        const glm::dvec3 normal = glm::cross(at[b] - at[a], at[c] - at[a]);
        out.binary(glm::vec3(glm::length(normal) > 0 ? glm::normalize(normal) : normal),
                   glm::vec3(at[a]), glm::vec3(at[b]), glm::vec3(at[c]), std::uint16_t{0});
      }
    });
  }
}

void writePly(const Surfaces& surfaces, const LabelStyles& styles, const std::string& note,
              BufferedOutput& out) {
  out.text(
      fmt::format("ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n"
                  "property float x\nproperty float y\nproperty float z\n"
                  "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                  "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
                  note, surfaces.vertices, surfaces.triangles));
  for (const Level label : surfaces.labels) {
    const Colour colour = colourOf(label, styles);
    forEachVertex(surfaces, label, [&](const glm::vec3& vertex) { out.binary(vertex, colour); });
  }
  for (std::uint32_t next = 0; const Level label : surfaces.labels) {
    forEachTriangle(surfaces, label, next,
                    [&](auto... corners) { out.binary(std::uint8_t{3}, corners...); });
  }
}

void writeObj(const Surfaces& surfaces, const LabelStyles& styles, const std::string& note,
              BufferedOutput& out) {
  out.text(fmt::format("# {}\n", note));
  for (std::uint32_t next = 1; const Level label : surfaces.labels) {
    std::string name = nameOf(label, styles);
    std::ranges::replace_if(
        name, [](char letter) { return letter == ' ' || letter == '\\'; }, '_');
    out.text(fmt::format("o {}\n", name));
    forEachVertex(surfaces, label, [&](const glm::vec3& vertex) {
      out.text(fmt::format("v {} {} {}\n", vertex.x, vertex.y, vertex.z));
    });
    forEachTriangle(surfaces, label, next,
                    [&](auto... corners) { out.text(fmt::format("f {} {} {}\n", corners...)); });
  }
}

}  // namespace

void checkMeshName(const Path& path) {
  if (hasSuffix(path, ".stl") || hasSuffix(path, ".ply") || hasSuffix(path, ".obj")) return;
  throw UsageError(
      fmt::format("{}: a mesh's name must end in .stl, .ply or .obj", displayName(path)));
}

void writeMeshes(const Surfaces& surfaces, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file) {
  if (std::max(surfaces.vertices, surfaces.triangles) >= UINT32_MAX) {
    throw FileError(path, fmt::format("the surfaces have {} triangles, and a file can number {}; "
                                      "crop or resample first",
                                      surfaces.triangles, UINT32_MAX - 1));
  }
  BufferedOutput out(file);
  if (hasSuffix(path, ".stl")) writeStl(surfaces, headerNote(grid), out);
  if (hasSuffix(path, ".ply")) writePly(surfaces, styles, headerNote(grid), out);
  if (hasSuffix(path, ".obj")) writeObj(surfaces, styles, headerNote(grid), out);
  out.flush();
}

}  // namespace vxs
