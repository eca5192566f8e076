#pragma once

#include "volume/compute/kernels/statistics.hpp"
#include "volume/compute/kernels/value_statistics.hpp"

namespace vxs::kernels {

/// The share of a surface's area that belongs to one boundary face, in largest voxel faces.
///
/// In thick slices, the window of `BoundaryFace` is too narrow to see the slope of a surface whose
/// terraces are many voxels wide. There the outlines of neighbouring slices are joined by frustums
/// instead. A terrace counts as flat, and each face of its rim adds what the slant has beyond that.
struct FaceAreas {
  Triple<float> spacing;  ///< The voxel spacing, divided by its finest component.
  int thickAxis = -1;     ///< The axis across the thick slices, or -1.
  int widestTerrace = 0;  ///< In finest voxels. A wider one counts as this wide.

  /// `inside(voxel)` must take any index. It holds for `at`, and not for the voxel beyond `face`.
  template <typename Inside>
  VXS_HOST_DEVICE float operator()(Int3 at, BoundaryFace face, const Inside& inside) const {
    if (face.axis() == thickAxis) return 1 / spacing[thickAxis];
    if (thickAxis >= 0) return areaOfRim(at, face, inside);
    Int3 gradient;
    for (int layer = 0; layer < BoundaryFace::kLayers; ++layer) {
      for (int place = 0; place < BoundaryFace::kPlaces; ++place) {
        if (inside(at + face.offsetOf(layer, place)))
          gradient = gradient + BoundaryFace::weightsOf(layer, place);
      }
    }
    return face.area(gradient, spacing);
  }

  /// A unit vector within a slice, by its parts out of a face and along it.
  struct Normal {
    float out = 1;
    float along = 0;
  };

  template <typename Inside>
  VXS_HOST_DEVICE Normal normalInSlice(Int3 at, BoundaryFace face, const Inside& inside) const {
    constexpr int kMiddleOfWindow = BoundaryFace::kPlaces / 2;
    const int other = 3 - thickAxis - face.axis();
    Int3 gradient;
    for (int layer = 0; layer < BoundaryFace::kLayers; ++layer) {
      for (int u = -BoundaryFace::kRadius; u <= BoundaryFace::kRadius; ++u) {
        if (inside(at + face.outward(layer - 1) + alongAxis(other, u)))
          gradient = gradient + BoundaryFace::weightsOf(layer, kMiddleOfWindow + u);
      }
    }
    if (gradient.x >= 0) return {};
    const float out = static_cast<float>(-gradient.x) / spacing[face.axis()];
    const float along = static_cast<float>(-gradient.y) / spacing[other];
    const float length = ::sqrtf(out * out + along * along);
    return {out / length, along / length};
  }

  /// How far along `normal` the outline of the slice at the offset `next` lies from this face.
  template <typename Inside>
  VXS_HOST_DEVICE int terraceWidth(Int3 at, BoundaryFace face, Normal normal, Int3 next,
                                   const Inside& inside) const {
    const int other = 3 - thickAxis - face.axis();
    const bool overhangs = inside(at + face.outward() + next);
    int width = 0;
    for (; width < widestTerrace; ++width) {
      const float way = (overhangs ? 1.F : -1.F) * (static_cast<float>(width) + 0.5F);
      const float out = ::floorf(1 + way * normal.out / spacing[face.axis()]);
      const float along = ::rintf(way * normal.along / spacing[other]);
      const Int3 voxel =
          at + face.outward(static_cast<int>(out)) + alongAxis(other, static_cast<int>(along));
      if (inside(voxel) == overhangs || inside(voxel + next) != overhangs) break;
    }
    return width;
  }

  template <typename Inside>
  VXS_HOST_DEVICE float areaOfRim(Int3 at, BoundaryFace face, const Inside& inside) const {
    const Normal normal = normalInSlice(at, face, inside);
    const float rise = spacing[thickAxis];
    float excess = 0;
    for (int side = -1; side <= 1; side += 2) {
      const auto run =
          static_cast<float>(terraceWidth(at, face, normal, alongAxis(thickAxis, side), inside));
      excess += ::sqrtf(rise * rise + run * run) - run;
    }
    return excess / (2 * rise) / (normal.out + ::fabsf(normal.along)) / spacing[face.axis()];
  }
};

/// Adds up each owner's surface area, in `Sums::kAreaUnits`. Runs once per word.
struct AccumulateAreas {
  Count* areas = nullptr;
  SumOwners owners;
  FaceAreas faceAreas;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    for (int bit = 0; bit < widthOf(word, v.labels.size); ++bit) {
      const Int3 at = voxelOf(word, bit);
      const Level label = v.labels[at];
      if (label == 0) continue;
      const auto inside = [&](Int3 other) {
        return isInside(other, v.labels.size) && v.labels[other] == label;
      };
      float area = 0;
      for (BoundaryFace face; face.number < 6; ++face.number) {
        if (!inside(at + face.outward())) area += faceAreas(at, face, inside);
      }
      if (area == 0) continue;
      if (const Node owner = owners(at, v.labels); owner < owners.count)
        atomicFetchAdd(areas[owner], static_cast<Count>(::rint(area * Sums::kAreaUnits)));
    }
  }
};

}  // namespace vxs::kernels
