#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/mesh/mesh.hpp"

// Marching cubes on all labels at once. The cube at an index has that voxel as its last corner, so
// there is one more cube than voxels on each axis, and the surface closes at the volume's edge.
// Corners are numbered by the bits x, y, z. A cube owns the three edges that end at its last
// corner.
namespace vxs::kernels {

/// The triangles of one pattern of corners inside a label.
struct CubeCase {
  static constexpr int kMaxTriangles = 12;
  static constexpr std::uint8_t kCentre = 24;

  std::uint8_t triangles = 0;
  bool hasCentre = false;  ///< Whether some triangles share a vertex in the middle of the cube.
  /// Each vertex is `kCentre`, or else its edge's inside corner plus 8 times the edge's axis.
  std::array<std::array<std::uint8_t, 3>, kMaxTriangles> vertices = {};
};

VXS_HOST_DEVICE Level labelOrZero(const VoxelView& labels, Int3 at) {
  return isInside(at, labels.size) ? labels[at] : Level{0};
}

/// Marks and counts the cubes whose corners differ. Runs once per word of 32 cubes.
struct FindSurfaceCubes {
  MaskView cubes;
  FieldView<Index> counts;

  VXS_HOST_DEVICE void write(Int3 word, Word bits) const {
    cubes.words[word] = bits;
    counts[word] = countBits(bits);
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    Word bits = 0;
    int before = 0;
    for (int bit = -1; bit < widthOf(word, cubes.size); ++bit) {
      const auto label = [&](int y, int z) {
        return labelOrZero(v.labels, voxelOf(word, bit) - Int3{0, y, z});
      };
      const int own = label(0, 0);
      const int face =
          ((own ^ label(1, 0)) | (own ^ label(0, 1)) | (own ^ label(1, 1))) == 0 ? own : -1;
      if (bit >= 0 && (face < 0 || face != before)) bits |= 1U << bit;
      before = face;
    }
    write(word, bits);
  }
};

/// The cubes that the surface crosses, numbered with x fastest.
struct SurfaceCubes {
  MaskView mask;
  FieldView<Index> earlier;  ///< For each word, the cubes in earlier words.

  VXS_HOST_DEVICE Index numberOf(Int3 cube) const {
    return earlier[wordOf(cube)] +
           countBits(mask.words[wordOf(cube)] & bitsUpTo(cube.x % kWordBits)) - 1;
  }
};

/// Gathers the number of the first cube of each layer along z.
struct FindLayerStart {
  SurfaceCubes cubes;
  Index* starts = nullptr;

  VXS_HOST_DEVICE void operator()(Index layer) const {
    starts[layer] = cubes.earlier[{0, 0, static_cast<int>(layer)}];
  }
};

struct ListedCube {
  Triple<std::uint16_t> index;
  std::uint8_t faces = 0;  ///< A bit for each `VertexSource::face` at which the cube owns a vertex.

  VXS_HOST_DEVICE Int3 at() const { return {index.x, index.y, index.z}; }
};

/// Some consecutive layers of cubes. The lists of counts have one more entry than there are cubes.
struct CubeList {
  SurfaceCubes all;
  const CubeCase* cases = nullptr;
  Index first = 0;  ///< The number of the first listed cube.
  ListedCube* cubes = nullptr;
  Index* vertices = nullptr;   ///< Each cube's count, and later the index of its first.
  Index* triangles = nullptr;  ///< Likewise.
};

/// Lists the cubes of the layers from `firstLayer`. Runs once per word of those layers.
struct ListCubes {
  CubeList list;
  int firstLayer = 0;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const Int3 word = item + Int3{0, 0, firstLayer};
    Index place = list.all.earlier[word] - list.first;
    for (Word rest = list.all.mask.words[word]; rest != 0; rest &= rest - 1) {
      const Int3 at = voxelOf(word, lowestBit(rest));
      list.cubes[place++] = {{static_cast<std::uint16_t>(at.x), static_cast<std::uint16_t>(at.y),
                              static_cast<std::uint16_t>(at.z)}};
    }
  }
};

/// The labels at a cube's corners.
struct CubeCorners {
  VXS_HOST_DEVICE static Int3 voxelAt(Int3 cube, int corner) {
    return cube - Int3{~corner & 1, ~corner >> 1 & 1, ~corner >> 2 & 1};
  }
  /// The corner inside the label, of the vertex that a cube owns at `face`.
  VXS_HOST_DEVICE static int innerCorner(int face) { return face % 2 == 1 ? 7 : 7 ^ 1 << face / 2; }

  VXS_HOST_DEVICE CubeCorners(Int3 cube, const VoxelView& volume) {
    VXS_UNROLL
    for (int corner = 0; corner < 8; ++corner)
      labels[corner] = labelOrZero(volume, voxelAt(cube, corner));
  }

  /// Calls `visit(label, case)` for each label but 0, in the order of their first corners.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachLabel(const CubeCase* cases, const Visit& visit) const {
    for (Word rest = 0xFF; rest != 0;) {
      const Level label = labels[lowestBit(rest)];
      Word pattern = 0;
      VXS_UNROLL
      for (int corner = 0; corner < 8; ++corner)
        pattern |= (labels[corner] == label ? 1U : 0U) << corner;
      if (label != 0) visit(label, cases[pattern]);
      rest &= ~pattern;
    }
  }

  std::array<Level, 8> labels = {};
};

