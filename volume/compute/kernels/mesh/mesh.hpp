#pragma once

#include <array>
#include "volume/compute/kernels/access.hpp"

// Triangle meshes as kernels see them. Positions are continuous voxel indices.
namespace vxs::kernels {

using Vec3 = Triple<float>;

VXS_HOST_DEVICE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
VXS_HOST_DEVICE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
VXS_HOST_DEVICE Vec3 operator*(float s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
VXS_HOST_DEVICE float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
VXS_HOST_DEVICE Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
/// The unit vector along `a`, or 0 if `a` has no direction.
VXS_HOST_DEVICE Vec3 normalised(Vec3 a) {
  const float squared = dot(a, a);
  return squared > 1e-30F ? 1 / ::sqrtf(squared) * a : Vec3{};
}
VXS_HOST_DEVICE Vec3 pointOf(Int3 at) {
  return {static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z)};
}

/// The position of a vertex or a triangle in its list.
using Index = std::uint32_t;
/// Seen from outside, the corners run anticlockwise.
using Triangle = std::array<Index, 3>;

/// The label of a vertex, and the edge between two voxel centres on which marching cubes put it.
struct VertexSource {
  /// What lies at the edge's outer end. A vertex in the middle of a cube has no edge.
  enum class Beyond : std::uint8_t { Background, Label, EndOfVolume, NoEdge };

  Level label = 0;
  std::uint8_t face = 0;  ///< Twice the edge's axis, plus 1 if the outer end has the lower index.
  Beyond beyond = Beyond::NoEdge;
  // The scan's stored numbers at the two ends, or NaN if they are missing or were not asked for.
  float inner = NAN;
  float outer = NAN;
  /// The greater second difference of the values at the two ends, along the edge.
  float bend = NAN;

  VXS_HOST_DEVICE Vec3 outward() const { return pointOf(alongAxis(face / 2, 1 - face % 2 * 2)); }
  /// STL knows vertices only by their positions, so those of two labels must not coincide.
  VXS_HOST_DEVICE float clearance() const { return beyond == Beyond::Label ? 0.01F : 0; }
  /// How far along its edge the vertex lies on the surface of the voxels.
  VXS_HOST_DEVICE float midway() const { return 0.5F - clearance(); }
};

/// Runs `kernel(index)` for each element of a list.
template <typename Kernel>
struct ForEach {
  List list;
  Kernel kernel;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& volumes) const {
    const std::int64_t index = List::indexOf(item);
    if (index >= list.length) return;
    if constexpr (std::is_invocable_v<const Kernel&, Index>) {
      kernel(static_cast<Index>(index));
    } else {
      kernel(static_cast<Index>(index), volumes);
    }
  }
};

template <typename Element>
struct CopyElement {
  const Element* from = nullptr;
  Element* to = nullptr;

  VXS_HOST_DEVICE void operator()(Index index) const { to[index] = from[index]; }
};

}  // namespace vxs::kernels
