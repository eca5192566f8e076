#pragma once

#include "volume/compute/kernels/mesh/rings.hpp"

// The smooth surface: each vertex slides along its edge, so every voxel stays on its side. Kernels
// run once per vertex.
namespace vxs::kernels {

/// The stored numbers at which a label's surface lies where its inside is the brighter, and where
/// it is the darker. They are NaN where the intensities do not say.
struct IsoLevels {
  float bright = NAN;
  float dark = NAN;
};

/// Where the vertices of the voxels' surface lie, and how they may slide.
struct SlidingMesh {
  /// How near a vertex may come to a voxel's centre, where several edges meet.
  static constexpr float kMargin = 0.01F;

  RingsView rings;
  const VertexSource* sources = nullptr;
  const Vec3* midpoints = nullptr;
  const IsoLevels* levels = nullptr;  ///< Indexed by label.

  VXS_HOST_DEVICE bool slides(Index vertex) const {
    return sources[vertex].beyond <= VertexSource::Beyond::Label;
  }
  /// How far outward of the midpoint the intensities pass the label's level. It may be NaN.
  VXS_HOST_DEVICE float shiftByIntensity(Index vertex) const {
    const VertexSource& source = sources[vertex];
    const IsoLevels& own = levels[source.label];
    return (source.inner - (source.inner > source.outer ? own.bright : own.dark)) /
               (source.inner - source.outer) -
           0.5F;
  }
  /// The point that lies `shift` outward of the vertex's midpoint, or as far as it can go.
  VXS_HOST_DEVICE Vec3 shifted(Index vertex, float shift) const {
    const VertexSource& source = sources[vertex];
    return midpoints[vertex] +
           std::clamp(shift, kMargin - source.midway(), source.midway() - kMargin) *
               source.outward();
  }
};

/// Marks the vertices whose edge's intensities do not pass their label's level.
struct FindDisagreement {
  SlidingMesh mesh;
  std::uint8_t* disagrees = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    disagrees[vertex] =
        mesh.slides(vertex) && !(::fabsf(mesh.shiftByIntensity(vertex)) <= 0.5F) ? 1 : 0;
  }
};

/// Marks the neighbours of marked vertices, as intensities may agree with a label by chance.
struct SpreadDisagreement {
  RingsView rings;
  const std::uint8_t* from = nullptr;
  std::uint8_t* to = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    std::uint8_t any = from[vertex];
    for (const Index other : rings[vertex]) any |= from[other];
    to[vertex] = any;
  }
};

/// The shifts from its midpoint between which a vertex may slide.
struct Leeway {
  float low = -1;
  float high = 1;
};

/// Puts a vertex where the intensities pass its label's level, unless they disagree with the label.
/// Linear interpolation is only as true as the values are straight, so their bend gives leeway.
struct PlaceByIntensity {
  static constexpr float kMostSlack = 0.25F;
  /// An edge that is blurred by a sigma of one voxel bends by up to this share of its rise.
  static constexpr float kWellSampled = 0.65F;

  SlidingMesh mesh;
  const std::uint8_t* disagrees = nullptr;
  Vec3* positions = nullptr;
  Leeway* leeways = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    leeways[vertex] = {};
    if (!mesh.slides(vertex) || disagrees[vertex] != 0) return;
    const VertexSource& source = mesh.sources[vertex];
    const float shift = mesh.shiftByIntensity(vertex);
    const float sharpness = ::fminf(source.bend / ::fabsf(source.inner - source.outer), 1);
    const float slack = kMostSlack * std::max(sharpness - kWellSampled, 0.F) / (1 - kWellSampled);
    positions[vertex] = mesh.shifted(vertex, shift);
    leeways[vertex] = {shift - slack, shift + slack};
  }
};

struct FindNormal {
  RingsView rings;
  const Vec3* positions = nullptr;
  Vec3* normals = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    normals[vertex] = normalised(rings.volumeGradient(vertex, positions));
  }
};

/// Averages the normal of a vertex with those of its neighbours whose dot product with it is
/// over `leastCosine`. Terraces average out, while real edges stay.
struct SmoothNormal {
  RingsView rings;
  const Vec3* positions = nullptr;
  const Vec3* from = nullptr;
  Vec3* to = nullptr;
  float leastCosine = 0;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    const Vec3 own = from[vertex];
    Vec3 sum = (1 - leastCosine) * own;
    Vec3 offCentre;
    float turn = 0;
    float spread = 1e-6F;
    for (const Index other : rings[vertex]) {
      const float weight = std::max(dot(from[other], own) - leastCosine, 0.F);
      const Vec3 spoke = positions[other] - positions[vertex];
      sum = sum + weight * from[other];
      offCentre = offCentre + weight * spoke;
      turn += weight * dot(from[other] - own, spoke);
      spread += weight * dot(spoke, spoke);
    }
    // The neighbours are not centred on the vertex, which on a curved surface would tilt the mean.
    to[vertex] = normalised(sum - turn / spread * offCentre);
  }
};

/// Slides a vertex so that each of its edges is more nearly perpendicular to the mean of its
/// ends' normals. That holds exactly on a sphere and a cylinder, so nothing shrinks. A vertex
/// in the middle of a cube follows its neighbours.
struct FitToNormals {
  SlidingMesh mesh;
  const Leeway* leeways = nullptr;
  const Vec3* normals = nullptr;
  const Vec3* from = nullptr;
  Vec3* to = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    if (mesh.sources[vertex].beyond == VertexSource::Beyond::EndOfVolume) return;
    if (!mesh.slides(vertex)) {
      to[vertex] = from[vertex] + mesh.rings.towardsMean(vertex, from);
      return;
    }
    const Vec3 outward = mesh.sources[vertex].outward();
    float pull = 0;
    float stiffness = 0;
    for (const Index other : mesh.rings[vertex]) {
      const Vec3 normal = normals[vertex] + normals[other];
      const float facing = dot(normal, outward);
      pull += facing * dot(normal, from[other] - from[vertex]);
      stiffness += facing * facing + 0.4F;  // damps an edge that lies almost in the surface
    }
    to[vertex] = mesh.shifted(
        vertex, std::clamp(dot(from[vertex] - mesh.midpoints[vertex], outward) + pull / stiffness,
                           leeways[vertex].low, leeways[vertex].high));
  }
};

/// Puts a vertex in the middle of a cube at the mean of its neighbours, which all have edges.
struct CentreVertex {
  SlidingMesh mesh;
  Vec3* positions = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    if (mesh.sources[vertex].beyond == VertexSource::Beyond::NoEdge)
      positions[vertex] = positions[vertex] + mesh.rings.towardsMean(vertex, positions);
  }
};

}  // namespace vxs::kernels
