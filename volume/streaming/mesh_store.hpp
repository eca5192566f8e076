#pragma once

#include "volume/analysis/mesh/mesh_files.hpp"
#include "volume/streaming/spill.hpp"

namespace vxs {

/// Stores mesh parts in memory up to a byte limit, and spills the rest to a scratch file.
class MeshStore {
 public:
  MeshStore(ScratchFolder& scratch, std::size_t capacity) : file_(scratch), bytesLeft_(capacity) {}

  void add(Level label, MeshPart part);
  /// Returns a view of the surfaces, valid until the store changes or is destroyed.
  Surfaces surfaces() const;
  /// Removes a label's surface from the store, and appends it to `whole`.
  void moveInto(Mesh& whole, Level label);

 private:
  struct Entry {
    MeshPart part;  ///< The mesh is empty if the part was spilled to the file.
    SpillFile::Extent vertices = {};
    SpillFile::Extent triangles = {};
    SpillFile::Extent sources = {};

    std::size_t bytes() const { return vertices.bytes + triangles.bytes + sources.bytes; }
  };

  void forEachPart(Level label, const Surfaces::PartVisitor& visit) const;

  SpillFile file_;
  std::size_t bytesLeft_;
  std::map<Level, std::vector<Entry>> entries_;
};

}  // namespace vxs
