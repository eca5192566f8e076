#include "volume/compute/cpu/meshes.hpp"

#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/mesh/all.hpp"

namespace vxs::cpu {
namespace {

/// Compares whole rows at once for the words whose cubes have all their corners in the volume.
VXS_VECTORISED void findCubes(kernels::FindSurfaceCubes kernel, Volumes v, Box tile) {
  const Int3 size = v.labels.size;
  for (Int3 word = tile.origin; word.y < tile.end().y; ++word.y) {
    for (word.x = 0; word.x < tile.size.x; ++word.x) {
      const Int3 first = kernels::voxelOf(word, -1) - Int3{0, 1, 1};
      if (!isInside(first, size) || !isInside(kernels::voxelOf(word, kWordBits - 1), size)) {
        kernel(word, v);
        continue;
      }
      const Level* a = rowOf(v.labels, first.y, first.z) + first.x;
      const Level* b = a + size.x;
      const Level* c = rowOf(v.labels, first.y, word.z) + first.x;
      const Level* d = c + size.x;
      kernel.write(word, packBits(kWordBits, [&](int x) {
                     const Level own = a[x];
                     return ((own ^ a[x + 1]) | (own ^ b[x]) | (own ^ b[x + 1]) | (own ^ c[x]) |
                             (own ^ c[x + 1]) | (own ^ d[x]) | (own ^ d[x + 1])) != 0;
                   }));
    }
  }
}

void runByRows(const kernels::FindSurfaceCubes& kernel, const Volumes& v, const Box& tile) {
  findCubes(kernel, v, tile);
}

}  // namespace

void addMeshKernels(KernelTable& table) {
  kernels::addPortableMeshKernels(table);
  table.specialise<kernels::FindSurfaceCubes>(runByRows);
  addIntersectionKernels(table);
  addSmoothingKernels(table);
}

}  // namespace vxs::cpu
