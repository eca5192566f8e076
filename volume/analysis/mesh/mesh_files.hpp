#pragma once

#include "volume/analysis/mesh/mesh.hpp"
#include "volume/core/grid.hpp"
#include "volume/io/files/new_file.hpp"
#include "volume/model/labels.hpp"

namespace vxs {

/// The surfaces of several labels, visited in parts so that they need not fit in memory.
struct Surfaces {
  using PartVisitor = std::function<void(const Mesh& part, std::size_t repeated)>;
  struct Counts {
    std::uint64_t vertices = 0;
    std::uint64_t triangles = 0;
  };

  std::map<Level, Counts> labels;
  std::function<void(Level label, const PartVisitor& visit)> forEachPart;

  Counts total() const;
};

struct MeshFormat {
  const char* name;
  const char* suffix;
  /// The memory that writing takes for each triangle, if the file is built in memory.
  std::size_t bytesOfATriangle = 0;
};
inline constexpr std::array<MeshFormat, 5> kMeshFormats{
    {{"STL", ".stl"}, {"3MF", ".3mf", 48}, {"PLY", ".ply"}, {"OBJ", ".obj"}, {"glTF", ".glb"}}};

/// Returns the format that the extension of `path` names, or throws a `UsageError`.
const MeshFormat& meshFormatOf(const Path& path);
/// Writes the surfaces in that format, in the LPS coordinates of `grid`.
void writeMeshes(const Surfaces& surfaces, const Grid& grid, const LabelStyles& styles,
                 const Path& path, ByteSink& file);

}  // namespace vxs