/// Counts a cube's vertices, and its triangles unless it lies before `firstLayer`.
struct CountCubeParts {
  CubeList list;
  int firstLayer = 0;

  VXS_HOST_DEVICE void operator()(Index place, const Volumes& v) const {
    ListedCube& cube = list.cubes[place];
    const CubeCorners corners(cube.at(), v.labels);
    Word faces = 0;
    VXS_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Level inner = corners.labels[CubeCorners::innerCorner(face)];
      if (inner != 0 && inner != corners.labels[CubeCorners::innerCorner(face ^ 1)])
        faces |= 1U << face;
    }
    cube.faces = static_cast<std::uint8_t>(faces);
    Index vertices = countBits(faces);
    Index triangles = 0;
    corners.forEachLabel(list.cases, [&](Level /*label*/, const CubeCase& own) {
      vertices += own.hasCentre ? 1 : 0;
      triangles += own.triangles;
    });
    list.vertices[place] = vertices;
    list.triangles[place] = cube.index.z >= firstLayer ? triangles : 0;
  }
};

/// Writes a cube's vertices and triangles. The `values` operand may be absent.
struct EmitCubeParts {
  CubeList list;
  Vec3* positions = nullptr;
  VertexSource* sources = nullptr;
  Triangle* triangles = nullptr;
  int firstSlice = 0;  ///< The slab's place in the whole volume.
  StoredRange valid;
  MaskView labelled;  ///< The voxels of all layers of labels; absent if there is one layer.

  VXS_HOST_DEVICE float valueAt(Int3 at, const VoxelView& values) const {
    const float value = isInside(at, values.size) ? values.number(at) : NAN;
    return valid.contains(value) ? value : NAN;
  }

  /// Describes the edge from `corner` along `axis`, and returns the position of its vertex.
  VXS_HOST_DEVICE Vec3 crossEdge(Int3 cube, int corner, int axis, const Volumes& v,
                                 VertexSource& source) const {
    using Beyond = VertexSource::Beyond;
    const Int3 inner = CubeCorners::voxelAt(cube, corner);
    const Int3 outer = CubeCorners::voxelAt(cube, corner ^ 1 << axis);
    Beyond beyond = Beyond::EndOfVolume;
    if (isInside(outer, v.labels.size))
      beyond = (labelled.size.x > 0 ? labelled[outer] : v.labels[outer] != 0) ? Beyond::Label
                                                                              : Beyond::Background;
    source = {v.labels[inner], static_cast<std::uint8_t>(2 * axis + (corner >> axis & 1)), beyond,
              valueAt(inner, v.values), valueAt(outer, v.values)};
    const auto bendAt = [&](Int3 at, Int3 from) {
      return ::fabsf(valueAt(at + at - from, v.values) - 2 * valueAt(at, v.values) +
                     valueAt(from, v.values));
    };
    if (v.values.size.x > 0) source.bend = ::fmaxf(bendAt(inner, outer), bendAt(outer, inner));
    return pointOf(inner + Int3{0, 0, firstSlice}) + source.midway() * source.outward();
  }

  VXS_HOST_DEVICE Index vertexOn(Int3 cube, int corner, int axis) const {
    const Index owner =
        list.all.numberOf(CubeCorners::voxelAt(cube, corner | 1 << axis)) - list.first;
    const int face = 2 * axis + (corner >> axis & 1);
    return list.vertices[owner] + countBits(list.cubes[owner].faces & ((1U << face) - 1));
  }

  /// The mean of the vertices around a case's centre.
  VXS_HOST_DEVICE Vec3 centreOf(Int3 cube, const CubeCase& own, const Volumes& v) const {
    const Vec3 last = pointOf(cube + Int3{0, 0, firstSlice});
    Vec3 sum;
    float count = 0;
    for (int i = 0; i < own.triangles; ++i) {
      if (own.vertices[i][0] != CubeCase::kCentre) continue;
      VertexSource unused;
      sum =
          sum + (crossEdge(cube, own.vertices[i][1] % 8, own.vertices[i][1] / 8, v, unused) - last);
      ++count;
    }
    return last + 1 / count * sum;
  }

  VXS_HOST_DEVICE void operator()(Index place, const Volumes& v) const {
    const Int3 cube = list.cubes[place].at();
    Index vertex = list.vertices[place];
    for (Word rest = list.cubes[place].faces; rest != 0; rest &= rest - 1, ++vertex) {
      const int face = lowestBit(rest);
      positions[vertex] =
          crossEdge(cube, CubeCorners::innerCorner(face), face / 2, v, sources[vertex]);
    }
    Index triangle = list.triangles[place];
    const Index end = list.triangles[place + 1];
    CubeCorners(cube, v.labels).forEachLabel(list.cases, [&](Level label, const CubeCase& own) {
      const auto indexOf = [&](int code) {
        return code == CubeCase::kCentre ? vertex : vertexOn(cube, code % 8, code / 8);
      };
      for (int i = 0; i < own.triangles && triangle < end; ++i)
        triangles[triangle++] = {indexOf(own.vertices[i][0]), indexOf(own.vertices[i][1]),
                                 indexOf(own.vertices[i][2])};
      if (!own.hasCentre) return;
      positions[vertex] = centreOf(cube, own, v);
      sources[vertex++] = {label};
    });
  }
};

}  // namespace vxs::kernels
