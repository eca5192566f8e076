#pragma once

#include <fmt/format.h>
#include <glm/matrix.hpp>
#include "volume/analysis/mesh/mesh_files.hpp"

namespace vxs {

/// Buffers small writes into large ones.
class BufferedOutput {
 public:
  explicit BufferedOutput(ByteSink& file) : file_(file) {}

  void text(std::string_view chunk) {
    pending_ += chunk;
    if (pending_.size() > 1 << 20) flush();
  }
  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(pending_), format, std::forward<Values>(values)...);
    text({});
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

/// Surfaces in the patient, as files hold them. Seen from outside, corners run anticlockwise.
struct PatientSurfaces {
  const Surfaces& surfaces;
  const Grid& grid;
  const LabelStyles& styles;

  glm::dvec3 positionOf(Vec3 vertex) const { return grid.position({vertex.x, vertex.y, vertex.z}); }
  Triangle oriented(const Triangle& corners) const {
    return isMirrored ? Triangle{corners[0], corners[2], corners[1]} : corners;
  }
  /// The coordinate system for a header. 3D Slicer looks for it, and would otherwise guess.
  std::string note() const {
    return fmt::format("Voxelsmith, in {}. SPACE=LPS",
                       grid.spacingKnown ? "millimetres" : "voxels");
  }

  /// Calls `visit` with each position of a label, as floats, in units of `millimetres`.
  template <typename Visit>
  void forEachVertex(Level label, const Visit& visit, double millimetres = 1) const {
    surfaces.forEachPart(label, [&](const Mesh& part, std::size_t repeated) {
      for (const Vec3 vertex : std::span(part.vertices).subspan(repeated))
        visit(glm::vec3(positionOf(vertex) / millimetres));
    });
  }

  /// Calls `visit` with the vertex indices of each triangle of a label. `next` is the index of the
  /// label's first vertex, and the result is the index after its last.
  template <typename Visit>
  std::uint32_t forEachTriangle(Level label, std::uint32_t next, const Visit& visit) const {
    surfaces.forEachPart(label, [&](const Mesh& part, std::size_t repeated) {
      const std::uint32_t first = next - static_cast<std::uint32_t>(repeated);
      for (const Triangle& corners : part.triangles) {
        const auto [a, b, c] = oriented(corners);
        visit(first + a, first + b, first + c);
      }
      next = first + static_cast<std::uint32_t>(part.vertices.size());
    });
    return next;
  }

  bool isMirrored = glm::determinant(grid.direction) < 0;
};

/// Writes a 3MF package, with a named and coloured object for each label, in millimetres.
void write3mf(const PatientSurfaces& meshes, const Path& path, ByteSink& file);
/// Writes binary glTF, with a named and coloured node for each label, in metres.
void writeGlb(const PatientSurfaces& meshes, const Path& path, BufferedOutput& out);

}  // namespace vxs
